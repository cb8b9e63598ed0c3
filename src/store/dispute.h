/* dispute.h - the feedback that vendors were given, and their disputes of it.
 *
 * Arrays belong to the caller; strings and spans are borrowed from the transaction. */
#ifndef STORE_DISPUTE_H
#define STORE_DISPUTE_H

#include "store/ruling.h"

/* A bundle on the mail that arrived in [from, to). */
struct feedback {
    const char *run, *product;
    usec_t from, to, given;
};

/* The numbers are stored. */
enum dispute_state {
    DISPUTE_OPEN,
    DISPUTE_REJECTED,
    DISPUTE_LABEL_CORRECTED, /* accepted, for all products */
    DISPUTE_TRIAL_CORRECTED, /* accepted, for this one */
};

struct dispute {
    uint64_t number;
    const char *run, *product;
    mail_id mail;
    const char *period; /* the official one that holds the mail, or NULL */
    bool late;          /* the lab admitted it after the time limit */
    struct signature opened, decided;
    enum dispute_state state;
    enum corrected_verdict verdict; /* of a corrected trial */
    const char *before, *after;     /* of an accepted one: label or verdict, in words */
};

struct dispute_log {
    uint64_t dispute;
    const char *name;
    struct signature attached;
    struct span content;
};

void feedback_add(txn_t *txn, const struct feedback *feedback);

/* When the vendor first got feedback on the mail that arrived at that moment; 0 for never. */
usec_t feedback_first_given(txn_t *txn, const char *run, const char *product, usec_t arrived);

/* Stores a new dispute, which gets its number, or replaces the one of that number. */
void dispute_put(txn_t *txn, struct dispute *dispute);
GPtrArray *disputes_all(txn_t *txn); /* of struct dispute, oldest first */

/* "open", "accepted" or "rejected". */
const char *dispute_state_word(enum dispute_state state);

void dispute_log_add(txn_t *txn, const struct dispute_log *log);
GPtrArray *dispute_logs(txn_t *txn, uint64_t dispute); /* of struct dispute_log */

#endif
