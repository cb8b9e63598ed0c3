/* revise.h - going over one product's trials again, in short transactions of their own. */
#ifndef RELAY_REVISE_H
#define RELAY_REVISE_H

#include "conf/settings.h"
#include "store/trials/run.h"

struct revision {
    uint64_t trials, changed; /* both are added to; changed counts outcomes */
};

/* Judges each by the conditions that the settings give for its time. */
bool revise_verdicts(store_t *store, const entry_t *entry, const struct product *product,
                     struct revision *revision, GError **error);

/* Reopens the flagged trials that have this outcome, of the mail that run covers. */
bool revise_reopen(store_t *store, const run_t *run, const entry_t *entry,
                   const struct product *product, enum full_outcome outcome,
                   struct revision *revision, GError **error);

#endif
