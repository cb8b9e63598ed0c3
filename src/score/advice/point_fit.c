/* point_fit.c - puts what the search finds to the later mail, and gives each change its reason. */
#include "score/advice/point_fit.h"

#include <math.h>

/* changes may be NULL. The caller frees the array. */
static double *points_with(const rule_table_t *table, const GArray *changes)
{
    double *points = cutoff_points(&table->cutoff, table->results);

    rule_table_change(table, changes, points);
    return points;
}

static uint64_t *blocks_with(const rule_table_t *table, const GArray *changes, double threshold)
{
    g_autofree double *points = points_with(table, changes);

    return threshold_blocks(table->results, points, threshold);
}

static void add_sample(mail_id samples[FIT_SAMPLES], mail_id mail)
{
    int place = 0;

    while (place < FIT_SAMPLES && samples[place] != 0)
        place++;
    if (place < FIT_SAMPLES)
        samples[place] = mail;
}

static struct reason reason_for(const point_fit_t *fit, guint change, const rule_table_t *table,
                                const uint64_t *blocks)
{
    const scope_t *scope = table->results->scope;
    g_autoptr(GArray) others = g_array_remove_index(g_array_copy(fit->changes), change);
    g_autofree uint64_t *without = blocks_with(table, others, fit->fitted.threshold);
    struct reason reason = { 0 };

    for (mail_id mail = 0; mail_set_next(scope, table->results->judged, &mail);) {
        enum side side = side_of(&scope->mails[mail]);
        bool blocked = mail_set_has(blocks, mail);

        if (blocked != mail_set_has(without, mail)) {
            reason.newly[blocked][side]++;
            add_sample(blocked == (side == SIDE_SPAM) ? reason.won : reason.lost, mail);
        }
    }
    return reason;
}

static void judge(point_fit_t *fit, const rule_table_t *table, const uint64_t *later,
                  double most_fp)
{
    const struct results *results = table->results;
    g_autofree double *points = points_with(table, fit->changes);

    fit->fitted = threshold_advise(results, points, most_fp);
    if (!fit->fitted.held.is_known) {
        g_array_set_size(fit->changes, 0);
        return;
    }

    g_autofree uint64_t *plain = blocks_with(table, NULL, fit->plain.threshold);
    g_autofree uint64_t *fitted = threshold_blocks(results, points, fit->fitted.threshold);

    held_out_judge(&fit->held, results->causes, later, fitted, plain);
    /* Settings that break the user's limit are no rival. */
    fit->is_gain = fit->held.is_gain && isfinite(fit->fitted.threshold) &&
                   (fit->fitted.held.is_gain || results->scores.fp_rate.value > most_fp);
    fit->reasons = g_new(struct reason, fit->changes->len);
    for (guint i = 0; i < fit->changes->len; i++)
        fit->reasons[i] = reason_for(fit, i, table, fitted);
}

point_fit_t *point_fit_new(const rule_table_t *table, unsigned most_changes, double most_fp)
{
    const struct results *results = table->results;
    point_fit_t *fit = g_new0(point_fit_t, 1);
    g_autofree double *points = points_with(table, NULL);
    g_autofree uint64_t *earlier = NULL, *later = NULL;

    fit->fitted = fit->plain = threshold_advise(results, points, most_fp);

    /* Where no threshold beats blocking nothing, the search begins at the filter's own. */
    double start = isfinite(fit->plain.threshold) ? fit->plain.threshold
                                                  : (double)table->cutoff.blocks_from / MILLI;

    held_out_split(&fit->held, results->causes, results->judged, &earlier, &later);
    fit->changes =
        point_search(table, earlier, points, start, fit->plain.held.is_known ? most_changes : 0);
    if (fit->changes->len > 0)
        judge(fit, table, later, most_fp);
    fit->held.is_known = fit->changes->len > 0;
    return fit;
}

void point_fit_free(point_fit_t *fit)
{
    g_array_unref(fit->changes);
    g_free(fit->reasons);
    g_free(fit);
}
