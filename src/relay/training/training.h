/* training.h - teaching a filter. */
#ifndef RELAY_TRAINING_TRAINING_H
#define RELAY_TRAINING_TRAINING_H

#include "conf/settings.h"
#include "relay/daemon/daemon.h"
#include "run/queue.h"
#include "store/trials/run.h"

/* Every function but the first takes NULL for a product that is not taught. */

struct teacher;

/* state is as in struct transport_options. *teacher is NULL unless the run teaches the product. */
bool teacher_new(struct runner *runner, txn_t *txn, const struct product *product,
                 const char *state, struct daemon *daemon, struct teacher **teacher,
                 GError **error);

/* Begins the next lesson, if it is due. */
void teacher_pump(struct teacher *teacher, txn_t *txn);

/* Whether the memory is not yet as the next trial must find it, so that no retry may go out. */
bool teacher_holds_trials(const struct teacher *teacher);

/* As queue_next and queue_length, for the product's queue. */
bool teacher_next_trial(struct teacher *teacher, struct queue *queue, txn_t *txn,
                        struct trial *trial);
uint64_t teacher_trials_left(const struct teacher *teacher, struct queue *queue, txn_t *txn);

/* Whether every lesson has been given and stored. */
bool teacher_is_finished(const struct teacher *teacher);

/* Gives no more lessons. Free it once the writer has called back for its jobs. */
void teacher_stop(struct teacher *teacher);
void teacher_free(struct teacher *teacher);

#endif
