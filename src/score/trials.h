/* trials.h - a scope's trials: one at a time, or all of a product's. */
#ifndef SCORE_TRIALS_H
#define SCORE_TRIALS_H

#include "score/scope.h"

/* Room for the row that a trial points to. */
union trial_row {
    struct full_row full;
    struct partial_row partial;
};

/* The trial as it was recorded, whether or not its mail is scored. False if the scope's run did
 * not put the mail to the product. */
bool trial_get(const scope_t *scope, const struct scope_product *product, mail_id mail,
               const struct mail_row *mail_row, union trial_row *row, struct scope_trial *trial);

/* Turns such a trial into what it counts as in the scope, whose mail is read if need be. */
void trial_score(scope_t *scope, struct scope_trial *trial);

/* Its key in the store. */
static inline struct trial trial_key(const struct scope_trial *trial)
{
    return product_trial(trial->product, trial->id);
}

/* As recorded, before any dispute: "marked". */
const char *trial_outcome(const struct scope_trial *trial);

/* What stands in its place, for people: "passed, by a dispute". */
const char *correction_outcome(const struct correction *correction);

/* Whether the product itself called the mail spam or legitimate, and which. A dispute may have
 * corrected that. A failure is neither, even where it counts as blocked. */
bool trial_has_opinion(const struct scope_trial *trial, bool *is_spam);

typedef struct scope_walk scope_walk_t;

/* One product's trials of the scored mail, by rising id. Free it before the transaction ends. */
scope_walk_t *scope_walk_new(const scope_t *scope, const struct scope_product *product);
void scope_walk_free(scope_walk_t *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scope_walk_t, scope_walk_free)

/* False at the end. The trial's row lasts until the next call. */
bool scope_walk_next(scope_walk_t *walk, struct scope_trial *trial);

#endif
