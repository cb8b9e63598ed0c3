/* ruling.h - what the lab has decided about single products: outages, corrections, withdrawals.
 *
 * Rulings are few, so each kind is read whole. Arrays belong to the caller (g_ptr_array_unref);
 * their strings are borrowed from the transaction. */
#ifndef STORE_RULING_H
#define STORE_RULING_H

#include "base/outcome.h"
#include "store/signature.h"
#include "store/store.h"

/* The product's trials of mail that arrived in [from, to) are left out, right or wrong. */
struct outage {
    uint64_t number;
    const char *product;
    usec_t from, to;
    struct signature accepted;
    struct signature revoked; /* when is 0 while the outage stands */
};

enum corrected_verdict {
    CORRECTED_PASSED,   /* the trial counts as not blocked */
    CORRECTED_BLOCKED,  /* as blocked */
    CORRECTED_LEFT_OUT, /* not at all */
};

/* An accepted dispute's word on one trial. The trial's own outcome stays as it was. */
struct correction {
    mail_id mail;
    enum corrected_verdict verdict;
    uint64_t dispute;
};

#define WITHDRAWAL_UNDONE INT64_MAX

/* A public product leaves the public results of every range that ends after effective. */
struct withdrawal {
    const char *product;
    usec_t effective; /* or WITHDRAWAL_UNDONE */
    bool technical;   /* trouble stopped its test */
    struct signature decided;
};

/* Of struct outage, oldest first: those that stand, for one product or, with NULL, for all. */
GPtrArray *outages_standing(txn_t *txn, const char *product);

/* The same with revoked ones. */
GPtrArray *outages_all(txn_t *txn);

/* Stores a new outage, which gets its number, or replaces the one of that number. */
void outage_put(txn_t *txn, struct outage *outage);

/* Of struct correction, in order of mail, one for each at most: the one decided last. */
GPtrArray *corrections_of(txn_t *txn, const char *run, const char *product);

/* False if the product has not been withdrawn. */
bool withdrawal_get(txn_t *txn, const char *product, struct withdrawal *withdrawal);

/* A product's latest entry is the one that counts. */
void withdrawal_add(txn_t *txn, const struct withdrawal *withdrawal);
GPtrArray *withdrawals_all(txn_t *txn); /* of struct withdrawal, oldest first */

#endif
