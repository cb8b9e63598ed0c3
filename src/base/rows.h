/* rows.h - the rows of a table with named columns, as a stream: CSV, TSV, JSON or JSON lines.
 *
 * The caller names the fields that it wants, and gets those alone. Memory is bounded by one row.
 * The JSON of pandas, which goes column by column, counts as one. */
#ifndef BASE_ROWS_H
#define BASE_ROWS_H

#include "base/span.h"

#include <sys/types.h>

enum {
    ROWS_MOST_FIELDS = 16
};

#define ROWS_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct rows_layout {
    /* For each field, what its column may be called, the surest name first; NULL ends each list.
     * Letter case and all but letters and digits are ignored. */
    const char *const *names[ROWS_MOST_FIELDS];
    unsigned needed;  /* a set of fields: the header is the first line that has one of them */
    size_t most_size; /* of a row, in bytes */
};

enum row_status {
    ROW_READ,
    ROW_BAD, /* this one is lost, and the next may be read */
    ROW_END,
    ROW_FAILED,  /* the rest is lost */
    ROW_FOREIGN, /* in place of the first row: the table has no column that is needed */
};

/* As read(2). */
typedef ssize_t rows_source_fn(void *source, char *buffer, size_t size);

typedef struct rows rows_t;

/* Borrows the layout. */
rows_t *rows_new(const struct rows_layout *layout, rows_source_fn *read, void *source);
void rows_free(rows_t *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rows_t, rows_free)

/* Stop at anything but ROW_READ and ROW_BAD. */
enum row_status rows_next(rows_t *rows);

/* Of the last row, counted from 1 below the header. */
uint64_t rows_number(const rows_t *rows);

/* Why that row is bad, or the table has failed. It quotes nothing of the table. */
const char *rows_problem(const rows_t *rows);

/* The field's text in that row, which a NUL follows. Its data is NULL if there is no such column.
 */
struct span rows_field(const rows_t *rows, unsigned field);

/* Such a file fails, with the line that converts it. */
bool rows_are_parquet(struct span head);

#endif
