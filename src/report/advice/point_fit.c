/* point_fit.c - what tune --fit found, and why each change is made. */
#include "report/advice/advice.h"

#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"

#include <math.h>

static const struct rule_change *change_at(const point_fit_t *fit, guint place)
{
    return &g_array_index(fit->changes, struct rule_change, place);
}

char *point_fit_describe(const point_fit_t *fit)
{
    const struct score_estimates *advised = &fit->held.advised;
    struct figure changes = figure_counted(fit->changes->len, "change"),
                  fitted = score_beside(advised, &fit->held.before, fit->is_gain),
                  plain = score_beside(&fit->held.before, advised, fit->is_gain),
                  as_set = score_beside(&fit->fitted.held.before, advised, fit->is_gain);

    if (fit->changes->len == 0)
        return g_strdup("Keep the points: no change of them helps steadily on the earlier mail.");
    if (!fit->is_gain)
        return g_strdup_printf("Keep the points: the %s found on earlier mail gave no real gain. "
                               "On later mail the final score is %s as fitted, %s with the best "
                               "threshold alone, and %s as set.",
                               changes.str, fitted.str, plain.str, as_set.str);
    return g_strdup_printf("Make %s of points, and choose a threshold of %s. On later mail the "
                           "final score rises from %s as set, and %s with the best threshold "
                           "alone, to %s, which is a real gain.",
                           changes.str, figure_threshold(fit->fitted.threshold).str, as_set.str,
                           plain.str, fitted.str);
}

static void turned_cell(struct grid *grid, uint64_t spam, uint64_t legitimate,
                        const mail_id samples[FIT_SAMPLES])
{
    grid_printf(grid, "%s spam, %s legitimate", figure_count(spam).str,
                figure_count(legitimate).str);
    if (samples[0] != 0) {
        grid_detail(grid, "such as mail %u", samples[0]);
        grid_link(grid, "id", "%u", samples[0]);
    }
}

static void put_reasons(page_t *page, const point_fit_t *fit)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Rule");
    number_columns(grid, "From", "To", "Spam", "Legitimate", "Wins", "Loses", NULL);
    for (guint i = 0; i < fit->changes->len; i++) {
        const struct rule *rule = change_at(fit, i)->rule;
        const struct reason *reason = &fit->reasons[i];

        grid_text(grid, rule->name);
        grid_printf(grid, "%g", rule->weight);
        grid_printf(grid, "%g", change_at(fit, i)->weight);
        count_cell(grid, rule->hits[SIDE_SPAM]);
        count_cell(grid, rule->hits[SIDE_LEGITIMATE]);
        turned_cell(grid, reason->newly[true][SIDE_SPAM], reason->newly[false][SIDE_LEGITIMATE],
                    reason->won);
        turned_cell(grid, reason->newly[false][SIDE_SPAM], reason->newly[true][SIDE_LEGITIMATE],
                    reason->lost);
    }
    page_section(
        page, BLOCK_SECTION, "The changes", grid,
        "On all the mail. A change wins a mail that would be misjudged with only the other "
        "changes, and loses one that would be judged rightly. Rules that build on a "
        "changed one are taken to fire as before.");
}

void section_point_fit(page_t *page, const point_fit_t *fit, const scope_t *scope)
{
    g_autofree char *plain =
        g_strdup_printf("threshold %s alone", figure_threshold(fit->plain.threshold).str);

    section_held_out(page, scope, &fit->held, "fitted", plain);
    put_reasons(page, fit);
}

static void put_samples(json_object *object, const char *key, const mail_id samples[FIT_SAMPLES])
{
    json_object *mails = put_array(object, key);

    for (int i = 0; i < FIT_SAMPLES && samples[i] != 0; i++)
        put_count(mails, NULL, samples[i]);
}

void put_point_fit(json_object *object, const point_fit_t *fit)
{
    struct held_out held = fit->held;
    json_object *changes = put_array(object, "changes");

    held.is_gain = fit->is_gain;
    put_number(object, "threshold", fit->fitted.threshold);
    put_number(object, "plain_threshold", fit->plain.threshold);
    put_held_out(object, &held);
    for (guint i = 0; i < fit->changes->len; i++) {
        json_object *change = put_object(changes, NULL);

        put_text(change, "rule", change_at(fit, i)->rule->name);
        put_number(change, "from", change_at(fit, i)->rule->weight);
        put_number(change, "to", change_at(fit, i)->weight);
        put_counts(change, "newly_blocked", side_words, fit->reasons[i].newly[true]);
        put_counts(change, "newly_passed", side_words, fit->reasons[i].newly[false]);
        put_samples(change, "won", fit->reasons[i].won);
        put_samples(change, "lost", fit->reasons[i].lost);
    }
}
