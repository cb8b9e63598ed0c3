/* counting.h - how a trial counts: whether it is scored, blocked and misjudged.
 *
 * Every command takes the answer from trial_count, most of them through trials.h. It is inline
 * because a report calls it for each of millions of rows. */
#ifndef SCORE_COUNTING_H
#define SCORE_COUNTING_H

#include "score/roster.h"
#include "score/tally.h"
#include "store/trials/full.h"
#include "store/trials/partial.h"

enum standing {
    STANDING_OUTSIDE, /* of the run or the dates: not even counted */
    STANDING_SCORED,

    /* Why a mail is left out; the first reason that fits. */
    STANDING_EXCLUDED,
    STANDING_UNLABELLED,
    STANDING_MALWARE_IN_HAM,
    STANDING_OWN_DOMAIN,
    STANDING_SUBSCRIPTION,
    STANDING_CONTESTED,
    STANDING_DAMAGED,
    STANDING_COUNT
};

struct scope_mail {
    usec_t arrived; /* if it is undated, a seeded moment among those of the other mail */
    uint16_t feed;
    uint16_t day;        /* of arrival, from 1970 */
    uint8_t standing;    /* enum standing */
    uint8_t categories;  /* after the vote, where the method has one */
    uint8_t stratum : 2; /* enum stratum */
    bool pruned : 1;
    bool undated : 1;
    bool confirmed : 1; /* a person gave its label */
};

/* The two kinds of mistake. */
enum side {
    SIDE_SPAM,
    SIDE_LEGITIMATE,
    SIDE_COUNT
};

static inline enum side side_of(const struct scope_mail *mail)
{
    return stratum_is_spam(mail->stratum) ? SIDE_SPAM : SIDE_LEGITIMATE;
}

enum counting {
    COUNTING_VERDICT, /* the trial is scored */
    COUNTING_PENDING,

    /* Why it is left out. */
    COUNTING_OUTAGE,         /* the lab accepted an outage */
    COUNTING_DISPUTED,       /* a dispute decided so */
    COUNTING_LEARNT,         /* the mail is from the time in which the filter learnt */
    COUNTING_UNKNOWN_ORIGIN, /* the product is shown only the sender, and the lab knows of none */
    COUNTING_NOT_SAMPLED,    /* a live mail that the product's quota did not cover */
    COUNTING_TOO_LATE,       /* one that it was not asked about in time */
    COUNTING_UNSCORED,       /* the scope does not score its mail */
    COUNTING_COUNT
};

struct scope_trial {
    mail_id id;
    const struct scope_product *product;
    const struct scope_mail *mail;
    enum counting counting;
    bool blocked;   /* after any dispute; never while it is pending */
    bool corrected; /* a dispute, not the outcome, gave the verdict */
    bool misjudged; /* it is scored, and wrong. An allowlist errs only by vouching for spam. */
    bool flagged;   /* it ended in a failure that no dispute corrected, or has not ended */

    /* Of the product's track; the other is NULL. All zeros if the trial has not begun. */
    const struct full_row *full;
    const struct partial_row *partial;
};

/* Sets blocked and flagged as the row has them, and counting as if nothing left the trial out. */
static inline void trial_read_row(struct scope_trial *trial)
{
    const struct full_row *full = trial->full;
    const struct partial_row *partial = trial->partial;
    bool pending = full ? full->outcome == FULL_PENDING : partial->outcome == PARTIAL_PENDING;

    trial->counting = pending ? COUNTING_PENDING : COUNTING_VERDICT;
    trial->blocked = full ? full_is_blocked(full->outcome) : partial_is_blocked(partial);
    trial->flagged =
        full ? full_is_flagged(full->outcome, full->cause) : partial_is_flagged(partial->outcome);
    trial->corrected = trial->misjudged = false;
}

static inline bool trial_is_wrong(const struct scope_trial *trial)
{
    bool is_spam = stratum_is_spam(trial->mail->stratum);

    if (trial->partial && (trial->partial->flags & PARTIAL_ALLOWLIST))
        return is_spam && trial->partial->outcome == PARTIAL_LISTED && !trial->blocked;
    return trial->blocked != is_spam;
}

/* An outage is about when a trial was due: in a replay, long after the mail arrived. */
static inline usec_t trial_due(const struct scope_trial *trial, const run_t *run, usec_t arrived)
{
    return run->live ? arrived : trial->full ? trial->full->started : trial->partial->asked_at;
}

/* Completes a trial that has its id, its row and a mail that is scored. */
static inline void trial_count(struct scope_trial *trial, const struct scope_product *product,
                               const run_t *run)
{
    const struct correction *correction =
        product->corrections->len > 0 ? correction_for(product, trial->id) : NULL;

    trial->product = product;
    trial_read_row(trial);
    if (product->outages->len > 0 &&
        outage_holds(product, trial_due(trial, run, trial->mail->arrived)))
        trial->counting = COUNTING_OUTAGE;
    else if (correction != NULL && correction->verdict == CORRECTED_LEFT_OUT)
        trial->counting = COUNTING_DISPUTED;
    else if (product->learnt_until != 0 && trial->mail->arrived < product->learnt_until)
        trial->counting = COUNTING_LEARNT;
    else if (trial->partial && (trial->partial->flags & PARTIAL_UNKNOWN_ORIGIN))
        trial->counting = COUNTING_UNKNOWN_ORIGIN;
    else if (trial->partial && trial->partial->passed_over)
        trial->counting = trial->partial->passed_over == CAUSE_TOO_LATE ? COUNTING_TOO_LATE
                                                                        : COUNTING_NOT_SAMPLED;
    if (trial->counting != COUNTING_VERDICT)
        return;
    if (correction != NULL) {
        trial->corrected = true;
        trial->flagged = false;
        trial->blocked = correction->verdict == CORRECTED_BLOCKED;
    }
    trial->misjudged = trial_is_wrong(trial);
}

/* Whether the product itself said something. */
static inline bool trial_is_answered(const struct scope_trial *trial)
{
    return trial->full || trial->partial->outcome == PARTIAL_LISTED ||
           trial->partial->outcome == PARTIAL_CLEAR;
}

#endif
