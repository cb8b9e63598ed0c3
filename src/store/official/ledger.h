/* ledger.h - numbered records of the lab's decisions, for src/store alone.
 *
 * All kinds share one table. A record that is read carries its own strings, so it outlives the
 * transaction, and g_free frees all of it. */
#ifndef STORE_OFFICIAL_LEDGER_H
#define STORE_OFFICIAL_LEDGER_H

#include "store/fields.h"

/* The numbers are stored. */
enum ledger_id {
    LEDGER_OUTAGES = 1,
    LEDGER_WITHDRAWALS,
    LEDGER_FEEDBACK,
    LEDGER_DISPUTES,
    LEDGER_DISPUTE_LOGS,
    LEDGER_CLOSINGS,
    LEDGER_FROZEN_REPORTS,
    LEDGER_PUBLICITY,
    LEDGER_PERIOD_DATES,
    LEDGER_BRANCHES,
};

struct ledger {
    enum ledger_id id;
    const char *noun; /* for messages */
    fields_fn *fields;
    size_t size;    /* of the struct that it fills, which starts as zeros */
    size_t name_at; /* the offset in it of the product's or period's name, if it is read by that */
};

typedef bool ledger_filter_fn(const void *record, const void *key);

/* Number 0 takes the next free one, from 1. A record that has a field for its number gets it. */
void ledger_put(txn_t *txn, const struct ledger *ledger, uint64_t number, const void *record);

/* Oldest first: the records that fit the key, or all if fits is NULL. */
GPtrArray *ledger_read(txn_t *txn, const struct ledger *ledger, ledger_filter_fn *fits,
                       const void *key);

/* The same: those that bear one of the names, in any letter case; and the latest of each name. */
GPtrArray *ledger_named(txn_t *txn, const struct ledger *ledger, const char *const *names);
GPtrArray *ledger_latest(txn_t *txn, const struct ledger *ledger);

/* The record whose number a user typed. NULL comes with an error. */
void *ledger_choose(txn_t *txn, const struct ledger *ledger, const char *typed, GError **error);

#endif
