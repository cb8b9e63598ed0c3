/* revise.h - going over one product's trials again, in short transactions of their own. */
#ifndef RELAY_REVISE_H
#define RELAY_REVISE_H

#include "conf/settings.h"
#include "store/run.h"

struct revision {
    uint64_t trials, changed; /* both are added to; changed counts outcomes */
};

/* Judges each by today's settings. */
bool revise_verdicts(store_t *store, const entry_t *entry, const struct full_product *product,
                     struct revision *revision, GError **error);

/* Moves retries and deadlines, if today's settings put them at other times. */
bool revise_due_times(store_t *store, const entry_t *entry, const struct full_product *product,
                      GError **error);

/* Reopens the flagged trials that have this outcome. */
bool revise_reopen(store_t *store, const entry_t *entry, const struct full_product *product,
                   enum full_outcome outcome, struct revision *revision, GError **error);

#endif
