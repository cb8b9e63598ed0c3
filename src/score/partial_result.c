/* partial_result.c - one walk over a partial solution's trials. */
#include "score/partial_result.h"

#define COSTLY_ITEMS 20

/* What is gathered during one product's walk, and summed up after it. */
struct samples {
    GArray *latencies, *times_to_list;
    item_tally_t *items; /* or NULL */
};

static void count_listing(struct partial_result *result, const struct scope_trial *trial,
                          const struct partial_row *row)
{
    enum side side = side_of(trial->mail);

    for (uint32_t rest = row->sublists; rest != 0; rest &= rest - 1)
        result->sublist_hits[__builtin_ctz(rest)].on[side]++;
    if (result->allowlist && row->outcome == PARTIAL_LISTED)
        for (int c = 0; c < CATEGORY_COUNT; c++)
            result->vouched[c] += categories_have(trial->mail->categories, c);
}

static void count_row(struct partial_result *result, struct samples *samples,
                      const struct scope_trial *trial, const struct partial_row *row)
{
    usec_t latency = row->latency, time_to_list = row->time_to_list * SECOND;

    if (row->outcome == PARTIAL_UNANSWERED)
        result->causes[row->cause]++;
    else
        count_listing(result, trial, row);
    result->without_queries += (row->flags & PARTIAL_WITHOUT_QUERIES) != 0;
    result->item_limit += (row->flags & PARTIAL_ITEM_LIMIT) != 0;
    result->old_mail += row->items > 0 && !result->results.scope->of_items &&
                        row->asked_at - trial->mail->arrived > OLD_MAIL;
    if (row->flags & PARTIAL_HAS_LATENCY)
        g_array_append_val(samples->latencies, latency);
    if (stratum_is_spam(trial->mail->stratum) && row->outcome != PARTIAL_LISTED &&
        (row->flags & (PARTIAL_RECHECKED | PARTIAL_LISTED_LATER))) {
        result->rechecked++;
        if (row->flags & PARTIAL_LISTED_LATER)
            g_array_append_val(samples->times_to_list, time_to_list);
    }
    if (samples->items != NULL)
        item_tally_add(samples->items, trial->id, row, trial->mail->categories);
}

static struct spread spread_of(GArray *durations)
{
    usec_t *values = (usec_t *)(void *)durations->data;
    struct spread spread = { .count = durations->len };

    if (spread.count > 0) {
        spread.median = nearest_rank(values, durations->len, 50);
        spread.p95 = nearest_rank(values, durations->len, 95);
    }
    return spread;
}

static void sum_up(struct partial_result *result, const struct samples *samples)
{
    const scope_t *scope = result->results.scope;

    result->latency = spread_of(samples->latencies);
    result->time_to_list = spread_of(samples->times_to_list);
    result->has_items = samples->items != NULL;
    if (result->has_items) {
        result->spam_items = item_tally_spam(samples->items);
        result->legitimate_items = item_tally_wanted(samples->items);
    }
    if (!result->has_items || scope->public_only || result->allowlist)
        result->costly = g_ptr_array_new();
    else
        result->costly = item_tally_costly(
            samples->items, (double)scope->method->newsletter_weight / MILLI, COSTLY_ITEMS);
}

struct partial_result *partial_result_read(const scope_t *scope,
                                           const struct scope_product *product, bool with_items)
{
    struct partial_result *result = g_new0(struct partial_result, 1);
    g_autoptr(GArray) latencies = g_array_new(FALSE, FALSE, sizeof(usec_t));
    g_autoptr(GArray) times_to_list = g_array_new(FALSE, FALSE, sizeof(usec_t));
    g_autoptr(item_tally_t) items = with_items ? item_tally_new(scope->txn) : NULL;
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
    struct samples samples = { latencies, times_to_list, items };
    struct scope_trial trial;

    result->allowlist = g_str_equal(product->group, ALLOWLIST_GROUP);
    if (product->settings != NULL) {
        result->sees_urls = product->settings->partial->input == INPUT_URL &&
                            product->settings->partial->hash == HASH_NONE;
        result->sublists = product->settings->partial->sublists;
        result->sublist_count = product->settings->partial->sublist_count;
    }
    results_start(&result->results, scope, product);
    while (scope_walk_next(walk, &trial)) {
        if (!results_add(&result->results, &trial))
            continue;
        result->outcomes[trial.partial->outcome]++;
        if (trial.counting == COUNTING_VERDICT)
            count_row(result, &samples, &trial, trial.partial);
    }
    results_finish(&result->results);
    sum_up(result, &samples);
    return result;
}

void partial_result_free(struct partial_result *result)
{
    results_clear(&result->results);
    g_ptr_array_unref(result->costly);
    g_free(result);
}
