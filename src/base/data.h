/* data.h - the data that comes with the program. */
#ifndef BASE_DATA_H
#define BASE_DATA_H

#include <stddef.h>
#include <stdint.h>

/* What is known of the outside world, from the files in data/tables.
 *
 * A row is a line of cells between blanks, where a cell with blanks stands in double quotes. The
 * files are part of the program, so that a confined parser has them too. Each is split on its first
 * use, by any thread, and then lasts as long as the process. */

enum data_table_name {
    DATA_CANARIES,
    DATA_ENTITIES,
    DATA_FOLDERS,
    DATA_PROVIDERS,
    DATA_REDIRECTORS,
    DATA_REFUSALS,
    DATA_SHARED,
    DATA_TABLE_COUNT
};

struct data_table {
    char ***rows; /* each ends with NULL, and has at least as many cells as its table needs */
    size_t count;
    uint64_t fingerprint; /* of the cells, for what is derived from them and stored */
};

const struct data_table *data_table(enum data_table_name name);

/* data/web/page.css and site.css. */
extern const char page_style[], site_style[];

/* The folder "rules" or "presets" under $SPAMLAB_DATA, else in the source tree of a program that
 * is not installed, else in the installed data. The caller frees the result. */
char *data_folder(const char *name);

#endif
