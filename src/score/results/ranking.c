/* ranking.c - products that may be compared, in order, with a test of each pair. */
#include "score/results/ranking.h"

#include "score/results/shared_mail.h"

#include <math.h>

struct ranking *ranking_new(const scope_t *scope, const struct product_shape *shape)
{
    struct ranking *ranking = g_new(struct ranking, 1);

    *ranking = (struct ranking){ scope, shape ? shape->group : NULL, shape && shape->is_allowlist,
                                 .products = g_ptr_array_new() };
    return ranking;
}

void ranking_free(struct ranking *ranking)
{
    g_ptr_array_unref(ranking->products);
    g_free(ranking->pairs);
    g_free(ranking);
}

static bool can_be_ranked(const struct results *results)
{
    return !results_obstacle(results) && slice_mails(&results->all) > 0;
}

/* An undefined figure is the lowest. */
static int highest_first(double a, double b)
{
    if (isnan(a) || isnan(b))
        return (isnan(a) != 0) - (isnan(b) != 0);
    return (a < b) - (a > b);
}

/* Without a final score there is only ham or only spam, so one of the rates decides. */
static int by_scores(const struct score_estimates *x, const struct score_estimates *y)
{
    int order = highest_first(x->final_score.value, y->final_score.value);

    if (order == 0 && isnan(x->final_score.value))
        order = highest_first(x->catch_rate.value, y->catch_rate.value);
    if (order == 0 && isnan(x->final_score.value))
        order = highest_first(-x->fp_rate.value, -y->fp_rate.value);
    return order;
}

static uint64_t spared(const struct results *results)
{
    const uint64_t *left_out = results->left_out;

    return left_out[COUNTING_NOT_SAMPLED] + left_out[COUNTING_TOO_LATE] +
           left_out[COUNTING_OUTAGE] + left_out[COUNTING_LEARNT];
}

/* The mail that a ranked product was spared. In an official result the method decides, which ranks
 * a product with an outage by the score that is left. */
static uint64_t unasked(const struct results *results)
{
    const uint64_t *left_out = results->left_out;

    if (!can_be_ranked(results))
        return 0;
    return scope_is_official(results->scope)
               ? left_out[COUNTING_NOT_SAMPLED] + left_out[COUNTING_TOO_LATE]
               : spared(results);
}

/* A part of the mail may be easy, so its product meets others on the mail that both judged. */
static int by_merit(const struct results *a, const struct results *b)
{
    double lead = unasked(a) == 0 && unasked(b) == 0 ? NAN : shared_lead(a, b);

    return isnan(lead) ? by_scores(&a->scores, &b->scores) : highest_first(lead, 0);
}

static int fullest_and_best_first(const void *left, const void *right)
{
    const struct results *a = *(struct results *const *)left, *b = *(struct results *const *)right;
    int order = can_be_ranked(b) - can_be_ranked(a);

    if (order == 0)
        order = (unasked(a) > unasked(b)) - (unasked(a) < unasked(b));
    if (order == 0)
        order = by_scores(&a->scores, &b->scores);
    return order != 0 ? order : strcmp(a->name, b->name);
}

/* Merit on different mail is no order to sort by. So each product with a part moves up past those
 * that it beats, and a small part never changes the order of the others. */
static void place_samples(struct results **products, guint count)
{
    for (guint i = 1; i < count; i++) {
        struct results *sampled = products[i];
        guint place = i;

        for (; unasked(sampled) > 0 && place > 0 && by_merit(sampled, products[place - 1]) < 0;
             place--)
            products[place] = products[place - 1];
        products[place] = sampled;
    }
}

void ranking_settle(struct ranking *ranking)
{
    if (ranking->allowlist)
        return;
    g_ptr_array_sort(ranking->products, fullest_and_best_first);

    struct results **products = (struct results **)ranking->products->pdata;

    place_samples(products, ranking->products->len);
    for (guint i = 0; i < ranking->products->len && can_be_ranked(products[i]); i++) {
        bool tied = i > 0 && by_merit(products[i - 1], products[i]) == 0;

        products[i]->rank = tied ? products[i - 1]->rank : i + 1;
        ranking->ranked++;
    }
}

static size_t pairs_among(size_t products)
{
    return products * (products - 1) / 2;
}

void ranking_compare(struct ranking *ranking)
{
    void **products = ranking->products->pdata;

    ranking->pairs = g_new(struct comparison, pairs_among(ranking->ranked));
    for (guint below = 1; below < ranking->ranked; below++)
        for (guint above = 0; above < below; above++)
            ranking->pairs[pairs_among(below) + above] =
                comparison_of(products[above], products[below]);
    comparisons_adjust(ranking->pairs, pairs_among(ranking->ranked));
}

const struct comparison *ranking_places(const struct ranking *ranking, guint above, guint below)
{
    return &ranking->pairs[pairs_among(below) + above];
}

const struct comparison *ranking_pair(const struct ranking *ranking, guint one, guint other)
{
    guint above = MIN(one, other), below = MAX(one, other);

    if (above == below || below >= ranking->ranked)
        return NULL;

    const struct comparison *pair = ranking_places(ranking, above, below);

    return comparison_has_mail(pair) ? pair : NULL;
}

enum order order_of_pair(const struct comparison *pair)
{
    if (!comparison_has_mail(pair))
        return ORDER_UNTESTED;
    if (spared(pair->a) + spared(pair->b) == 0)
        return ORDER_PLAIN;

    double lead = shared_lead(pair->a, pair->b);

    if (lead < 0)
        return ORDER_REVERSED;
    if (by_scores(&pair->a->scores, &pair->b->scores) == highest_first(lead, 0))
        return ORDER_PLAIN;
    return lead > 0 ? ORDER_BY_SHARED_MAIL : ORDER_EQUAL_ON_SHARED_MAIL;
}

static int doubt_from(const struct comparison *pair)
{
    bool is_beaten =
        contest_winner(&pair->on[SIDE_SPAM]) > 0 || contest_winner(&pair->on[SIDE_LEGITIMATE]) > 0;

    return 4 * (int)order_of_pair(pair) + 2 * (pair->b->rank == 1) + !is_beaten;
}

const struct comparison *ranking_challenge(const struct ranking *ranking)
{
    const struct comparison *gravest = NULL;
    int most = -1;

    for (guint place = 1; place < ranking->ranked; place++) {
        const struct comparison *pair = ranking_places(ranking, 0, place);
        int doubt = doubt_from(pair);

        if (doubt > most) {
            most = doubt;
            gravest = pair;
        }
    }
    return gravest;
}
