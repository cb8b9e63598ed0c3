/* run.h - putting mail to the products: a replay of stored mail, or the live test. */
#ifndef LAB_TESTING_RUN_H
#define LAB_TESTING_RUN_H

#include "lab/lab.h"
#include "run/runner.h"

/* Begins or resumes a replay, and returns when every trial is settled. */
bool lab_run(lab_t *lab, const struct run_request *request, struct run_summary *summary,
             GError **error);

/* Tests live mail as it arrives, until SIGTERM. */
bool lab_serve(lab_t *lab, GError **error);

/* Gives lines for each selected product, which the caller frees. */
bool lab_dry_run(lab_t *lab, const struct run_request *request, char **text, GError **error);

#endif
