/* runs.h - listing a lab's runs, giving one up, and deleting one. */
#ifndef LAB_TESTING_RUNS_H
#define LAB_TESTING_RUNS_H

#include "lab/lab.h"

/* One product in one run. */
struct run_standing {
    char *run, *product;
    enum track_kind track;
    usec_t created;            /* the run */
    uint64_t settled, pending; /* trials */
    const char *state;         /* "running", "finished", "unfinished" or "abandoned" */
};

/* Of struct run_standing, the oldest run first. */
GPtrArray *lab_runs(lab_t *lab, GError **error);

/* The pending trials of these products, or with NULL of all, no longer keep mail from being pruned.
 * Resuming the run undoes that. Of the live run, only products that have left the settings can be
 * given up. */
bool lab_run_abandon(lab_t *lab, const char *name, char *const *products, document_t *result,
                     GError **error);

/* With its trials and their evidence; the mail and its labels stay. */
bool lab_run_delete(lab_t *lab, const char *name, document_t *result, GError **error);

#endif
