/* list_file.h - one edition of a list in a file, held in memory. */
#ifndef FILEQ_LIST_FILE_H
#define FILEQ_LIST_FILE_H

#include <glib.h>

#include "base/span.h"
#include "fileq/entry.h"

enum {
    LIST_FILE_MAX_BYTES = 512 << 20
};

struct list_file {
    GError *error;       /* why it is no list; then only the warnings are of use */
    GPtrArray *warnings; /* of text, to follow the file's name */
    char *digest;        /* SHA-256 of the file's bytes, in hex */
    usec_t changed;      /* when the file was last written */
    uint64_t entries;
    uint64_t lines[ENTRY_KIND_COUNT]; /* every line is of one kind */

    /* For list_file_find. */
    const struct partial_product *product;
    GString *text;
    GArray *places; /* of the lines that have keys */
    GStringChunk *key_text;
    GHashTable *keys; /* to an index in places, from 1 */
    bool overrules;   /* some line may win over a narrower one */
};

/* Never NULL. Borrows product, and may run on any thread. */
struct list_file *list_file_read(const struct partial_product *product);
void list_file_free(struct list_file *list); /* accepts NULL */

/* What became of its lines: "lines: 9; entries: 5; exceptions: 1; ...". The caller frees it. */
char *list_file_account(const struct list_file *list);

/* The names and addresses that a hosts file, or a list for an ad blocker or a resolver, holds, as
 * text; NULL if it is none of those. The caller frees the array, and *problem, which is NULL unless
 * a line is bad. A NUL must follow text. */
GPtrArray *list_text_items(struct span text, char **problem);

struct list_match {
    unsigned number;  /* of the line; 0 if none holds the item */
    struct span line; /* borrowed from the list */
    bool is_exception;
};

/* The line that decides on the item: as a rule, the narrowest that holds it. */
struct list_match list_file_find(const struct list_file *list, const char *item);

#endif
