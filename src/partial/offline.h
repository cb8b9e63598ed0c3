/* offline.h - the partial track's work that asks nothing: rescore and run --dry-run. */
#ifndef PARTIAL_OFFLINE_H
#define PARTIAL_OFFLINE_H

#include "conf/settings.h"
#include "store/trials/run.h"

#include <stdio.h>

/* Judges the product's test points and lookups in a run again, in short transactions of its own.
 * Adds to *trials, and to *changed those whose outcome is now another. */
bool partial_rescore(store_t *store, uint32_t run, const struct product *product, uint64_t *trials,
                     uint64_t *changed, GError **error);

/* Prints one line on what the product's pending trials in the run would cost. run need not be
 * stored, but its last_mail must be set. */
bool partial_dry_run(FILE *out, txn_t *txn, const settings_t *settings, const run_t *run,
                     const struct product *product, GError **error);

#endif
