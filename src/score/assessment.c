/* assessment.c - reads each product, runs the controls, and then concludes. */
#include "score/assessment.h"

#include "store/trials/journal.h"

static bool is_full(const assessment_t *assessment)
{
    return assessment->scope->track == TRACK_FULL;
}

static struct ranking *ranking_for(assessment_t *assessment, const struct scope_product *product)
{
    GPtrArray *rankings = assessment->rankings;

    for (guint i = 0; i < rankings->len; i++) {
        struct ranking *ranking = rankings->pdata[i];

        if (!ranking->group || g_str_equal(ranking->group, product->shape.group))
            return ranking;
    }
    g_ptr_array_add(rankings, ranking_new(assessment->scope, &product->shape));
    return rankings->pdata[rankings->len - 1];
}

static int by_group(const void *left, const void *right)
{
    const struct ranking *a = *(struct ranking *const *)left, *b = *(struct ranking *const *)right;

    return a->allowlist != b->allowlist ? a->allowlist - b->allowlist : strcmp(a->group, b->group);
}

static void conclude(const assessment_t *assessment, struct ranking *ranking, enum depth depth)
{
    ranking_settle(ranking);
    if (depth >= DEPTH_PAIRS)
        ranking_compare(ranking);
    if (!is_full(assessment)) {
        count_lone_hits(ranking);
        return;
    }
    for (guint i = 0; i < ranking->products->len; i++) {
        struct full_result *result = ranking->products->pdata[i];

        result->award = full_result_award(result);
    }
}

assessment_t *assessment_new(const scope_t *scope, const GPtrArray *products, enum depth depth)
{
    assessment_t *assessment = g_new(assessment_t, 1);
    bool with_items = depth >= DEPTH_ITEMS && !scope->of_items;

    *assessment = (assessment_t){
        .scope = scope,
        .products = g_ptr_array_new(),
        .rankings = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_free),
    };
    if (is_full(assessment))
        g_ptr_array_add(assessment->rankings, ranking_new(scope, NULL));
    if (is_full(assessment) && !scope_is_for_outsiders(scope))
        assessment->unmatched = stray_count(scope->txn, scope->run->number);
    for (guint i = 0; i < products->len; i++) {
        const struct scope_product *product = products->pdata[i];
        struct results *results = is_full(assessment)
                                      ? &full_result_read(scope, product)->results
                                      : &partial_result_read(scope, product, with_items)->results;

        g_ptr_array_add(assessment->products, results);
        g_ptr_array_add(ranking_for(assessment, product)->products, results);
    }
    assessment->fairness = fairness_new(scope, assessment->products);
    g_ptr_array_sort(assessment->rankings, by_group);
    for (guint i = 0; i < assessment->rankings->len; i++)
        conclude(assessment, assessment->rankings->pdata[i], depth);
    return assessment;
}

void assessment_free(assessment_t *assessment)
{
    g_ptr_array_set_free_func(assessment->products, is_full(assessment)
                                                        ? (GDestroyNotify)full_result_free
                                                        : (GDestroyNotify)partial_result_free);
    g_ptr_array_unref(assessment->products);
    g_ptr_array_unref(assessment->rankings);
    fairness_free(assessment->fairness);
    g_free(assessment);
}

const struct results *assessment_results(const assessment_t *assessment, uint16_t product)
{
    for (guint i = 0; i < assessment->products->len; i++) {
        const struct results *results = assessment->products->pdata[i];

        if (results->product->entry->product == product)
            return results;
    }
    return NULL;
}

const struct comparison *assessment_pair(const assessment_t *assessment, const struct results *one,
                                         const struct results *other)
{
    for (guint i = 0; i < assessment->rankings->len; i++) {
        const struct ranking *ranking = assessment->rankings->pdata[i];
        guint places[2];

        if (g_ptr_array_find(ranking->products, one, &places[0]) &&
            g_ptr_array_find(ranking->products, other, &places[1]))
            return ranking_pair(ranking, places[0], places[1]);
    }
    return NULL;
}
