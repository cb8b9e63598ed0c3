/* tuning.c - what a product would do with another threshold, or other points for some rules. */
#include "score/advice/tuning.h"

#include "base/text.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    ROUND_ROWS = 12
};

/* NAN if no mail of that side has a score. */
static double median_score(const struct results *results, const double *points, enum side side)
{
    const scope_t *scope = results->scope;
    g_autofree double *scores = g_new(double, (size_t)scope->last + 1);
    size_t count = 0;

    for (mail_id mail = 0; mail_set_next(scope, results->judged, &mail);)
        if (side_of(&scope->mails[mail]) == side && !isnan(points[mail]))
            scores[count++] = points[mail];
    return count > 0 ? gsl_stats_select(scores, 1, count, count / 2) : NAN;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    double power = exp10(floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* The choice lies between the usual scores of ham and of spam, and near the threshold of today. */
static void add_round_thresholds(GArray *thresholds, const tuning_t *tuning, const double *points)
{
    double ham = median_score(tuning->results, points, SIDE_LEGITIMATE),
           spam = median_score(tuning->results, points, SIDE_SPAM);
    double low = fmin(ham, spam), high = fmax(ham, spam);

    if (tuning->cutoff.is_known && tuning->cutoff.blocks_from != CUTOFF_FAR) {
        double own = (double)tuning->cutoff.blocks_from / MILLI;

        high = CLAMP(high, own + fabs(own - low) / 2, own + 2 * fabs(own - low));
    }
    if (!isfinite(high - low))
        return;

    double step = high > low ? round_step((high - low) / ROUND_ROWS) : 1;
    for (int i = 0; i <= ROUND_ROWS; i++) {
        double threshold = number_rounded((ceil(low / step) + i) * step, DBL_DIG) + 0.0;

        if (threshold <= high || i == 0)
            g_array_append_val(thresholds, threshold);
    }
}

static struct tally tally_at(const struct results *results, const double *points, double threshold)
{
    g_autofree uint64_t *blocks = threshold_blocks(results, points, threshold);

    return verdicts_tally(results->scope, results->judged, blocks);
}

static void fill_rows(tuning_t *tuning, const double *points)
{
    g_autoptr(GArray) thresholds = g_array_new(FALSE, FALSE, sizeof(double));
    const double special[] = { tuning->advice.threshold, tuning->tried,
                               tuning->cutoff.is_stated ? (double)tuning->cutoff.blocks_from / MILLI
                                                        : NAN };

    add_round_thresholds(thresholds, tuning, points);
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (isfinite(special[i]))
            g_array_append_val(thresholds, special[i]);
    gsl_sort((double *)(void *)thresholds->data, 1, thresholds->len);
    for (guint i = 0; i < thresholds->len; i++) {
        struct threshold_row row = { .threshold = g_array_index(thresholds, double, i) };

        if (i == 0 || row.threshold > g_array_index(thresholds, double, i - 1)) {
            row.tally = tally_at(tuning->results, points, row.threshold);
            g_array_append_val(tuning->rows, row);
        }
    }
}

static uint64_t *blocks_as_set(const tuning_t *tuning, const double *points)
{
    const struct results *results = tuning->results;
    uint64_t *blocks = mail_set_new(results->scope);

    for (mail_id mail = results->scope->first; mail <= results->scope->last; mail++) {
        bool blocked = mail_set_has(results->blocked, mail);

        mail_set_put(blocks, mail,
                     isnan(points[mail])
                         ? blocked
                         : cutoff_blocks(&tuning->cutoff, milli_of(points[mail]), blocked));
    }
    return blocks;
}

static void try_out(tuning_t *tuning, const double *points)
{
    const struct results *results = tuning->results;
    g_autofree uint64_t *blocks = isnan(tuning->tried)
                                      ? blocks_as_set(tuning, points)
                                      : threshold_blocks(results, points, tuning->tried);
    struct what_if *what_if = &tuning->what_if;
    struct tally tally;

    what_if->is_asked = true;
    what_if->before = verdicts_estimate(results->causes, results->judged, results->blocked, &tally);
    what_if->scores = verdicts_estimate(results->causes, results->judged, blocks, &tally);
    for (mail_id mail = 0; mail_set_next(results->scope, results->judged, &mail);) {
        if (mail_set_has(blocks, mail) != mail_set_has(results->blocked, mail))
            what_if->newly[mail_set_has(blocks, mail)][side_of(&results->scope->mails[mail])]++;
        if (isnan(tuning->tried) && !isnan(points[mail]))
            what_if->open += cutoff_blocks(&tuning->cutoff, milli_of(points[mail]), true) !=
                             cutoff_blocks(&tuning->cutoff, milli_of(points[mail]), false);
    }
}

void tuning_work_out(tuning_t *tuning)
{
    tuning->dialect = dialect_of(tuning->results);
    tuning->cutoff = cutoff_find(tuning->results);
    tuning->rows = g_array_new(FALSE, FALSE, sizeof(struct threshold_row));

    g_autofree double *points = cutoff_points(&tuning->cutoff, tuning->results);
    if (tuning->table)
        rule_table_change(tuning->table, tuning->changes, points);
    tuning->advice = threshold_advise(tuning->results, points, tuning->most_fp);
    if (!isnan(tuning->tried) ||
        (tuning->changes->len > 0 && !tuning->fit && tuning->cutoff.is_known))
        try_out(tuning, points);
    fill_rows(tuning, points);
}

bool tuning_is_over_limit(const tuning_t *tuning)
{
    return tuning->results->scores.fp_rate.value > tuning->most_fp;
}

bool tuning_has_advice(const tuning_t *tuning)
{
    const struct held_out *held = &tuning->advice.held;

    return held->is_known && (held->is_gain || tuning_is_over_limit(tuning));
}

void tuning_clear(tuning_t *tuning)
{
    g_clear_pointer(&tuning->rows, g_array_unref);
}
