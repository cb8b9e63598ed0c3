/* prune.h - drops the bodies of old mail. Headers, labels, evidence and outcomes stay. */
#ifndef STORE_UPKEEP_PRUNE_H
#define STORE_UPKEEP_PRUNE_H

#include "conf/calendar.h"
#include "store/store.h"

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

#endif
