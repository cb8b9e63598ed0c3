/* label_file.h - lists of mails with their categories: a TREC index, a CSV file, typed lines.
 *
 *     spam ../data/inmail.1        17 spam,phishing a reason        file;label;reason
 *     ham ../data/inmail.2         18 ham                           a.eml;ham;known sender
 *
 * A header row names the columns, in any order and among any others. Without one, the mail and
 * its categories are the first two cells, in either order. */
#ifndef INTAKE_LABEL_FILE_H
#define INTAKE_LABEL_FILE_H

#include "base/category.h"
#include "base/error.h"
#include "base/span.h"

#include <stdint.h>

enum label_file_kind {
    LABELS_BY_PATH, /* a mail's file and its categories */
    LABELS_BY_ITEM, /* an IP, a domain or the like, and perhaps its categories */
    LABELS_BY_ID,   /* a mail's id and its categories */
    IDS_ALONE,      /* an id; whatever else the row holds is ignored */
};

/* Borrowed for one call of the visitor. */
struct label_entry {
    const char *mail;
    unsigned categories; /* 0 where the cell is empty */
    unsigned named;      /* the same, without those that they imply */
    const char *reason;  /* or NULL */
};

typedef bool label_entry_fn(const struct label_entry *entry, void *context, GError **error);

/* Visits each row, and stops at the first that is wrong or that the visitor refuses. The error
 * then starts with the name and the line. */
bool label_text_read(struct span text, const char *name, enum label_file_kind kind,
                     label_entry_fn *visit, void *context, GError **error);

/* The text of a file in UTF-8, or in UTF-16 with a byte-order mark; "-" is standard input. */
GString *label_file_text(const char *path, GError **error);

/* The two in one. */
bool label_file_read(const char *path, enum label_file_kind kind, label_entry_fn *visit,
                     void *context, GError **error);

/* The labels that a label file gives to mail files, however their paths are spelt. */

typedef struct label_index {
    GPtrArray *files; /* that it names, each once and in order, then NULL */
    uint64_t missing; /* rows whose file is not there */
    uint64_t unused;  /* other rows, that no mail has matched so far */

    GPtrArray *folders; /* in which a relative path is sought */
    GHashTable *places;
} label_index_t;

/* A relative path in the file is sought beside it, in the folders among paths, and in the current
 * folder. paths ends with NULL. A file that is not found is named by log_warning, and counted.
 * It is an error if no mail gets a label. */
label_index_t *label_index_read(const char *file, const char *const *paths, GError **error);
void label_index_free(label_index_t *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(label_index_t, label_index_free)

/* The categories of a mail, by the source that mailbox.h gives it; 0 if it has none. */
unsigned label_index_find(label_index_t *index, const char *source);

#endif
