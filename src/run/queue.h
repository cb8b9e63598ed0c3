/* queue.h - the mails that one product has yet to be given. Only a position is held in memory. */
#ifndef RUN_QUEUE_H
#define RUN_QUEUE_H

#include "run/runner.h"

struct queue;

/* Whether the track has this trial on record already, so that the queue skips it. */
typedef bool trial_known_fn(txn_t *txn, struct trial trial);

enum queue_order {
    QUEUE_SHUFFLED, /* seeded, across feeds, the same for all products */
    QUEUE_BY_ID,    /* much kinder to the store, where the order cannot matter */
};

/* Live mail always comes in the order of its arrival, and with a limit the order is shuffled. */
struct queue *queue_new(struct runner *runner, txn_t *txn, const struct product *product,
                        enum queue_order order, trial_known_fn *known);
void queue_free(struct queue *queue);

/* Gives each trial once, unless it is known. False if there is none, or none yet. */
bool queue_next(struct queue *queue, txn_t *txn, struct trial *trial);

/* How many it has not given yet. */
uint64_t queue_length(struct queue *queue, txn_t *txn);

#endif
