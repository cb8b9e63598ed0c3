/* results_json.c - the parts of the JSON report that have one shape in both tracks. */

#include <math.h>

#include "conf/identity.h"
#include "config.h"
#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"
#include "score/advice/threshold.h"
#include "store/names.h"

#define MISTAKES_LISTED 1000
#define CAMPAIGNS_LISTED 10

static void put_method(json_object *root, const scope_t *scope,
                       const struct report_options *options)
{
    json_object *method = put_object(root, "method");
    g_autofree char *digest = provenance_settings_digest(scope);

    put_text(method, "lab", scope->settings->identity->title);
    put_text(method, "version", PACKAGE_VERSION);
    put_text(method, "rules_digest", scope->method->digest);
    put_text(method, "settings_digest", digest);
    put_text(method, "closing", options->closing);
    put_text(method, "note", provenance_note(scope));
    put_text(method, "disclaimer", DISCLAIMER);
}

static void put_mail(json_object *root, const scope_t *scope)
{
    json_object *mail = put_object(root, "mail");
    json_object *left_out = put_object(root, "left_out");

    put_count(mail, "scored", scope->counts[STANDING_SCORED]);
    put_counts(mail, "categories", category_words, scope->categories);
    put_count(mail, "labelled_by_vote", scope->voted);
    put_count(mail, "labelled_by_folder", scope->by_folder);
    put_count(mail, "rebuilt", scope->rebuilt);
    put_counts(mail, "campaigns", side_words, scope->campaigns->counts);
    put_time(mail, "earliest", scope->earliest);
    put_time(mail, "latest", scope->latest);
    for (int s = STANDING_SCORED + 1; s < STANDING_COUNT; s++)
        put_count(left_out, standing_words[s], scope->counts[s]);
    if (scope->untested > 0)
        put_count(left_out, "untested", scope->untested);
}

json_object *scope_json(const scope_t *scope, const struct report_options *options,
                        const GPtrArray *warnings)
{
    json_object *root = json_object_new_object();

    put_text(root, "track", track_words[scope->track]);
    put_text(root, "rules", scope->method->name);
    put_text(root, "run", scope->run->name);
    put_text(root, "period", scope->period);
    put_text(root, "feed", scope->feed_name);
    put_time(root, "from", scope->from);
    put_time(root, "to", scope->to);
    put_bool(root, "public", scope->public_only);
    put_mail(root, scope);
    put_method(root, scope, options);

    json_object *list = put_array(root, "warnings");

    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = warnings->pdata[i];
        json_object *object = put_object(list, NULL);

        put_text(object, "code", warning->code);
        put_text(object, "product", warning->product);
        put_text(object, "text", warning->text);
    }
    return root;
}

void put_interval(json_object *parent, const char *key, struct estimate estimate)
{
    if (isnan(estimate.value)) {
        put_null(parent, key);
        return;
    }

    json_object *bounds = put_array(parent, key);

    put_number(bounds, NULL, estimate.low);
    put_number(bounds, NULL, estimate.high);
}

static void put_scores(json_object *object, struct scores scores)
{
    put_number(object, "catch_rate", scores.catch_rate);
    put_number(object, "fp_rate", scores.fp_rate);
    put_number(object, "final_score", scores.final_score);
}

static void put_intervals(json_object *object, const struct score_estimates *scores)
{
    put_interval(object, "catch_rate", scores->catch_rate);
    put_interval(object, "fp_rate", scores->fp_rate);
    put_interval(object, "final_score", scores->final_score);
}

void put_estimates(json_object *object, const struct score_estimates *scores)
{
    put_scores(object, (struct scores){ scores->catch_rate.value, scores->fp_rate.value,
                                        scores->final_score.value });
    put_intervals(put_object(object, "intervals"), scores);
}

void put_held_out(json_object *object, const struct held_out *held)
{
    const struct score_estimates none = { estimate_undefined(), estimate_undefined(),
                                          estimate_undefined() };

    put_estimates(object, held->is_known ? &held->advised : &none);
    put_count(object, "fitted_on", held->fitted_on);
    put_count(object, "judged_on", held->judged_on);
    put_bool(object, "gain", held->is_gain);
    put_estimates(put_object(object, "before"), held->is_known ? &held->before : &none);
}

static void put_slice(json_object *object, const struct slice *slice)
{
    json_object *categories = put_object(object, "categories");
    json_object *rates = put_object(object, "blocked_rates");

    for (int c = 0; c < CATEGORY_COUNT; c++) {
        struct count count = slice->categories[c];
        struct estimate blocked = slice->blocked[c];
        json_object *category = put_object(categories, category_words[c]);
        json_object *rate = put_object(rates, category_words[c]);

        put_count(category, "total", count.total);
        put_count(category, "blocked", count.blocked);
        put_number(rate, "rate", blocked.value);
        put_interval(rate, "interval", blocked);
    }
    put_estimates(object, &slice->scores);
}

static void put_feeds_and_days(json_object *object, const struct results *results)
{
    const scope_t *scope = results->scope;
    json_object *feeds = put_object(object, "feeds"), *days = put_array(object, "days");

    for (unsigned feed = 1; feed <= scope->last_feed; feed++)
        if (slice_mails(&results->feeds[feed]) > 0)
            put_slice(put_object(feeds, name_of(scope->txn, NAME_FEED, (uint16_t)feed)),
                      &results->feeds[feed]);
    for (unsigned day = scope->first_day; day <= scope->last_day; day++) {
        const struct tally *tally = &results->days[day - scope->first_day];
        uint64_t spam = tally_spam(tally).total, legitimate = tally_legitimate(tally).total;

        if (spam + legitimate == 0)
            continue;

        json_object *entry = put_object(days, NULL);

        put_text(entry, "day", figure_day(day * DAY).str);
        put_count(entry, "spam", spam);
        put_count(entry, "legitimate", legitimate);
        put_scores(entry, tally_scores(tally, scope->method));
    }
}

static void put_roc(json_object *parent, const struct results *results)
{
    struct threshold_advice advice = threshold_advise(results, NULL, 100);
    const struct roc *roc = results->roc;
    json_object *object = put_object(parent, "roc");

    put_count(object, "scored", roc->scored);
    put_number(object, "one_minus_auc", roc->area_above);

    json_object *best = put_object(object, "best"), *points = put_array(object, "points");

    put_number(best, "threshold", advice.threshold);
    put_held_out(best, &advice.held);
    for (guint i = 0; i < roc->points->len; i++) {
        const struct roc_point *point = &g_array_index(roc->points, struct roc_point, i);
        json_object *entry = put_object(points, NULL);

        put_number(entry, "threshold", point->threshold);
        put_number(entry, "fp_rate", point->fp_rate);
        put_number(entry, "catch_rate", point->catch_rate);
    }
}

static void put_statistics(json_object *object, const struct results *results)
{
    g_autoptr(GArray) missed = missed_campaigns(results, CAMPAIGNS_LISTED);
    json_object *resampled = put_object(object, "resampled"),
                *campaigns = put_array(object, "missed_campaigns");

    put_number(object, "lam", results->lam);
    put_causes(object, results);
    put_text(resampled, "by", "campaigns");
    put_intervals(resampled, &results->scores);
    for (guint i = 0; i < missed->len; i++) {
        const struct missed_campaign *campaign = &g_array_index(missed, struct missed_campaign, i);
        json_object *entry = put_object(campaigns, NULL);

        put_count(entry, "campaign", campaign->campaign);
        put_count(entry, "mails", campaign->mails);
        put_count(entry, "missed", campaign->missed);
        put_number(entry, "time_to_catch",
                   campaign->was_caught && catch_times_are_observed(results->scope)
                       ? (double)campaign->time_to_catch / SECOND
                       : NAN);
    }
    if (results->roc != NULL)
        put_roc(object, results);
    else
        put_null(object, "roc");
}

static void put_rulings(json_object *object, const struct results *results)
{
    json_object *left_out = put_object(object, "left_out"), *outages = put_array(object, "outages");

    put_count(left_out, "outage", results->left_out[COUNTING_OUTAGE]);
    put_count(left_out, "dispute", results->left_out[COUNTING_DISPUTED]);
    if (results->scope->track == TRACK_PARTIAL)
        put_count(object, "unknown_origin", results->left_out[COUNTING_UNKNOWN_ORIGIN]);
    if (results->left_out[COUNTING_LEARNT] > 0)
        put_count(left_out, "learnt_until", results->left_out[COUNTING_LEARNT]);
    if (results->left_out[COUNTING_NOT_SAMPLED] > 0)
        put_count(left_out, "not_sampled", results->left_out[COUNTING_NOT_SAMPLED]);
    if (results->left_out[COUNTING_TOO_LATE] > 0)
        put_count(left_out, "too_late", results->left_out[COUNTING_TOO_LATE]);
    put_count(object, "corrected", results->corrected);
    put_count(object, "over_sender_limit", results->forgiven);
    for (guint i = 0; i < results->product->outages->len; i++) {
        const struct outage *outage = results->product->outages->pdata[i];
        json_object *entry = put_object(outages, NULL);

        put_time(entry, "from", outage->from);
        put_time(entry, "to", outage->to);
        put_text(entry, "reason", outage->accepted.reason);
    }
}

static void put_particulars(json_object *object, const struct results *results)
{
    static const struct product gone;
    const struct product *settings = results->product->settings;

    if (settings == NULL)
        settings = &gone;
    put_text(object, "title", settings->title);
    put_text(object, "vendor", settings->vendor);
    put_text(object, "description", settings->description);
    put_bool(object, "public", results->product->is_public);
    put_bool(object, "hosted", settings->hosted);
    put_texts(object, "changes", settings->changes);
    if (!results->scope->public_only)
        put_text(object, "contact", settings->contact);
}

static void put_mistakes(json_object *object, const struct results *results)
{
    json_object *misjudged = put_object(object, "misjudged");

    for (int side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GArray) mails = results_mistakes(results, side, MISTAKES_LISTED);
        json_object *entry = put_object(misjudged, side_words[side]);

        put_count(entry, "count", results_mistake_count(results, side));

        json_object *ids = put_array(entry, "ids");

        for (guint i = 0; i < mails->len; i++)
            put_count(ids, NULL, g_array_index(mails, mail_id, i));
    }
}

json_object *put_results(json_object *products, const struct results *results)
{
    json_object *object = put_object(products, NULL);

    put_text(object, "name", results->name);
    if (results->rank > 0)
        put_count(object, "rank", results->rank);
    else
        put_null(object, "rank");
    put_bool(object, "reliable", results->reliable);
    put_count(object, "trials", results->trials);
    put_count(object, "flagged", results->flagged);
    put_slice(object, &results->all);
    put_feeds_and_days(object, results);
    put_statistics(object, results);
    put_rulings(object, results);
    put_particulars(object, results);
    if (!results->scope->public_only)
        put_mistakes(object, results);
    return object;
}

void put_comparison(json_object *object, const struct comparison *comparison, const char *a,
                    const char *b)
{
    g_autofree char *text = comparison_describe(comparison, a, b);

    put_text(object, "a", a);
    put_text(object, "b", b);
    put_text(object, "text", text);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct contest *contest = &comparison->on[side];
        json_object *entry = put_object(object, side_words[side]);
        int winner = contest_winner(contest);

        put_count(entry, "mails", contest->mails);
        put_count(entry, "only_a_right", contest->only_a);
        put_count(entry, "only_b_right", contest->only_b);
        put_count(entry, "campaigns", contest->campaigns);
        put_number(entry, "p", contest->p);
        put_number(entry, "adjusted_p", contest->adjusted_p);
        put_text(entry, "better", winner > 0 ? a : winner < 0 ? b : NULL);
    }
}

void put_comparisons(json_object *parent, const struct ranking *ranking)
{
    json_object *list = put_array(parent, "comparisons");
    g_autofree char *finding = lead_describe(ranking);

    put_text(parent, "finding", finding);
    for (guint below = 1; below < ranking->ranked; below++) {
        for (guint above = 0; above < below; above++) {
            const struct comparison *pair = ranking_pair(ranking, above, below);

            if (pair)
                put_comparison(put_object(list, NULL), pair, pair->a->name, pair->b->name);
        }
    }
}
