/* trials.c - a scope's trials as they count. */
#include "score/trials.h"

#include "store/trials/first_row.h"

struct scope_walk {
    const scope_t *scope;
    const struct scope_product *product;
    uint64_t next; /* the mail to look at */

    /* The scan runs ahead: it holds the first row that is not of an earlier mail. */
    mail_id row_mail;
    full_scan_t *full_scan;
    struct full_row full_row;
    partial_scan_t *partial_scan;
    struct partial_row partial_row;
};

static void restore_first_row(txn_t *txn, struct trial trial, struct full_row *full,
                              struct partial_row *partial)
{
    if (full)
        first_row_restore_full(txn, trial, full);
    else
        first_row_restore_partial(txn, trial, partial);
}

bool trial_get(const scope_t *scope, const struct scope_product *product, mail_id mail,
               const struct mail_row *mail_row, union trial_row *row, struct scope_trial *trial)
{
    bool is_full = product->entry->track == TRACK_FULL;

    if (!run_covers(scope->run, mail, mail_row) || !entry_covers(product->entry, mail) ||
        !track_takes(product->entry->track, mail_row))
        return false;
    *trial = (struct scope_trial){ .id = mail,
                                   .product = product,
                                   .full = is_full ? &row->full : NULL,
                                   .partial = is_full ? NULL : &row->partial };

    bool begun = is_full ? full_row_get(scope->txn, trial_key(trial), &row->full)
                         : partial_row_get(scope->txn, trial_key(trial), &row->partial);

    if (begun && scope->as_made)
        restore_first_row(scope->txn, trial_key(trial), is_full ? &row->full : NULL, &row->partial);
    trial_read_row(trial);
    /* Mail that was pruned before it was put to the product never will be. */
    return begun || !(mail_row->flags & MAIL_PRUNED);
}

void trial_score(scope_t *scope, struct scope_trial *trial)
{
    scope_read_mail(scope);
    trial->mail = scope_mail(scope, trial->id);
    if (trial->mail->standing == STANDING_SCORED)
        trial_count(trial, trial->product, scope->run);
    else
        trial->counting = COUNTING_UNSCORED;
}

const char *trial_outcome(const struct scope_trial *trial)
{
    return trial->full ? full_outcome_words[trial->full->outcome]
                       : partial_outcome_words[trial->partial->outcome];
}

const char *correction_outcome(const struct correction *correction)
{
    static const char *const corrected[] = { [CORRECTED_PASSED] = "passed, by a dispute",
                                             [CORRECTED_BLOCKED] = "blocked, by a dispute",
                                             [CORRECTED_LEFT_OUT] = "left out, by a dispute" };

    return corrected[correction->verdict];
}

bool trial_has_opinion(const struct scope_trial *trial, bool *is_spam)
{
    const struct correction *correction = correction_for(trial->product, trial->id);

    *is_spam = correction ? correction->verdict == CORRECTED_BLOCKED : trial->blocked;
    if (correction)
        return correction->verdict != CORRECTED_LEFT_OUT;
    if (trial->full)
        return !trial->flagged && trial->full->outcome != FULL_VANISHED;
    if (trial->partial->flags & PARTIAL_ALLOWLIST)
        return trial->partial->outcome == PARTIAL_LISTED;
    return !trial->flagged && trial->partial->outcome != PARTIAL_NOTHING_TO_ASK;
}

scope_walk_t *scope_walk_new(const scope_t *scope, const struct scope_product *product)
{
    scope_walk_t *walk = g_new0(scope_walk_t, 1);
    const entry_t *entry = product->entry;

    walk->scope = scope;
    walk->product = product;
    walk->next = scope->first;
    if (entry->track == TRACK_FULL)
        walk->full_scan = full_scan_new(scope->txn, entry->run, entry->product, scope->first);
    else
        walk->partial_scan = partial_scan_new(scope->txn, entry->run, entry->product, scope->first);
    return walk;
}

void scope_walk_free(scope_walk_t *walk)
{
    g_clear_pointer(&walk->full_scan, full_scan_free);
    g_clear_pointer(&walk->partial_scan, partial_scan_free);
    g_free(walk);
}

/* Points the trial at its row. False if it has none yet. */
static inline bool find_row(scope_walk_t *walk, struct scope_trial *trial)
{
    static const struct full_row full_not_begun;
    static const struct partial_row partial_not_begun;

    while (walk->row_mail < trial->id)
        if (walk->full_scan
                ? !full_scan_next(walk->full_scan, &walk->row_mail, &walk->full_row)
                : !partial_scan_next(walk->partial_scan, &walk->row_mail, &walk->partial_row))
            walk->row_mail = UINT32_MAX;

    bool begun = walk->row_mail == trial->id;

    trial->product = walk->product;
    if (begun && walk->scope->as_made)
        restore_first_row(walk->scope->txn, trial_key(trial),
                          walk->full_scan ? &walk->full_row : NULL, &walk->partial_row);
    trial->full = !walk->full_scan ? NULL : begun ? &walk->full_row : &full_not_begun;
    trial->partial = walk->full_scan ? NULL : begun ? &walk->partial_row : &partial_not_begun;
    return begun;
}

bool scope_walk_next(scope_walk_t *walk, struct scope_trial *trial)
{
    while (walk->next <= walk->scope->last) {
        trial->id = (mail_id)walk->next++;
        trial->mail = &walk->scope->mails[trial->id];
        if (trial->mail->standing == STANDING_SCORED &&
            entry_covers(walk->product->entry, trial->id) &&
            (find_row(walk, trial) || !trial->mail->pruned)) {
            trial_count(trial, walk->product, walk->scope->run);
            return true;
        }
    }
    return false;
}
