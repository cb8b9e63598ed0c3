/* report.c - everything that a report says of partial solutions, before it has a format. */
#include "report/partial/report.h"

#include "report/figure.h"
#include "score/relays.h"

#define COSTLY_ITEMS 20

/* What is gathered during one product's walk, and summed up after it. */
struct samples {
    GArray *latencies, *times_to_list;
    item_tally_t *items; /* or NULL */
};

static void count_listing(struct partial_result *result, const struct scope_trial *trial,
                          const struct partial_row *row)
{
    enum side side = stratum_is_spam(trial->mail->stratum) ? SIDE_SPAM : SIDE_LEGITIMATE;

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
    if (!result->has_items || scope->request.public_only || result->allowlist)
        result->costly = g_ptr_array_new();
    else
        result->costly = item_tally_costly(
            samples->items, (double)scope->method->newsletter_weight / MILLI, COSTLY_ITEMS);
}

static struct partial_result *result_new(const scope_t *scope, const struct scope_product *product,
                                         bool with_items)
{
    struct partial_result *result = g_new0(struct partial_result, 1);
    g_autoptr(GArray) latencies = g_array_new(FALSE, FALSE, sizeof(usec_t));
    g_autoptr(GArray) times_to_list = g_array_new(FALSE, FALSE, sizeof(usec_t));
    g_autoptr(item_tally_t) items = with_items ? item_tally_new(scope->txn) : NULL;
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
    struct samples samples = { latencies, times_to_list, items };
    struct scope_trial trial;

    result->group = product->group;
    result->allowlist = g_str_equal(result->group, ALLOWLIST_GROUP);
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

static void result_free(void *data)
{
    struct partial_result *result = data;

    results_clear(&result->results);
    g_ptr_array_unref(result->costly);
    g_free(result);
}

static void group_free(void *data)
{
    struct partial_group *group = data;

    ranking_clear(&group->ranking);
    g_array_unref(group->gains);
    g_free(group);
}

/* Finds or adds it, keeping the groups in order. */
static struct partial_group *group_for(GPtrArray *groups, const struct partial_result *result)
{
    guint at = 0;

    for (; at < groups->len; at++) {
        struct partial_group *group = groups->pdata[at];
        int order = group->allowlist != result->allowlist ? group->allowlist - result->allowlist
                                                          : strcmp(group->name, result->group);

        if (order == 0)
            return group;
        if (order > 0)
            break;
    }

    struct partial_group *group = g_new0(struct partial_group, 1);

    group->name = result->group;
    group->allowlist = result->allowlist;
    group->ranking = ranking_new(result_free);
    group->gains = g_array_new(FALSE, FALSE, sizeof(struct gain));
    g_ptr_array_insert(groups, (gint)at, group);
    return group;
}

static char *flag_causes(const struct partial_result *result)
{
    GString *causes = g_string_new(NULL);

    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (result->causes[cause] == 0)
            continue;

        g_autofree char *text = g_strdup_printf("unanswered (%s)", cause_text(cause));

        causes_add(causes, result->causes[cause], text);
    }
    causes_add(causes, result->outcomes[PARTIAL_PENDING], "pending");
    return g_string_free(causes, FALSE);
}

static bool judges_senders(const struct scope_product *product)
{
    return g_str_equal(product->input, input_words[INPUT_IP]);
}

/* A period cannot be closed while any is in doubt. The caller frees the result. */
static char *find_relays(partial_report_t *report)
{
    const scope_t *scope = report->scope;
    char *relays = NULL;

    for (guint i = 0; i < scope->products->len && !scope->closing && !scope->of_items; i++) {
        if (judges_senders(scope->products->pdata[i])) {
            relays = relays_in_doubt(scope);
            break;
        }
    }
    if (relays && scope_is_for_outsiders(scope))
        warn(report->warnings, "relays", NULL,
             "Much mail came through addresses that may be the lab's own relays, so IP lists have "
             "no rank.");
    else if (relays)
        warn(report->warnings, "relays", NULL,
             "Much mail came through a few addresses, with other senders below them, so IP lists "
             "have no rank yet. If they forward mail to you, "
             "add trusted_relays = [ %s ]; to the lab's settings and run again under a new --name. "
             "Put real senders, such as list servers, in not_relays.",
             relays);
    return relays;
}

static void warn_of_health(GPtrArray *warnings, const struct partial_result *result)
{
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (result->causes[cause] > 0 && cause_is_of_test_points(cause))
            warn(warnings, "unhealthy", &result->results,
                 "Failed its test points: %s. That left %s unanswered.", cause_text(cause),
                 figure_counted(result->causes[cause], "trial").str);
}

static void warn_of_listings(GPtrArray *warnings, const struct partial_result *result)
{
    const struct results *results = &result->results;
    const uint64_t *outcomes = result->outcomes;

    if (outcomes[PARTIAL_NOTHING_TO_ASK] > 0 &&
        outcomes[PARTIAL_NOTHING_TO_ASK] == slice_mails(&results->all))
        warn(warnings, "nothing_to_ask", results, "No mail had an item of its kind.");
    if (outcomes[PARTIAL_LISTED] == 0 && outcomes[PARTIAL_CLEAR] > 0 &&
        (result->allowlist || tally_spam(&results->all.tally).total > 0))
        warn(warnings, "listed_nothing", results, "Listed nothing that it was asked about.");
    if (outcomes[PARTIAL_LISTED] > 0 && outcomes[PARTIAL_CLEAR] == 0 && !result->allowlist &&
        results_mistake_count(results, SIDE_LEGITIMATE) > 0)
        warn(warnings, "listed_everything", results,
             "Listed every %s that it answered for, legitimate ones too.",
             scope_unit(results->scope));
}

static void warn_of_product(GPtrArray *warnings, const struct partial_result *result)
{
    const struct results *results = &result->results;
    g_autofree char *causes = flag_causes(result);

    warn_of_results(warnings, results, causes);
    if (results->left_out[COUNTING_UNKNOWN_ORIGIN] > 0 && results->scope->of_items)
        warn(warnings, "unknown_origin", results,
             "%s of another kind, or private: they are in none of its rates.",
             figure_counted(results->left_out[COUNTING_UNKNOWN_ORIGIN], "item").str);
    else if (results->left_out[COUNTING_UNKNOWN_ORIGIN] > 0)
        warn(warnings, "unknown_origin", results,
             "%s of unknown origin: there was no sender to ask about, so they are in none of its "
             "rates.",
             figure_counted(results->left_out[COUNTING_UNKNOWN_ORIGIN], "mail").str);
    if (result->without_queries > 0)
        warn(warnings, "without_queries", results,
             "Was shown URLs without their queries, since those may be private.");
    warn_of_health(warnings, result);
    warn_of_listings(warnings, result);
    if (result->old_mail > 0)
        warn(warnings, "old_mail", results,
             "%s more than a day old when looked up. Lists forget, and addresses change hands, so "
             "fresh mail would give other figures.",
             result->old_mail * 2 > results->trials - result->outcomes[PARTIAL_NOTHING_TO_ASK]
                 ? "Most mail was"
                 : "Some mail was");
    if (result->item_limit > 0)
        warn(warnings, "item_limit", results,
             "%s reached a limit on items or parts, so some items may not have been asked.",
             figure_counted(result->item_limit, "mail").str);
}

partial_report_t *partial_report_new(const scope_t *scope, const struct report_options *options)
{
    partial_report_t *report = g_new0(partial_report_t, 1);
    bool with_items = !scope->of_items && !options->no_items && !options->summary &&
                      options->format != REPORT_CSV;

    report->scope = scope;
    report->groups = g_ptr_array_new_with_free_func(group_free);
    report->warnings = warnings_new(scope, options);

    if (scope->items_aside > 0 && !scope_is_for_outsiders(scope))
        warn(report->warnings, "items_aside", NULL,
             "The run also holds %s without mail, which spamlab report partial --items scores "
             "apart.",
             figure_counted(scope->items_aside, "item").str);

    g_autofree char *relays = find_relays(report);
    for (guint i = 0; i < scope->products->len; i++) {
        struct partial_result *result = result_new(scope, scope->products->pdata[i], with_items);

        if (relays && judges_senders(result->results.product))
            result->results.barred = "without a rank: relays in doubt";
        g_ptr_array_add(group_for(report->groups, result)->ranking.products, result);
        warn_of_product(report->warnings, result);
    }
    for (guint i = 0; i < report->groups->len; i++)
        partial_group_settle(report->groups->pdata[i], scope);
    return report;
}

void partial_report_free(partial_report_t *report)
{
    g_ptr_array_unref(report->groups);
    g_ptr_array_unref(report->warnings);
    g_free(report);
}
