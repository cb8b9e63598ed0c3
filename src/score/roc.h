/* roc.h - what a product's numeric scores would give at every threshold. */
#ifndef SCORE_ROC_H
#define SCORE_ROC_H

#include "score/mail_set.h"

/* Blocking the mail that scores threshold or more gives these plain, unweighted percentages. */
struct roc_point {
    double threshold;
    double fp_rate, catch_rate;
};

/* The false positive rates, in percent, at which products are set side by side. */
enum {
    ROC_LEVELS = 4
};
extern const double roc_fp_levels[ROC_LEVELS];

struct roc {
    uint64_t scored;   /* mails that had a score */
    double area_above; /* 1 - AUC, in percent; a tie counts half */

    /* Of those within most_fp percent of false positives, the threshold with the highest final
     * score on this very mail, and of equals the highest. INFINITY blocks none. See threshold.h. */
    double best_threshold;
    struct scores best;
    double most_fp;

    /* The highest plain catch rate within each level. NAN if no threshold keeps to it, or if it is
     * less than one legitimate mail. */
    double catch_at[ROC_LEVELS];

    GArray *points; /* of struct roc_point, falling thresholds, thinned to what a chart can show */
};

/* Of a set of mail, with its scores by id. A mail whose score is NAN keeps at each threshold the
 * verdict that it has in blocked. NULL unless both spam and legitimate mail have scores, and so if
 * points is NULL. */
struct roc *roc_new(const scope_t *scope, const uint64_t *mails, const double *points,
                    const uint64_t *blocked, double most_fp);
void roc_free(struct roc *roc); /* accepts NULL */

#endif
