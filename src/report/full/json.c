/* json.c - the full track's report as JSON; docs/report.schema.json describes it. */
#include "report/formats.h"

#include "conf/daemon.h"
#include "conf/identity.h"
#include "report/advice/advice.h"

static void put_rejections(json_object *object, const struct full_result *result)
{
    json_object *list = put_array(object, "rejections");

    for (int step = 0; step < REJECTION_STEPS; step++) {
        for (int cause = 0; cause < REJECTION_CAUSE_COUNT; cause++) {
            if (result->rejections[step][cause] == 0)
                continue;

            json_object *entry = put_object(list, NULL);

            put_text(entry, "step", smtp_step_words[step]);
            put_text(entry, "cause", rejection_cause_words[cause]);
            put_count(entry, "count", result->rejections[step][cause]);
            put_bool(entry, "flagged", full_is_flagged(FULL_REJECTED, cause));
        }
    }
}

static void put_delay(json_object *object, const struct full_result *result)
{
    put_count(object, "delay_samples", result->delay.count);
    put_number(object, "pace", result->pace);
    if (result->delay.count == 0) {
        put_null(object, "delay");
        return;
    }

    json_object *delay = put_object(object, "delay");

    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        json_object *entry = put_object(delay, percentile_names[p]);

        if (result->results.scope->public_only)
            put_null(entry, "seconds");
        else
            put_seconds(entry, "seconds", result->delay.at[p]);
        put_text(entry, "colour", colour_names[result->delay.colour[p]]);
    }
}

static void put_award(json_object *object, const struct full_result *result)
{
    const method_t *method = result->results.scope->method;
    size_t first_missed = result->award ? (size_t)(result->award - method->awards) + 1 : 0;

    put_text(object, "award", result->award ? result->award->name : "none");
    put_text(object, "award_title",
             result->award ? identity_award(result->results.scope->settings->identity,
                                            result->award->name, NULL)
                           : NULL);

    json_object *lacked = put_object(object, "lacked");

    for (size_t i = first_missed; i < method->award_count; i++) {
        g_auto(GStrv) lacks = full_result_lacks(result, &method->awards[i]);

        put_texts(lacked, method->awards[i].name, (const char *const *)lacks);
    }
}

static void put_daemon(json_object *product, const GPtrArray *shape)
{
    struct daemon_shape daemon = daemon_shape_read(shape);

    if (!daemon.program) {
        put_null(product, "daemon");
        return;
    }
    json_object *object = put_object(product, "daemon");
    put_text(object, "program", daemon.program);
    put_text(object, "digest", daemon.digest);
    if (daemon.is_own)
        put_bool(object, "network", daemon.has_network);
    else
        put_null(object, "network");
}

static void put_product(json_object *products, const struct full_result *result,
                        const struct report_options *options)
{
    json_object *object = put_results(products, &result->results);
    json_object *returns = put_object(object, "returns");

    put_count(returns, "late", result->late);
    put_count(returns, "duplicate", result->duplicates);
    put_count(returns, "side_door", result->side_door);
    put_counts(object, "outcomes", full_outcome_words, result->outcomes);
    put_rejections(object, result);
    put_delay(object, result);
    put_award(object, result);
    put_text(object, "type", result->results.product->shape.type);
    put_daemon(object, result->results.product->entry->shape);
    put_product_training(object, result);
    put_classifier(object, &result->results, options->spam_share);
    if (!result->results.scope->public_only)
        put_blamed_rules(object, &result->results);
}

void full_json(json_object *root, const assessment_t *assessment,
               const struct report_options *options)
{
    const struct ranking *ranking = assessment->rankings->pdata[0];
    json_object *products = put_array(root, "products");

    for (guint i = 0; i < ranking->products->len; i++)
        put_product(products, ranking->products->pdata[i], options);
    put_comparisons(root, ranking);
    put_run_training(root, assessment->scope->run);
    if (!scope_is_for_outsiders(assessment->scope))
        put_count(root, "unmatched", assessment->unmatched);
}
