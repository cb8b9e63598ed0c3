/* import.h - storing mail from files, archives and IMAP accounts. */
#ifndef LAB_IMPORT_H
#define LAB_IMPORT_H

#include "intake/importer.h"
#include "intake/label_file.h"
#include "lab/lab.h"

struct import_request {
    const char *const *paths;        /* ends with NULL; empty for the files that labels names */
    const char *feed;                /* NULL names each feed after its source */
    unsigned categories;             /* or 0 */
    const char *labels;              /* a label file, or NULL */
    const char *const *folders;      /* as for folder_rules_parse */
    usec_t since;                    /* or 0 */
    const char *const *imap_secrets; /* one for each IMAP account among the paths */
    const char *ca_file;
    const char *spam_label; /* as in struct source_reader */
    bool items;             /* the files name IPs, domains and the like, and hold no mail */
    bool internal;          /* also mail that never came in from outside */
    bool dry_run;
};

/* Shows progress, and names by log_warning what it cannot read. A loss is among the summary's
 * failures. The summary is made even after an error, if any source was begun. */
bool lab_import(lab_t *lab, const struct import_request *request, document_t *summary,
                GError **error);

/* What lab_import hands to its summary. */
typedef struct import_result {
    GPtrArray *feeds;   /* of text */
    GPtrArray *filings; /* of filing_t, one for each source */
    struct import_counts counts;
    label_index_t *index; /* or NULL */
    bool is_dry_run;
} import_result_t;

/* Returns the number of mails stored. */
uint64_t import_summarise(const import_result_t *result, document_t *summary);

/* Visits each row of a label file or, as a product would read it, each name and address that a
 * hosts file or a list for an ad blocker or a resolver holds. Stops at the first fault. */
bool item_file_read(const char *path, label_entry_fn *visit, void *context, GError **error);

/* Names them by log_warning, with the line to paste. then is what must follow a change. */
bool lab_warn_of_forwarders(lab_t *lab, const char *then, GError **error);

/* By log_note: the line that makes a product of the filter which delivered the stored mail. */
void lab_note_present_filter(lab_t *lab);

#endif
