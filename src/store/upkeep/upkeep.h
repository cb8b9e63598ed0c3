/* upkeep.h - pruning and verifying a store. */
#ifndef STORE_UPKEEP_UPKEEP_H
#define STORE_UPKEEP_UPKEEP_H

#include "conf/calendar.h"
#include "store/store.h"

#include <stdint.h>

/* Drops the bodies of old mail. Headers, labels, evidence and outcomes stay. */

/* What becomes of an old mail that is still whole. */
enum fate {
    FATE_PRUNED,
    FATE_CLOSED_PERIOD,
    FATE_OPEN_PERIOD, /* an official one that is not closed yet */
    FATE_OPEN_DISPUTE,
    FATE_UNSETTLED, /* a trial of it is yet to begin or to end */
    FATE_COUNT
};

struct pruning {
    usec_t before; /* mail that arrived at this moment or later is not old */
    const struct calendar *calendar;
    bool dry_run;
    uint64_t counts[FATE_COUNT];
    GPtrArray *waiting; /* of text, or NULL: gets "run NAME, product NAME" for what is unsettled */
};

/* Works in short transactions, shows progress, and adds to the counts. */
bool store_prune(store_t *store, struct pruning *pruning, GError **error);

/* Checks a store's digests, indexes and invariants, also while it is in use. */

struct verified {
    uint64_t mails, full_trials, partial_trials;
    uint64_t faults;
};

/* Shows progress, and logs the first faults that it finds. */
struct verified store_verify(store_t *store);

#endif
