/* dry_run.h - what a run would cost, without sending, asking or storing anything. */
#ifndef LAB_TESTING_DRY_RUN_H
#define LAB_TESTING_DRY_RUN_H

#include "lab/testing/run.h"

/* Gives lines for each selected product, which the caller frees. */
bool lab_dry_run(lab_t *lab, const struct run_request *request, char **text, GError **error);

#endif
