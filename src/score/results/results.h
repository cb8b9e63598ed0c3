/* results.h - how one product's verdicts compare with the labels. Each track adds its own. */
#ifndef SCORE_RESULTS_RESULTS_H
#define SCORE_RESULTS_RESULTS_H

#include "score/causes.h"
#include "score/roc.h"
#include "score/trials.h"
#include "store/trials/rule_hits.h"

/* All the mail, or that of one feed. */
struct slice {
    struct count categories[CATEGORY_COUNT];
    struct tally tally; /* less the false positives past a sender's limit */

    /* Their intervals allow for common causes. */
    struct score_estimates scores;
    struct estimate blocked[CATEGORY_COUNT];
};

/* A product is ranked only on at least this percentage of the mail, accepted outages aside. */
#define LEAST_COVERAGE 95

struct results {
    const scope_t *scope;
    const struct scope_product *product;
    const char *name;
    unsigned rank; /* from 1, shared by equals; 0 for none */

    uint64_t trials; /* pending ones too */
    uint64_t flagged, corrected;
    uint64_t left_out[COUNTING_COUNT]; /* by the reason; not among the trials */
    uint64_t forgiven;                 /* false positives past a sender's limit */
    uint64_t answered;                 /* trials in which the product itself said something */
    bool reliable;
    bool took_part; /* in enough of the test */

    /* Set by the controls of fairness.h; NULL where nothing is withheld. */
    const char *barred; /* why it gets no rank */
    const struct control *against_claims, *against_advice;

    struct slice all;
    struct slice *feeds; /* by number, up to the scope's last_feed */
    struct tally *days;  /* from the scope's first_day to its last_day */

    struct score_estimates scores; /* those of all */
    causes_t *causes;              /* of its trials */
    double lam;
    struct roc *roc; /* or NULL */

    /* Sets of mail: what has a verdict, and what of that is blocked and misjudged. */
    uint64_t *judged, *blocked, *wrong;
    double *points; /* each mail's numeric score, or NAN; NULL if none had one */

    struct counter *counter; /* until results_finish */
};

void results_start(struct results *results, const scope_t *scope,
                   const struct scope_product *product);

/* For each trial of a walk. False if the trial is left out. */
bool results_add(struct results *results, const struct scope_trial *trial);

void results_finish(struct results *results);
void results_clear(struct results *results);

/* Its trials, with those that are left out. */
uint64_t results_offered(const struct results *results);

/* Each gives a few words, or NULL. An obstacle to a rank is that too many trials failed or are
 * missing, or a bar. A doubt, which stops an award or a gate, is that or any control against its
 * claims. */
const char *results_obstacle(const struct results *results);
const char *results_doubt(const struct results *results);

/* Adds a sentence for each doubt, and for an outage, unless it is there. label stands for the
 * product's name where that does not say enough; else it is NULL. */
void results_warn(GPtrArray *warnings, const struct results *results, const char *label);

/* The counts of a set of mail, if those in blocked were blocked. */
struct tally verdicts_tally(const scope_t *scope, const uint64_t *mails, const uint64_t *blocked);

/* The scores that the verdicts in blocked would earn on a set of mail, with their intervals. */
struct score_estimates verdicts_estimate(const causes_t *causes, const uint64_t *mails,
                                         const uint64_t *blocked, struct tally *tally);

uint64_t slice_mails(const struct slice *slice);

/* The mail of that side which has a verdict, in one word of the sets. */
static inline uint64_t results_side(const struct results *results, enum side side, size_t word)
{
    return results->judged[word] & mails_of_side(results->scope, side, word);
}

/* As rule_hits_get, for a filter's trial of that mail. */
static inline bool results_rule_hits(const struct results *results, mail_id mail,
                                     struct rule_hits *hits)
{
    return rule_hits_get(results->scope->txn, product_trial(results->product, mail), hits);
}

/* The rest is in mistakes.c. Missed spam, or blocked ham and newsletters: how many, and the first
 * most of them. The caller frees the array, of mail_id. */
uint64_t results_mistake_count(const struct results *results, enum side side);
GArray *results_mistakes(const struct results *results, enum side side, unsigned most);

struct missed_campaign {
    mail_id campaign, sample;
    uint64_t mails, missed;
    bool was_caught;
    usec_t time_to_catch; /* from its first mail to the first that was blocked */
};

/* Whether the products met the mail in its own time, so that the time to a first catch is theirs.
 * In a replay it is only the distance between two old mails. */
static inline bool catch_times_are_observed(const scope_t *scope)
{
    return scope->run->live || (scope->track == TRACK_FULL && scope->run->training == TRAIN_ONLINE);
}

/* Of struct missed_campaign, most missed first; only those of two mails or more.
 * The caller frees the array. */
GArray *missed_campaigns(const struct results *results, guint most);

#endif
