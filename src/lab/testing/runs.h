/* runs.h - listing a lab's runs, giving one up, and deleting one. */
#ifndef LAB_TESTING_RUNS_H
#define LAB_TESTING_RUNS_H

#include "lab/lab.h"
#include "page/listing.h"

/* A row for each product of each run, the oldest run first. */
bool lab_runs(lab_t *lab, listing_t *listing, GError **error);

/* The pending trials of these products, or with NULL of all, no longer keep mail from being pruned.
 * Resuming the run undoes that. Of the live run, only products that have left the settings can be
 * given up. */
bool lab_run_abandon(lab_t *lab, const char *name, char *const *products, document_t *result,
                     GError **error);

/* With its trials and their evidence; the mail and its labels stay. */
bool lab_run_delete(lab_t *lab, const char *name, document_t *result, GError **error);

#endif
