/* threshold.h - the threshold that a product has now, and which one to set: chosen on earlier mail,
 * and judged on later mail. */
#ifndef SCORE_ADVICE_THRESHOLD_H
#define SCORE_ADVICE_THRESHOLD_H

#include "score/fairness.h"
#include "score/results/ranking.h"

/* Stands for a bound where the product passed all mail, or blocked all. */
#define CUTOFF_FAR (INT64_C(1) << 60)

/* Scores in thousandths, so that sums and comparisons are exact. */
struct cutoff {
    bool is_known;  /* all but one in a hundred of its verdicts follow from one threshold */
    bool is_stated; /* the product names it, and the next two are the same */
    milli_t passes_below, blocks_from; /* between them, no verdict shows what it would do */
    double named;        /* the threshold that it names, which may be another action's; or NAN */
    uint64_t exceptions; /* verdicts that go against it, such as on a virus with a low score */
};

struct cutoff cutoff_find(const struct results *results);

/* What it would do to a mail of that score. Where that is open, the verdict stays as it was. */
static inline bool cutoff_blocks(const struct cutoff *cutoff, milli_t score, bool was_blocked)
{
    return score >= (was_blocked ? cutoff->passes_below : cutoff->blocks_from);
}

milli_t milli_of(double points);

/* As results->points, but NAN for the exceptions too: no threshold would change their verdicts.
 * The caller frees the array. */
double *cutoff_points(const struct cutoff *cutoff, const struct results *results);

/* Of each side, in each half. */
#define ADVICE_LEAST_MAILS 20

/* Whether it has that many for one half, or for two. */
bool fills_halves(const struct tally *tally, const method_t *method, uint64_t halves);

/* Of legitimate mails: more than so many are not "a few". */
#define MOST_DOUBTED 20

/* How some advice did on mail that it was not fitted on, beside what stood before. */
struct held_out {
    bool is_known; /* false if a half has too little spam or legitimate mail, or as below */
    uint64_t fitted_on, judged_on;
    struct score_estimates advised, before;
    bool is_gain; /* the advice scores higher, by more than chance would give */

    /* Why there is no advice: a control has failed, or it would hang on these mails' labels. */
    const struct control *withheld;
    mail_id doubted[MOST_DOUBTED];
    unsigned doubted_count;
};

/* Parts the mail in judged as causes_split does, and counts it. False unless both halves hold
 * enough. The caller frees them in any case. */
bool held_out_split(struct held_out *held, const causes_t *causes, const uint64_t *judged,
                    uint64_t **earlier, uint64_t **later);

/* advised and before are the mail that each would block. */
void held_out_judge(struct held_out *held, const causes_t *causes, const uint64_t *later,
                    const uint64_t *advised, const uint64_t *before);

/* Doubts the few blocked legitimate mails with the most points, among those whose label no person
 * has confirmed, and drops them from earlier. */
void held_out_doubt(struct held_out *held, const scope_t *scope, const uint64_t *judged,
                    const uint64_t *blocked, const double *points, uint64_t *earlier);

/* Advice hangs on the doubted labels if what it blocks without them passes this test. */
bool catches_far_more(const scope_t *scope, const uint64_t *judged, const uint64_t *blocks,
                      const uint64_t *others);

/* What blocking one more mail of each stratum adds to the final score of a tally. */
void tally_worth(const struct tally *tally, const method_t *method, double worth[STRATUM_COUNT]);

struct threshold_advice {
    struct held_out held;
    double threshold; /* for the product's own settings; INFINITY blocks none */
};

/* The threshold with the highest final score among those within most_fp percent of false positives.
 * points is as from cutoff_points, or NULL for just that: a mail without any keeps its verdict. */
struct threshold_advice threshold_advise(const struct results *results, const double *points,
                                         double most_fp);

/* The mail that a threshold would block. The caller frees the set. */
uint64_t *threshold_blocks(const struct results *results, const double *points, double threshold);

#endif
