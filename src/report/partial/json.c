/* json.c - the partial track's report as JSON; docs/report.schema.json describes it. */
#include "report/formats.h"

#include "report/partial/sections.h"

static void put_hits(json_object *parent, const char *key, struct hits hits)
{
    put_counts(parent, key, side_words, hits.on);
}

static void put_spread(json_object *parent, const char *key, struct spread spread)
{
    if (spread.count == 0) {
        put_null(parent, key);
        return;
    }

    json_object *object = put_object(parent, key);

    put_count(object, "count", spread.count);
    put_seconds(object, "p50", spread.median);
    put_seconds(object, "p95", spread.p95);
}

static void put_coverage(json_object *items, enum side side, struct item_coverage coverage)
{
    json_object *object = put_object(items, side_words[side]);

    put_count(object, "answered", coverage.answered);
    put_count(object, "listed", coverage.listed);
    put_interval(object, "interval", estimate_rate(coverage.listed, coverage.answered, 1));
}

static void put_items(json_object *object, const struct partial_result *result)
{
    json_object *items = put_object(object, "items");

    put_coverage(items, SIDE_SPAM, result->items[SIDE_SPAM]);
    put_coverage(items, SIDE_LEGITIMATE, result->items[SIDE_LEGITIMATE]);
    if (result->results.scope->public_only)
        return;

    json_object *list = put_array(object, "costly_items");

    for (guint i = 0; i < result->costly->len; i++) {
        const struct costly_item *item = result->costly->pdata[i];
        json_object *entry = put_object(list, NULL);

        put_text(entry, "item", item->item);
        put_count(entry, "ham", item->ham);
        put_count(entry, "newsletters", item->newsletters);
        put_count(entry, "alone", item->alone);
        put_count(entry, "example", item->example);
    }
}

static void put_product(json_object *products, const struct partial_result *result,
                        const struct ranking *group)
{
    json_object *object = put_results(products, &result->results);

    put_text(object, "group", group->group);
    put_counts(object, "outcomes", partial_outcome_words, result->outcomes);

    json_object *causes = put_object(object, "unanswered");
    json_object *sublists = put_object(object, "sublists");

    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (result->causes[cause] > 0)
            put_count(causes, cause_words[cause], result->causes[cause]);
    for (unsigned i = 0; i < result->sublist_count; i++)
        put_hits(sublists, result->sublists[i].name, result->sublist_hits[i]);
    if (result->allowlist)
        put_counts(object, "vouched", category_words, result->vouched);
    if (group->ranked > 1 && result->results.rank > 0)
        put_hits(object, "alone", result->alone);
    if (result->has_items)
        put_items(object, result);
    if (result->sees_urls)
        put_bool(object, "url_queries", result->without_queries == 0);
    put_count(object, "item_limit_reached", result->item_limit);
    put_count(object, "old_mail", result->old_mail);
    put_spread(object, "latency", result->latency);
    put_count(object, "rechecked", result->rechecked);
    put_spread(object, "time_to_list", result->time_to_list);
    put_catches(object, result);
    put_holding(object, result);
    put_asking(object, &result->results);
}

static void put_overlaps(json_object *object, const struct ranking *group)
{
    json_object *list = put_array(object, "overlaps");

    for (guint i = 0; i < group->ranked; i++) {
        for (guint j = i + 1; j < group->ranked; j++) {
            const struct results *a = group->products->pdata[i];
            const struct results *b = group->products->pdata[j];
            json_object *entry = put_object(list, NULL);

            put_text(entry, "a", a->name);
            put_text(entry, "b", b->name);
            put_hits(entry, "both", partial_overlap(a, b));
        }
    }
}

static void put_group(json_object *groups, const struct ranking *group)
{
    json_object *object = put_object(groups, group->group);
    json_object *list = put_array(object, "gains");
    g_autoptr(GArray) gains = gains_find(group, G_MAXUINT);

    for (guint i = 0; i < gains->len; i++) {
        const struct gain *gain = &g_array_index(gains, struct gain, i);
        json_object *entry = put_object(list, NULL);

        put_text(entry, "product", gain->added->results.name);
        put_hits(entry, "adds", gain->more);
        put_hits(entry, "together", gain->so_far);
        put_number(entry, "final_score",
                   tally_scores(&gain->tally, group->scope->method).final_score);
    }
    put_overlaps(object, group);
    put_races(object, group);
    put_comparisons(object, group);
}

void partial_json(json_object *root, const assessment_t *assessment,
                  G_GNUC_UNUSED const struct report_options *options)
{
    if (assessment->scope->of_items)
        put_text(root, "unit", scope_unit(assessment->scope));

    json_object *products = put_array(root, "products"), *groups = put_object(root, "groups");

    for (guint g = 0; g < assessment->rankings->len; g++) {
        const struct ranking *group = assessment->rankings->pdata[g];

        for (guint i = 0; i < group->products->len; i++)
            put_product(products, group->products->pdata[i], group);
        put_group(groups, group);
    }
}
