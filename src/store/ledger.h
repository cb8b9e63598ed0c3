/* ledger.h - numbered records of the lab's decisions, for src/store alone. All kinds share a table.
 */
#ifndef STORE_LEDGER_H
#define STORE_LEDGER_H

#include "store/table.h"

/* The numbers are stored. */
enum ledger {
    LEDGER_OUTAGES = 1,
    LEDGER_WITHDRAWALS,
    LEDGER_FEEDBACK,
    LEDGER_DISPUTES,
    LEDGER_DISPUTE_LOGS,
    LEDGER_CLOSINGS,
    LEDGER_FROZEN_REPORTS,
};

/* Fills a zeroed struct, whose strings stay borrowed from the transaction. */
typedef void ledger_unpack_fn(struct unpack *in, uint64_t number, void *record);

/* Number 0 takes the next free one, from 1. Returns the number. */
uint64_t ledger_put(txn_t *txn, enum ledger ledger, uint64_t number, const GString *packed);

/* False if there is no record of that number. */
bool ledger_get(txn_t *txn, enum ledger ledger, uint64_t number, struct span *packed);

/* Every record of the kind, oldest first, as structs of that size. The caller owns the array. */
GPtrArray *ledger_read(txn_t *txn, enum ledger ledger, size_t size, ledger_unpack_fn *unpack);

#endif
