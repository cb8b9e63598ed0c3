/* diff.h - the mails on which two runs, or two products of one track, disagree. */
#ifndef SCORE_RESULTS_DIFF_H
#define SCORE_RESULTS_DIFF_H

#include "score/assessment.h"
#include "score/results/disagreement.h"

/* One product of a scope, and its verdicts. */
struct diff_side {
    const struct results *results;
    char *label; /* what tells it from the other side: its name, its run or both */
};

struct diff_pair {
    struct diff_side a, b;
    bool is_rerun; /* one product in two runs */

    /* b's final score less a's, on the mail that both judged. Where that is only spam or only
     * legitimate mail, the other counts as judged alike. */
    double gain;
};

typedef struct diff {
    const scope_t *a, *b;
    assessment_t *of_a, *of_b; /* the same one for two products of one run */
    GPtrArray *pairs;          /* of struct diff_pair */
    GArray *comparisons;       /* of struct comparison, one for each pair */
    GPtrArray *warnings;       /* of text */

    /* Of two filters in one run, if one is recorded or folders gave labels; else NULL. */
    disagreement_t *disagreement;
} diff_t;

/* Borrows the scopes, which are of one track. If each names a product those two are compared, else
 * the products of the same name. Fails if that leaves no mail on which to compare. */
diff_t *diff_new(const scope_t *a, const scope_t *b, GError **error);
void diff_free(diff_t *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diff_t, diff_free)

/* Whether b is significantly worse, on spam or on legitimate mail. */
bool diff_is_worse(const struct comparison *comparison);

/* Of mail_id: the mail that one blocked and the other did not. The caller frees it. */
GArray *diff_changes(const struct diff_pair *pair);

#endif
