/* attempt.h - delivering a mail and waiting for it, as steps in a transaction. */
#ifndef RELAY_ATTEMPT_H
#define RELAY_ATTEMPT_H

#include "relay/dossier.h"
#include "relay/fair_copy.h"

/* An attempt that is on record and ready to go out. */
struct attempt {
    struct trial trial;
    copy_plan_t *plan;
    char *stamp;
    GBytes *content;
    bool is_first; /* of its trial */
    bool is_last;  /* no retry is left after it */
};

/* NULL unless the trial is new or waits for a retry. */
struct attempt *attempt_begin(txn_t *txn, const settings_t *settings,
                              const struct full_product *product, struct trial trial,
                              struct moment now);
void attempt_free(struct attempt *attempt);

/* Records how it ended. Gives the trial's row, and returns whether this settled it. */
bool attempt_end(txn_t *txn, const struct full_product *product, struct trial trial,
                 const struct full_event *end, struct full_row *row);

/* For a trial whose deadline is due; returns whether it has vanished. */
bool attempt_expire(txn_t *txn, const struct full_product *product, struct trial trial,
                    struct moment now);

/* Ends the attempts that the lab's own stop left open, so that they are made again at no cost. */
void attempts_recover(txn_t *txn, const struct full_product *product, uint32_t run, uint16_t number,
                      struct moment now);

#endif
