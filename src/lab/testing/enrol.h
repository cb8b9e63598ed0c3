/* enrol.h - making or resuming a run, and entering products in it. */
#ifndef LAB_TESTING_ENROL_H
#define LAB_TESTING_ENROL_H

#include "run/runner.h"

/* Stores the run as the request extends it, in txn. Other settings than those that it was begun
 * with are a usage error, except in a live run, which records the change. */
run_t *enrol(txn_t *txn, const struct run_request *request, const settings_t *settings,
             GError **error);

/* Stores every name that the settings or any run have hidden. enrol does that too. */
void enrol_remember_traps(txn_t *txn, const settings_t *settings);

#endif
