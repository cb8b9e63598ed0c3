/* dispute.h - the feedback that vendors were given, and their disputes of it.
 *
 * What is read belongs to the caller, strings and spans too. */
#ifndef STORE_OFFICIAL_DISPUTE_H
#define STORE_OFFICIAL_DISPUTE_H

#include "base/outcome.h"
#include "store/signature.h"
#include "store/store.h"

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

/* The numbers are stored. */
enum corrected_verdict {
    CORRECTED_PASSED,   /* the trial counts as not blocked */
    CORRECTED_BLOCKED,  /* as blocked */
    CORRECTED_LEFT_OUT, /* not at all */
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

/* An accepted dispute's word on one trial. The trial's own outcome stays as it was. */
struct correction {
    mail_id mail;
    enum corrected_verdict verdict;
    uint64_t dispute;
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

/* Where the latest mail that the vendor got feedback on ends; 0 if it never got any. */
usec_t feedback_covered_until(txn_t *txn, const char *run, const char *product);

/* Stores a new dispute, which gets its number, or replaces the one of that number. */
void dispute_put(txn_t *txn, struct dispute *dispute);
GPtrArray *disputes_all(txn_t *txn); /* of struct dispute, oldest first */

/* By its number, as a user typed it. NULL comes with an error. */
struct dispute *dispute_choose(txn_t *txn, const char *number, GError **error);

/* Of struct correction, in order of mail, one for each at most: the one decided last. */
GPtrArray *corrections_of(txn_t *txn, const char *run, const char *product);

/* "open", "accepted" or "rejected". */
const char *dispute_state_word(enum dispute_state state);

void dispute_log_add(txn_t *txn, const struct dispute_log *log);
GPtrArray *dispute_logs(txn_t *txn, uint64_t dispute); /* of struct dispute_log */

#endif
