/* import.h - storing mail from files, archives and IMAP accounts. */
#ifndef LAB_IMPORT_H
#define LAB_IMPORT_H

#include "intake/importer.h"
#include "lab/lab.h"
#include "mail/mailbox/source.h"

struct import_request {
    const char *const *paths; /* ends with NULL; empty for the files that labels names */
    const char *feed;         /* NULL names each feed after its source */
    unsigned categories;      /* or 0 */
    const char *labels;       /* a label file, or NULL */
    const char *imap_secret, *ca_file;
    bool items; /* the files name IPs, domains and the like, and hold no mail */
};

/* What became of one folder's mail. */
struct imported_folder {
    char *title;
    enum folder_role role;
    uint64_t taken, skipped, deleted;
    bool is_skipped; /* all of it, perhaps without being counted */
};

/* Declare it as g_auto(import_result_t) result = { 0 }. It is filled even after a failure. */
typedef struct import_result {
    GPtrArray *feeds; /* of text */
    struct import_counts counts;
    struct source_counts read;
    GPtrArray *folders; /* of struct imported_folder */
    bool by_folder;     /* folders gave the labels */
    uint64_t rebuilt;
    uint64_t missing, unused; /* rows of the label file */
} import_result_t;

void import_result_clear(import_result_t *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(import_result_t, import_result_clear)

/* Shows progress, and names what it skips by log_warning. */
bool lab_import(lab_t *lab, const struct import_request *request, import_result_t *result,
                GError **error);

/* Names them by log_warning, with the line to paste. then is what must follow a change. */
bool lab_warn_of_forwarders(lab_t *lab, const char *then, GError **error);

#endif
