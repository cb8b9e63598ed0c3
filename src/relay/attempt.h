/* attempt.h - delivering a mail and waiting for it, as steps in a transaction. */
#ifndef RELAY_ATTEMPT_H
#define RELAY_ATTEMPT_H

#include "relay/dossier.h"
#include "relay/fair_copy.h"
#include "relay/transport/transport.h"
#include "store/trials/journal.h"

/* A mail that is ready to go out. */
struct attempt {
    struct trial trial;
    struct trial_id id;
    copy_plan_t *plan;
    char *stamp;
    GBytes *content;
    bool is_first;   /* of its trial */
    bool was_resent; /* after the lab's daemon broke off */
    bool is_last;    /* no retry is left after it */
};

/* Takes plan and content, which is the copy. It belongs to no trial yet. */
struct attempt *attempt_new(const settings_t *settings, const struct full_product *product,
                            copy_plan_t *plan, GBytes *content, struct trial_id id);

/* If the transaction has met damage, this takes that error away, notes it for the mail, and gives
 * up on the trial, which stays pending but waits for nothing. The functions below do so themselves.
 * Returns whether there was damage. */
bool attempt_set_aside(txn_t *txn, struct trial trial, struct moment now);

/* With the mail's fair copy in that run. It only reads. NULL comes with an error in the
 * transaction. */
struct attempt *attempt_draft(txn_t *txn, const settings_t *settings,
                              const struct full_product *product, struct trial trial);

/* The same, and puts the fair copy on record, but no attempt. */
struct attempt *attempt_of_trial(txn_t *txn, const settings_t *settings,
                                 const struct full_product *product, struct trial trial);

/* It borrows from the attempt. */
struct transport_mail attempt_mail(const struct attempt *attempt);

/* Puts an attempt on record. NULL unless the trial is new or waits for a retry. It takes *draft, if
 * there is one and it still holds. */
struct attempt *attempt_begin(txn_t *txn, const settings_t *settings,
                              const struct full_product *product, struct trial trial,
                              struct moment now, struct attempt **draft);
void attempt_free(struct attempt *attempt);

/* Stores the event, unless that is NULL, and judges the trial again. Gives its row, and returns
 * whether this settled it. */
bool attempt_record(txn_t *txn, const struct full_product *product, struct trial trial,
                    const struct full_event *event, struct full_row *row);

/* For a trial whose deadline is due; returns whether it has vanished. */
bool attempt_expire(txn_t *txn, const struct full_product *product, struct trial trial,
                    struct moment now);

#endif
