/* report.c - one track's report, in any format. */
#include "report/report.h"

#include "report/formats.h"
#include "report/sections.h"

const char *const report_format_words[] = { "text", "json", "csv", "html", "markdown", NULL };

/* A longer ranking would push the warnings out of sight, and so comes after them. */
#define LONGEST_RANKING_ON_TOP 8

static const struct track_report {
    const char *title;
    void (*warnings)(GPtrArray *, const assessment_t *);
    void (*rankings)(page_t *, const assessment_t *);
    void (*details)(page_t *, const struct ranking *);
    void (*json)(json_object *, const assessment_t *, const struct report_options *);
} tracks[] = {
    [TRACK_FULL] = { "Full solutions", full_warnings, full_rankings, full_details, full_json },
    [TRACK_PARTIAL] = { "Partial solutions", partial_warnings, partial_rankings, partial_details,
                        partial_json },
};

static void write_page(GString *out, const struct track_report *track,
                       const assessment_t *assessment, const GPtrArray *warnings,
                       const struct report_options *options)
{
    const scope_t *scope = assessment->scope;
    const GPtrArray *rankings = assessment->rankings;
    guint products = assessment->products->len;
    bool has_details = !options->summary && products > 0 && scope->counts[STANDING_SCORED] > 0;
    page_t *page = section_opening(out, scope, options, track->title, provenance_note(scope));

    for (guint i = 0; i < rankings->len; i++)
        section_finding(page, rankings->pdata[i], rankings->len > 1, true);
    if (products > 0 && products <= LONGEST_RANKING_ON_TOP)
        track->rankings(page, assessment);
    section_warnings(page, scope, warnings);
    if (products > LONGEST_RANKING_ON_TOP)
        track->rankings(page, assessment);
    for (guint i = 0; has_details && i < rankings->len; i++) {
        const struct ranking *ranking = rankings->pdata[i];

        if (scope->track == TRACK_FULL)
            put_classifiers(page, ranking->products, options->spam_share);
        track->details(page, ranking);
    }
    section_method(page, scope, options);
    page_end(page);
}

/* Once, so that no format can forget it. */
static void drop_private_reasons(const GPtrArray *products)
{
    for (guint p = 0; p < products->len; p++) {
        const struct scope_product *product = products->pdata[p];

        for (guint i = 0; i < product->outages->len; i++) {
            struct outage *outage = product->outages->pdata[i];

            outage->accepted.reason = outage->public_reason;
        }
    }
}

bool report_write(GString *out, const scope_t *scope, const struct report_options *options,
                  GError **error)
{
    const struct track_report *track = &tracks[scope->track];
    bool has_items = !options->summary && !options->one_screen && !options->no_items;
    enum depth depth = options->format == REPORT_CSV ? DEPTH_RANKS
                       : has_items                   ? DEPTH_ITEMS
                                                     : DEPTH_PAIRS;
    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, depth);
    g_autoptr(GPtrArray) warnings = warnings_new(scope, options);

    if (scope_is_for_outsiders(scope))
        drop_private_reasons(scope->products);
    warn_of_controls(warnings, assessment->fairness);
    for (guint i = 0; i < assessment->rankings->len && !scope->by_name; i++)
        warn_of_order(warnings, assessment->rankings->pdata[i]);
    track->warnings(warnings, assessment);
    warn_of_amendments(warnings, scope);
    if (options->format == REPORT_JSON) {
        json_object *root = scope_json(scope, options, warnings);

        put_fairness(root, assessment->fairness);
        track->json(root, assessment, options);
        json_finish(out, root);
    } else if (options->format == REPORT_CSV) {
        report_csv(out, assessment, options->spam_share);
    } else if (options->one_screen) {
        screen_write(out, assessment, warnings, options, track->title);
    } else {
        write_page(out, track, assessment, warnings, options);
    }
    return txn_check(scope->txn, error);
}
