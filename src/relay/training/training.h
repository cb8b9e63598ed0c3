/* training.h - teaching a filter, and the folder that holds what it has learnt. */
#ifndef RELAY_TRAINING_TRAINING_H
#define RELAY_TRAINING_TRAINING_H

#include "conf/settings.h"
#include "run/queue.h"
#include "store/trials/run.h"

/* An absolute path, which may not exist yet. The caller frees it. */
char *memory_folder(const settings_t *settings, const run_t *run, uint16_t product);

/* Removes what all the products of the run have learnt, as far as it can. */
void memory_forget_run(const settings_t *settings, const run_t *run);

/* The same for any folder, with all that is in it. No link is followed. */
void memory_remove(const char *folder);

/* Every function but the first takes NULL for a product that is not taught. */

struct teacher;

/* state is as in struct transport_options. *teacher is NULL unless the run teaches the product. */
bool teacher_new(struct runner *runner, txn_t *txn, const struct product *product,
                 const char *state, struct teacher **teacher, GError **error);

/* Begins the next lesson, if it is due. */
void teacher_pump(struct teacher *teacher, txn_t *txn);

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
