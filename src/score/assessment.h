/* assessment.h - a scope's settled results: each product's figures, ranks, awards and tests.
 *
 * Whatever shows or acts on a result takes it from here, so that all draw the same conclusions. */
#ifndef SCORE_ASSESSMENT_H
#define SCORE_ASSESSMENT_H

#include "score/fairness.h"
#include "score/results/full_result.h"
#include "score/results/partial_result.h"

/* How much is worked out. Each includes those before it, and changes none of their figures. */
enum depth {
    DEPTH_RANKS, /* and awards */
    DEPTH_PAIRS, /* a test of each pair of ranked products */
    DEPTH_ITEMS, /* partial products' distinct items, which means reading every lookup */
};

typedef struct assessment {
    const scope_t *scope;
    GPtrArray *products; /* of struct full_result or struct partial_result, in the order given */

    /* Of struct ranking. The full track has one. The partial track has one for each group, by name
     * and with allowlists last. */
    GPtrArray *rankings;

    fairness_t *fairness;
    uint64_t
        unmatched; /* returns of the whole run; 0 for outsiders, as any product may be the cause */
} assessment_t;

/* products are of struct scope_product, and usually the scope's own. Borrows them and the scope.
 * Check the scope's transaction afterwards. */
assessment_t *assessment_new(const scope_t *scope, const GPtrArray *products, enum depth depth);
void assessment_free(assessment_t *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assessment_t, assessment_free)

/* Of the product with that number; NULL if it is not among them. */
const struct results *assessment_results(const assessment_t *assessment, uint16_t product);

/* The test of two of its products, as ranking_pair gives it. Needs DEPTH_PAIRS. */
const struct comparison *assessment_pair(const assessment_t *assessment, const struct results *one,
                                         const struct results *other);

#endif
