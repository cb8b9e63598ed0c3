/* ruling.h - what the lab has decided about single products: outages, withdrawals and publicity.
 *
 * Rulings are few, so each kind is read whole. What is read belongs to the caller, strings too. */
#ifndef STORE_OFFICIAL_RULING_H
#define STORE_OFFICIAL_RULING_H

#include "store/official/dispute.h"

/* The product's trials of mail that arrived in [from, to) are left out, right or wrong. */
struct outage {
    uint64_t number;
    const char *product;
    usec_t from, to;
    struct signature accepted;
    struct signature revoked;  /* when is 0 while the outage stands */
    const char *public_reason; /* for outsiders, who never see the signature's; or NULL */
};

/* Stores a new outage, which gets its number, or replaces the one of that number. */
void outage_put(txn_t *txn, struct outage *outage);

/* By its number, as a user typed it. NULL comes with an error. */
struct outage *outage_choose(txn_t *txn, const char *number, GError **error);

/* Of struct outage, oldest first: all, and those of one product that are not revoked. */
GPtrArray *outages_all(txn_t *txn);
GPtrArray *outages_in_force(txn_t *txn, const char *product);

#define WITHDRAWAL_UNDONE INT64_MAX

/* A public product leaves the public results of every range that ends after effective. */
struct withdrawal {
    const char *product;
    usec_t effective; /* or WITHDRAWAL_UNDONE */
    bool technical;   /* trouble stopped its test */
    struct signature decided;
};

/* A product's latest entry is the one that counts. */
void withdrawal_add(txn_t *txn, const struct withdrawal *withdrawal);
GPtrArray *withdrawals_all(txn_t *txn); /* of struct withdrawal, oldest first */

/* False if the product is not withdrawn. Of the signature, only the time is set. */
bool withdrawal_get(txn_t *txn, const char *product, struct withdrawal *withdrawal);

/* From that moment on the lab tested the product as a public one, or as a private one. */
struct publicity {
    const char *product;
    usec_t since;
    bool is_public;
};

/* Does nothing if the last note on the product says the same. */
void publicity_note(txn_t *txn, const struct publicity *publicity);

/* How it stood at a moment, or else when it was first noted. *is_public is left alone if it never
 * was, as in a lab of release 1.0.0. Returns whether it was noted by that moment. */
bool publicity_at(txn_t *txn, const char *product, usec_t moment, bool *is_public);

#endif
