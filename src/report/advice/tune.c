/* tune.c - what was asked comes first, and then the figures on later mail: only they foretell. */

#include "page/csv.h"
#include "report/advice/advice.h"
#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"
#include "score/results/ranking.h"

#include <math.h>

static char *describe_choice(const tuning_t *tuning)
{
    const struct held_out *held = &tuning->advice.held;
    const char *changed = tuning->changes->len > 0 ? " and the changed rules" : "";
    struct figure threshold = figure_threshold(tuning->advice.threshold);
    struct figure advised = score_beside(&held->advised, &held->before, held->is_gain),
                  before = score_beside(&held->before, &held->advised, held->is_gain);

    if (isinf(tuning->advice.threshold))
        return g_strdup_printf("No threshold %s on the earlier mail.",
                               tuning->most_fp < 100
                                   ? "within that limit does better than blocking nothing"
                                   : "does better than blocking nothing");
    if (held->is_gain)
        return g_strdup_printf("Choose a threshold of %s%s. On later mail the final score rises "
                               "from %s to %s, which is a real gain.",
                               threshold.str, changed, before.str, advised.str);
    if (tuning_is_over_limit(tuning))
        return g_strdup_printf(
            "To keep false positives within %g %%, choose a threshold of %s%s. It is no real gain "
            "otherwise: on later mail the final score goes from %s to %s.",
            tuning->most_fp, threshold.str, changed, before.str, advised.str);
    if (tuning->changes->len > 0)
        return g_strdup("Keep the threshold: with the changed rules, no other is a real gain.");
    return g_strdup_printf(
        "Keep the present settings: there is no real gain. The best threshold on earlier mail is "
        "%s; with it%s, the final score on later mail goes from %s to %s.",
        threshold.str, changed, before.str, advised.str);
}

static char *describe(const tuning_t *tuning)
{
    const struct held_out *held = &tuning->advice.held;

    if (!held->is_known)
        return why_no_advice(tuning->results->scope, held);

    GString *text = g_string_new(NULL);
    g_autofree char *choice = describe_choice(tuning);
    g_autofree char *points = tuning->fit ? point_fit_describe(tuning->fit) : NULL;
    struct estimate fp_rate = held->advised.fp_rate;

    if (points && !tuning->fit->is_gain)
        g_string_printf(text, "%s %s", points, choice);
    else
        g_string_assign(text, points ? points : choice);
    if (fp_rate.value > tuning->most_fp)
        g_string_append_printf(
            text, " The limit of %g %% did not hold there: false positives were %s %%.",
            tuning->most_fp, figure_beside(fp_rate, tuning->most_fp).str);
    else if (fp_rate.high > tuning->most_fp)
        g_string_append_printf(
            text,
            " This mail cannot prove the limit of %g %%: false positives may be as high as %s %%.",
            tuning->most_fp, figure_at_most(fp_rate).str);
    return g_string_free(text, FALSE);
}

static void put_what_if(page_t *page, const tuning_t *tuning)
{
    const struct what_if *what_if = &tuning->what_if;
    g_autoptr(GString) change = g_string_new(NULL);
    struct grid *grid = scores_grid("On all the %s", advice_matter(tuning->results->scope));

    for (guint i = 0; i < tuning->changes->len; i++) {
        const struct rule_change *each = &g_array_index(tuning->changes, struct rule_change, i);

        g_string_append_printf(change, "%s scoring %g and ", each->rule->name, each->weight);
    }
    if (isnan(tuning->tried))
        g_string_append(change, "the threshold as it is");
    else
        g_string_append_printf(change, "a threshold of %s", figure_threshold(tuning->tried).str);
    page_put(page, BLOCK_SECTION, "What the change would do");
    page_put(
        page, BLOCK_TEXT,
        "With %s, %s would go and %s would come; %s more spam would be caught and %s more missed.",
        change->str, figure_counted(what_if->newly[false][SIDE_LEGITIMATE], "false positive").str,
        figure_count(what_if->newly[true][SIDE_LEGITIMATE]).str,
        figure_count(what_if->newly[true][SIDE_SPAM]).str,
        figure_count(what_if->newly[false][SIDE_SPAM]).str);
    if (what_if->open > 0)
        page_put(page, BLOCK_WARNING,
                 "That leaves open %s, at scores for which no verdict shows what %s would do. Name "
                 "its threshold to count them.",
                 figure_counted(what_if->open, "mail").str, tuning->results->name);
    grid_text(grid, "changed");
    score_cells(grid, &what_if->scores, AS_SUPPORTED);
    grid_text(grid, "as set");
    score_cells(grid, &what_if->before, AS_SUPPORTED);
    page_grid(page, grid);
    page_put(page, BLOCK_NOTE,
             "A change that you chose by looking at this mail will do less well on new mail.%s",
             tuning->changes->len > 0
                 ? " Rules that build on a changed one are taken to fire as before."
                 : "");
}

static const char *row_remark(const tuning_t *tuning, double threshold)
{
    return threshold == tuning->advice.threshold ? "best on earlier mail"
           : threshold == tuning->tried          ? "tried"
           : tuning->cutoff.is_stated && milli_of(threshold) == tuning->cutoff.blocks_from
               ? "as set"
               : "";
}

static void put_rows(page_t *page, const tuning_t *tuning)
{
    struct grid *grid = scores_grid("Threshold");

    number_columns(grid, "Spam missed", "Legitimate blocked", NULL);
    grid_column(grid, COLUMN_TEXT, "");
    for (guint i = 0; i < tuning->rows->len; i++) {
        const struct threshold_row *row = &g_array_index(tuning->rows, struct threshold_row, i);
        struct scores scores = tally_scores(&row->tally, tuning->results->scope->method);
        struct count spam = tally_spam(&row->tally), legitimate = tally_legitimate(&row->tally);
        struct estimate score =
            as_exact_as(scores.final_score, tuning->results->scores.final_score);

        grid_text(grid, figure_threshold(row->threshold).str);
        grid_text(grid, figure_percent_of(scores.catch_rate, spam.total).str);
        grid_text(grid, figure_percent_of(scores.fp_rate, legitimate.total).str);
        grid_text(grid, figure_points(score, AS_SUPPORTED).str);
        count_cell(grid, spam.total - spam.blocked);
        count_cell(grid, legitimate.blocked);
        grid_text(grid, row_remark(tuning, row->threshold));
    }
    page_section(page, BLOCK_SECTION,
                 tuning->changes->len > 0 ? "Thresholds, with the changed rules" : "Thresholds",
                 grid,
                 "On all the mail, so the best row is "
                 "a figure of hindsight. A mail without a score keeps its verdict.");
}

static void write_page(page_t *page, const tuning_t *tuning)
{
    g_autofree char *finding = describe(tuning),
                    *as_set = cutoff_describe(&tuning->cutoff, tuning->results->name);
    g_autofree char *advised =
        g_strdup_printf("threshold %s", figure_threshold(tuning->advice.threshold).str);

    if (tuning->what_if.is_asked) {
        put_what_if(page, tuning);
        if (!isnan(tuning->tried))
            section_filter_settings(page, tuning);
        page_put(page, BLOCK_SECTION, "The lab's own advice");
    }
    page_put(page, BLOCK_TEXT, "%s", finding);
    if (tuning->fit && tuning->fit->is_gain)
        section_point_fit(page, tuning->fit, tuning->results->scope);
    else if (tuning->advice.held.is_known)
        section_held_out(page, tuning->results->scope, &tuning->advice.held, advised, "as set");
    page_put(page, BLOCK_NOTE, "%s", as_set);
    put_rows(page, tuning);
    if (isnan(tuning->tried))
        section_filter_settings(page, tuning);
}

static void put_change(json_object *object, const tuning_t *tuning)
{
    const struct what_if *what_if = &tuning->what_if;
    json_object *points = put_object(object, "points");

    for (guint i = 0; i < tuning->changes->len; i++) {
        const struct rule_change *change = &g_array_index(tuning->changes, struct rule_change, i);

        put_number(points, change->rule->name, change->weight);
    }
    put_number(object, "threshold", tuning->tried);
    put_estimates(object, &what_if->scores);
    put_estimates(put_object(object, "before"), &what_if->before);
    put_counts(object, "newly_blocked", side_words, what_if->newly[true]);
    put_counts(object, "newly_passed", side_words, what_if->newly[false]);
    put_count(object, "left_open", what_if->open);
}

static void write_json(GString *out, const tuning_t *tuning, const GPtrArray *warnings)
{
    g_autoptr(GArray) settings = tuning_settings(tuning);
    g_autofree char *finding = describe(tuning);
    json_object *root = json_object_new_object();

    put_text(root, "name", tuning->results->name);
    put_advice_scope(root, tuning->results->scope, warnings);
    put_text(root, "finding", finding);
    put_number(root, "threshold", tuning->advice.threshold);
    put_held_out(root, &tuning->advice.held);
    if (tuning->what_if.is_asked)
        put_change(put_object(root, "change"), tuning);
    else
        put_null(root, "change");
    if (tuning->fit)
        put_point_fit(put_object(root, "fit"), tuning->fit);

    json_object *rows = put_array(root, "thresholds");
    for (guint i = 0; i < tuning->rows->len; i++) {
        const struct threshold_row *row = &g_array_index(tuning->rows, struct threshold_row, i);
        struct scores scores = tally_scores(&row->tally, tuning->results->scope->method);
        json_object *entry = put_object(rows, NULL);

        put_number(entry, "threshold", row->threshold);
        put_number(entry, "catch_rate", scores.catch_rate);
        put_number(entry, "fp_rate", scores.fp_rate);
        put_number(entry, "final_score", scores.final_score);
        put_count(entry, "caught", tally_spam(&row->tally).blocked);
        put_count(entry, "false_positives", tally_legitimate(&row->tally).blocked);
    }

    json_object *lines = put_array(root, "settings");
    for (guint i = 0; i < settings->len; i++)
        put_text(lines, NULL, g_array_index(settings, struct setting, i).line);
    json_finish(out, root);
}

static void write_csv(GString *out, const tuning_t *tuning)
{
    static const char *const titles[] = { "threshold", "catch_rate",      "fp_rate", "final_score",
                                          "caught",    "false_positives", "remark",  NULL };

    g_string_append(out, CSV_BOM);
    csv_header(out, titles);
    for (guint i = 0; i < tuning->rows->len; i++) {
        const struct threshold_row *row = &g_array_index(tuning->rows, struct threshold_row, i);
        struct scores scores = tally_scores(&row->tally, tuning->results->scope->method);

        csv_number(out, g_ascii_strtod(figure_threshold(row->threshold).str, NULL));
        csv_number(out, scores.catch_rate);
        csv_number(out, scores.fp_rate);
        csv_number(out, scores.final_score);
        csv_count(out, tally_spam(&row->tally).blocked);
        csv_count(out, tally_legitimate(&row->tally).blocked);
        csv_text(out, row_remark(tuning, row->threshold));
        csv_end_row(out);
    }
}

void tune_write(GString *out, const tuning_t *tuning, const GPtrArray *warnings,
                const struct report_options *options)
{
    if (advice_is_page(options)) {
        page_t *page =
            advice_page_begin(out, options, tuning->results->scope, warnings, "%s for %s",
                              tuning->fit ? "Points" : "A threshold", tuning->results->name);

        write_page(page, tuning);
        page_end(page);
    } else if (options->format == REPORT_JSON) {
        write_json(out, tuning, warnings);
    } else {
        write_csv(out, tuning);
    }
}
