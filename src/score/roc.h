/* roc.h - what a product's numeric scores would give at every threshold. */
#ifndef SCORE_ROC_H
#define SCORE_ROC_H

#include "score/tally.h"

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

struct roc_builder;

struct roc_builder *roc_builder_new(void);
void roc_builder_free(struct roc_builder *builder);

void roc_add(struct roc_builder *builder, double score, enum stratum stratum, bool blocked);

/* all counts every trial, so that those without a score keep their verdict at each threshold.
 * NULL unless both spam and legitimate mail had scores. */
struct roc *roc_finish(struct roc_builder *builder, const struct tally *all,
                       const struct method *method, double most_fp);
void roc_free(struct roc *roc);

#endif
