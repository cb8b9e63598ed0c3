/* trial_walk.h - one track's trials as they are stored, before any rules say which of them count.
 */
#ifndef SCORE_TRIAL_WALK_H
#define SCORE_TRIAL_WALK_H

#include "conf/calendar.h"
#include "store/trials/full.h"
#include "store/trials/partial.h"
#include "store/trials/run.h"

struct trial_view {
    struct trial trial;
    const entry_t *entry;
    struct mail_row mail;
    union { /* by entry->track */
        struct full_row full;
        struct partial_row partial;
    };
};

enum verdict {
    VERDICT_NONE, /* pending, or a failure */
    VERDICT_HAM,
    VERDICT_SPAM,
};

/* False if the run and the entry have no trial of the mail. */
bool trial_view_get(txn_t *txn, const run_t *run, const entry_t *entry, mail_id mail,
                    const struct mail_row *row, struct trial_view *view);

const char *trial_outcome(const struct trial_view *view);
bool trial_is_pending(const struct trial_view *view);
bool trial_is_blocked(const struct trial_view *view);

/* What the product itself said of the mail, as against what a failure counts as. */
enum verdict trial_verdict(const struct trial_view *view);

/* The product of that name in the run, in either track. NULL comes with a usage error. */
entry_t *entry_choose(txn_t *txn, const run_t *run, const char *product, GError **error);

typedef struct trial_walk trial_walk_t;

/* By rising mail id, and for each mail in the order of entries. range may be NULL. It borrows its
 * arguments; free it before the transaction ends. */
trial_walk_t *trial_walk_new(txn_t *txn, const run_t *run, const GPtrArray *entries,
                             const struct period *range);
const struct trial_view *trial_walk_next(trial_walk_t *walk); /* NULL at the end */
void trial_walk_free(trial_walk_t *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trial_walk_t, trial_walk_free)

#endif
