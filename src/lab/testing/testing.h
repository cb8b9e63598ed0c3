/* testing.h - putting mail to the products, and looking after the runs. */
#ifndef LAB_TESTING_TESTING_H
#define LAB_TESTING_TESTING_H

#include "conf/settings.h"
#include "lab/lab.h"
#include "page/listing.h"
#include "run/runner.h"
#include "store/store.h"

struct check_request {
    char **products;    /* NULL for all */
    const char *sender; /* of the probe mails; NULL for robin@ and the lab's host name */
    usec_t wait;        /* for each reply and each return; 0 for the default */
    bool details;       /* add the dialogues, and the headers that a filter added */
    store_t *store;     /* the lab's, if this process has it open; else NULL */
};

struct check_result {
    const struct product *product;
    bool fit;
    GString *notes; /* lines that end in LF; if it is not fit, the last say why */
};

/* Stores nothing. Gives an array that owns its struct check_result, with the full products first.
 * A product that is not fit is no error. */
bool lab_check(settings_t *settings, const struct check_request *request, GPtrArray **results,
               GError **error);

/* Gives the sentence of each control that the mail would fail, by log_warning. It first surveys the
 * feeds, as a run does, and so writes to the store. */
bool warn_of_unfair_mail(store_t *store, const settings_t *settings, GError **error);

/* Asks a partial product on a loop of its own, and waits. Appends what it saw to notes, as lines
 * that end in LF and are safe for a terminal; a line that starts with "warning: " is one. If it is
 * not fit, the last line says why. store may be NULL. */
bool list_check(const settings_t *settings, const struct product *product, store_t *store,
                GString *notes);

/* One line, such as "sends each mail's sending IP to ...". The caller frees it. */
char *disclosure_of(const struct product *product);

/* A row for each item that each product takes; products is NULL for all. Of the lab in folder it
 * needs only the settings. False without an error if it has warned that a product cannot be asked.
 */
bool lab_lookup(const char *folder, char **products, char *const *items, listing_t *listing,
                GError **error);

/* Begins or resumes a replay, and returns when every trial is settled. */
bool lab_run(lab_t *lab, const struct run_request *request, struct run_summary *summary,
             GError **error);

/* Tests live mail as it arrives, until SIGTERM. */
bool lab_serve(lab_t *lab, GError **error);

/* Gives lines for each selected product, which the caller frees. */
bool lab_dry_run(lab_t *lab, const struct run_request *request, char **text, GError **error);

/* A row for each product of each run, the oldest run first. */
bool lab_runs(lab_t *lab, listing_t *listing, GError **error);

/* The pending trials of these products, or with NULL of all, no longer keep mail from being pruned.
 * Resuming the run undoes that. Of the live run, only products that have left the settings can be
 * given up. */
bool lab_run_abandon(lab_t *lab, const char *name, char *const *products, document_t *result,
                     GError **error);

/* With its trials and their evidence; the mail and its labels stay. */
bool lab_run_delete(lab_t *lab, const char *name, document_t *result, GError **error);

/* Of the query's run and products; without products, of the automatic labels too. Gives a line for
 * each product. Closed periods keep their verdicts and labels. The lab must have been opened as it
 * is. */
bool lab_rescore(lab_t *lab, const struct query *query, bool dry_run, document_t *result,
                 GError **error);

/* Whether any product's rows, in any run, were judged by other conditions than today's. */
bool verdicts_are_stale(txn_t *txn, const settings_t *settings);

/* Judges those again; with every_row, the others too. */
bool verdicts_refresh(store_t *store, const settings_t *settings, bool every_row, GError **error);

#endif
