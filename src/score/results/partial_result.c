/* partial_result.c - one walk over a partial solution's trials. */
#include "score/results/partial_result.h"

#include "base/fingerprints.h"
#include "store/trials/evidence.h"

#define COSTLY_ITEMS 20U

/* What is gathered during one product's walk, and summed up after it. */
struct samples {
    GArray *latencies, *times_to_list;

    /* For counting items, which takes some 20 bytes for each distinct one. */
    evidence_reader_t *reader;
    fingerprints_t *answered[SIDE_COUNT], *listed[SIDE_COUNT];
    GHashTable *costly;            /* by item */
    struct catch_reading *catches; /* or NULL */
};

static void costly_free(void *data)
{
    struct costly_item *costly = data;

    g_free(costly->item);
    g_free(costly);
}

static void add_cost(struct partial_result *result, struct samples *samples, const char *item,
                     const struct scope_trial *trial)
{
    struct costly_item *costly = g_hash_table_lookup(samples->costly, item);
    bool is_newsletter = categories_have(trial->mail->categories, CATEGORY_NEWSLETTER);

    if (!costly) {
        costly = g_new(struct costly_item, 1);
        *costly = (struct costly_item){ .item = g_strdup(item), .example = trial->id };
        g_hash_table_insert(samples->costly, costly->item, costly);
        g_ptr_array_add(result->costly, costly);
    }
    costly->newsletters += is_newsletter;
    costly->ham += !is_newsletter;
    costly->alone += trial->partial->listed_items == 1;
}

static void count_items(struct partial_result *result, struct samples *samples,
                        const struct scope_trial *trial)
{
    enum side side = side_of(trial->mail);
    const struct evidence *evidence =
        evidence_read(samples->reader, result->results.scope->txn, trial->id, trial->partial);

    if (samples->catches)
        catches_add(samples->catches, trial, evidence);
    if (result->holding && side == SIDE_SPAM)
        holding_add(result->holding, trial, evidence);
    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++) {
        const struct lookup *lookup = &evidence->lookups[i];

        if (lookup->finding.answer != ANSWER_NONE)
            result->items[side].answered += fingerprints_add(samples->answered[side], lookup->item);
        if (lookup->finding.answer != ANSWER_LISTED)
            continue;
        result->items[side].listed += fingerprints_add(samples->listed[side], lookup->item);
        if (side == SIDE_LEGITIMATE && partial_is_blocked(trial->partial))
            add_cost(result, samples, lookup->item, trial);
    }
}

static int most_costly_first(const void *left, const void *right, void *method)
{
    const struct costly_item *a = *(struct costly_item *const *)left,
                             *b = *(struct costly_item *const *)right;
    uint64_t weight = (uint64_t)((const method_t *)method)->newsletter_weight;
    uint64_t cost_a = a->ham * MILLI + a->newsletters * weight,
             cost_b = b->ham * MILLI + b->newsletters * weight;

    return cost_a != cost_b ? (cost_a < cost_b) - (cost_a > cost_b) : strcmp(a->item, b->item);
}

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
    if (result->has_items)
        count_items(result, samples, trial);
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

static struct samples samples_start(void)
{
    return (struct samples){
        .latencies = g_array_new(FALSE, FALSE, sizeof(usec_t)),
        .times_to_list = g_array_new(FALSE, FALSE, sizeof(usec_t)),
        .reader = evidence_reader_new(),
        .answered = { fingerprints_new(), fingerprints_new() },
        .listed = { fingerprints_new(), fingerprints_new() },
        .costly = g_hash_table_new(g_str_hash, g_str_equal),
    };
}

static void samples_finish(struct samples *samples, struct partial_result *result)
{
    const scope_t *scope = result->results.scope;
    guint kept = scope->public_only || result->allowlist ? 0 : COSTLY_ITEMS;

    result->catches = samples->catches ? catches_end(samples->catches) : NULL;
    result->latency = spread_of(samples->latencies);
    result->time_to_list = spread_of(samples->times_to_list);
    g_ptr_array_sort_with_data(result->costly, most_costly_first, (void *)scope->method);
    g_ptr_array_set_size(result->costly, (gint)MIN(result->costly->len, kept));

    g_array_unref(samples->latencies);
    g_array_unref(samples->times_to_list);
    evidence_reader_free(samples->reader);
    for (int side = 0; side < SIDE_COUNT; side++) {
        fingerprints_free(samples->answered[side]);
        fingerprints_free(samples->listed[side]);
    }
    g_hash_table_unref(samples->costly);
}

struct partial_result *partial_result_read(const scope_t *scope,
                                           const struct scope_product *product, bool with_items)
{
    struct partial_result *result = g_new0(struct partial_result, 1);
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
    struct samples samples = samples_start();
    struct scope_trial trial;

    result->has_items = with_items;
    result->costly = g_ptr_array_new_with_free_func(costly_free);
    result->allowlist = product->shape.is_allowlist;
    if (product->settings != NULL) {
        result->sees_urls = product->settings->partial->input == INPUT_URL &&
                            product->settings->partial->hash == HASH_NONE;
        result->sublists = product->settings->partial->sublists;
        result->sublist_count = product->settings->partial->sublist_count;
    }
    if (with_items && !result->allowlist) {
        samples.catches = catches_begin(scope, product);
        result->holding = holding_new(scope, product);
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
    samples_finish(&samples, result);
    result->may_rest_on_shared = may_rest_on_shared(&result->results);
    if (result->may_rest_on_shared && !result->catches)
        result->catches = catches_read(scope, product);
    return result;
}

void partial_result_free(struct partial_result *result)
{
    results_clear(&result->results);
    catches_free(result->catches);
    holding_free(result->holding);
    g_ptr_array_unref(result->costly);
    g_free(result);
}
