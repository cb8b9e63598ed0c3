/* ranking.h - products that may be compared, in order, with a test of each pair. */
#ifndef SCORE_RANKING_H
#define SCORE_RANKING_H

#include "score/comparison.h"

struct ranking {
    const scope_t *scope;
    const char *group; /* of partial products: what they are shown of a mail; else NULL */
    bool allowlist;    /* its products block nothing, and so get no rank */

    GPtrArray *products; /* of struct results, borrowed: first those with a rank, best first */
    guint ranked;
    struct comparison *pairs; /* see ranking_pair */
};

struct ranking *ranking_new(const scope_t *scope, const char *group);
void ranking_free(struct ranking *ranking);

/* Sorts the products and gives them ranks. */
void ranking_settle(struct ranking *ranking);

/* Then tests each pair of ranked products, with one correction over all the tests. */
void ranking_compare(struct ranking *ranking);

/* Of the products at two places, in either order; its a is the one above. NULL if they were not
 * compared, as one has no rank or they share no mail. */
const struct comparison *ranking_pair(const struct ranking *ranking, guint one, guint other);

#endif
