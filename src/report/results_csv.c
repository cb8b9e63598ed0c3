/* results_csv.c - a report as CSV: a row for each product, and one for each of its feeds. */
#include "report/formats.h"

#include "page/csv.h"
#include "store/names.h"

#include <math.h>

/* What one track adds to a product's own row. In a feed's row those cells are empty. */
struct extras {
    void (*titles)(GString *out);
    void (*cells)(GString *out, const struct results *results, double spam_share);
    unsigned count;
};

static void put_title(GString *out, const char *stem, const char *ending)
{
    g_autofree char *title = g_strconcat(stem, ending, NULL);

    csv_text(out, title);
}

static void put_titles(GString *out, const char *const *titles, const char *ending)
{
    for (; *titles != NULL; titles++)
        put_title(out, *titles, ending);
}

static void put_header(GString *out, const struct extras *extras)
{
    static const char *const first[] = { "product", "feed", "run", "rules", "reliable", NULL };
    static const char *const scores[] = { "catch_rate", "fp_rate", "final_score" };

    g_string_append(out, CSV_BOM);
    put_titles(out, first, "");
    for (size_t i = 0; i < G_N_ELEMENTS(scores); i++) {
        put_title(out, scores[i], "");
        put_title(out, scores[i], "_low");
        put_title(out, scores[i], "_high");
    }
    for (int c = 0; c < CATEGORY_COUNT; c++) {
        put_title(out, category_words[c], "_total");
        put_title(out, category_words[c], "_blocked");
    }
    csv_text(out, "rank");
    extras->titles(out);
    csv_end_row(out);
}

static void put_estimate(GString *out, struct estimate estimate)
{
    csv_number(out, estimate.value);
    csv_number(out, estimate.low);
    csv_number(out, estimate.high);
}

static void put_slice(GString *out, const struct results *results, const char *feed,
                      const struct slice *slice)
{
    const scope_t *scope = results->scope;
    struct score_estimates scores = slice->scores;

    csv_text(out, results->name);
    csv_text(out, feed);
    csv_text(out, scope->run->name);
    csv_text(out, scope->method->name);
    csv_text(out, results->reliable ? "true" : "false");
    put_estimate(out, scores.catch_rate);
    put_estimate(out, scores.fp_rate);
    put_estimate(out, scores.final_score);
    for (int c = 0; c < CATEGORY_COUNT; c++) {
        csv_count(out, slice->categories[c].total);
        csv_count(out, slice->categories[c].blocked);
    }
}

static void put_empty(GString *out, unsigned cells)
{
    while (cells-- > 0)
        csv_text(out, NULL);
}

static void put_product(GString *out, const struct results *results, const struct extras *extras,
                        double spam_share)
{
    const scope_t *scope = results->scope;

    put_slice(out, results, NULL, &results->all);
    if (results->rank > 0)
        csv_count(out, results->rank);
    else
        put_empty(out, 1);
    extras->cells(out, results, spam_share);
    csv_end_row(out);
    for (unsigned feed = 1; feed <= scope->last_feed; feed++) {
        if (slice_mails(&results->feeds[feed]) == 0)
            continue;
        put_slice(out, results, name_of(scope->txn, NAME_FEED, (uint16_t)feed),
                  &results->feeds[feed]);
        put_empty(out, 1 + extras->count);
        csv_end_row(out);
    }
}

static void put_count_cells(GString *out, const uint64_t *counts, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        csv_count(out, counts[i]);
}

static void put_duration(GString *out, bool known, usec_t duration)
{
    if (known)
        csv_number(out, (double)duration / SECOND);
    else
        put_empty(out, 1);
}

static const char *const classifier_titles[] = { "spam_share", "precision", "recall",
                                                 "f1",         "auc",       NULL };

static void full_titles(GString *out)
{
    csv_text(out, "award");
    put_titles(out, full_outcome_words, "");
    put_titles(out, percentile_names, "_seconds");
    put_titles(out, percentile_names, "_colour");
    put_titles(out, classifier_titles, "");
}

static void full_cells(GString *out, const struct results *results, double spam_share)
{
    const struct full_result *result = (const struct full_result *)results;
    const struct delay *delay = &result->delay;
    struct retrieval figures = retrieval_of(results, spam_share);

    csv_text(out, result->award ? result->award->name : "none");
    put_count_cells(out, result->outcomes, FULL_OUTCOME_COUNT);
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        put_duration(out, delay->count > 0 && !results->scope->public_only, delay->at[p]);
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        csv_text(out, delay->count > 0 ? colour_names[delay->colour[p]] : NULL);
    csv_number(out, figures.spam_share);
    csv_number(out, figures.precision);
    csv_number(out, figures.recall);
    csv_number(out, figures.f1);
    csv_number(out, results->roc ? 100 - results->roc->area_above : NAN);
}

static void partial_titles(GString *out)
{
    static const char *const latencies[] = { "latency_p50", "latency_p95", NULL };

    csv_text(out, "group");
    put_titles(out, partial_outcome_words, "");
    put_titles(out, latencies, "_seconds");
    put_titles(out, category_words, "_vouched");
}

static void partial_cells(GString *out, const struct results *results,
                          G_GNUC_UNUSED double spam_share)
{
    const struct partial_result *result = (const struct partial_result *)results;

    csv_text(out, results->product->shape.group);
    put_count_cells(out, result->outcomes, PARTIAL_OUTCOME_COUNT);
    put_duration(out, result->latency.count > 0, result->latency.median);
    put_duration(out, result->latency.count > 0, result->latency.p95);
    if (result->allowlist)
        put_count_cells(out, result->vouched, CATEGORY_COUNT);
    else
        put_empty(out, CATEGORY_COUNT);
}

void report_csv(GString *out, const assessment_t *assessment, double spam_share)
{
    static const struct extras tracks[] = {
        [TRACK_FULL] = { full_titles, full_cells,
                         1 + FULL_OUTCOME_COUNT + 2 * PERCENTILE_COUNT +
                             G_N_ELEMENTS(classifier_titles) - 1 },
        [TRACK_PARTIAL] = { partial_titles, partial_cells,
                            1 + PARTIAL_OUTCOME_COUNT + 2 + CATEGORY_COUNT },
    };
    const struct extras *extras = &tracks[assessment->scope->track];

    put_header(out, extras);
    for (guint r = 0; r < assessment->rankings->len; r++) {
        const struct ranking *ranking = assessment->rankings->pdata[r];

        for (guint i = 0; i < ranking->products->len; i++)
            put_product(out, ranking->products->pdata[i], extras, spam_share);
    }
}
