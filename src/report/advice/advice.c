/* advice.c - what the pages of hits, tune and combine have in common. */
#include "report/advice/advice.h"

#include "base/wording.h"
#include "report/figure.h"
#include "report/sections.h"
#include "score/common_time.h"

#include <math.h>

page_t *advice_page_begin(GString *out, const struct report_options *options, const scope_t *scope,
                          const GPtrArray *warnings, const char *title, ...)
{
    page_t *page = report_page_begin(out, options);
    g_autoptr(GString) subtitle = g_string_new(NULL);
    va_list args;

    va_start(args, title);
    g_autofree char *text = g_strdup_vprintf(title, args);
    va_end(args);
    g_string_printf(subtitle, "Run %s, rules %s: %s", scope->run->name, scope->method->name,
                    figure_counted(scope->counts[STANDING_SCORED], scope_unit(scope)).str);
    if (scope->feed_name)
        g_string_append_printf(subtitle, " of the feed %s", scope->feed_name);
    if (scope->counts[STANDING_SCORED] > 0)
        g_string_append_printf(subtitle, " from %s to %s", figure_day(scope->earliest).str,
                               figure_day(scope->latest).str);
    page_title(page, text, subtitle->str);
    for (guint i = 0; i < warnings->len; i++)
        page_put(page, BLOCK_WARNING, "%s", (const char *)warnings->pdata[i]);
    return page;
}

void put_advice_scope(json_object *object, const scope_t *scope, const GPtrArray *warnings)
{
    put_text(object, "track", track_words[scope->track]);
    put_text(object, "run", scope->run->name);
    put_text(object, "rules", scope->method->name);

    json_object *list = put_array(object, "warnings");
    for (guint i = 0; i < warnings->len; i++)
        put_text(list, NULL, warnings->pdata[i]);
}

struct grid *scores_grid(const char *title, ...)
{
    struct grid *grid = grid_new(GRID_RECORDS);
    va_list args;

    va_start(args, title);
    g_autofree char *text = g_strdup_vprintf(title, args);
    va_end(args);
    grid_column(grid, COLUMN_TEXT, text);
    score_columns(grid);
    return grid;
}

void section_held_out(page_t *page, const scope_t *scope, const struct held_out *held,
                      const char *advised, const char *before)
{
    struct grid *grid = scores_grid("On the later %s", advice_matter(scope));

    grid_text(grid, advised);
    score_cells(grid, &held->advised, AS_SUPPORTED);
    grid_text(grid, before);
    score_cells(grid, &held->before, AS_SUPPORTED);
    page_grid(page, grid);
    page_put(page, BLOCK_NOTE,
             "Fitted on %s earlier %ss and judged on %s later ones, with no campaign on both "
             "sides. Under each figure is its 95 %% interval.",
             figure_count(held->fitted_on).str, scope_unit(scope),
             figure_count(held->judged_on).str);

    struct common_time time = common_time_of(scope);

    if (time.overlap == OVERLAP_PART)
        page_put(page, BLOCK_NOTE, "Both halves are from %s to %s, the time that has both kinds.",
                 figure_day(time.from).str, figure_day(time.to - DAY).str);
}

struct figure score_beside(const struct score_estimates *scores,
                           const struct score_estimates *other, bool differ_really)
{
    return figure_beside(scores->final_score, differ_really ? other->final_score.value : NAN);
}

char *cutoff_describe(const struct cutoff *cutoff, const char *product)
{
    double from = (double)cutoff->blocks_from / MILLI,
           passed = (double)(cutoff->passes_below - 1) / MILLI;

    if (!cutoff->is_known)
        return g_strdup_printf(cutoff->exceptions > 0
                                   ? "The verdicts of %s do not follow from one threshold."
                                   : "%s gives no score.",
                               product);
    if (cutoff->is_stated)
        return g_strdup_printf("%s is set to a threshold of %g.", product, from);
    if (cutoff->blocks_from == CUTOFF_FAR || cutoff->passes_below == -CUTOFF_FAR)
        return g_strdup_printf("As it is set, %s %s all mail that has a score.", product,
                               cutoff->blocks_from == CUTOFF_FAR ? "passes" : "blocks");
    return g_strdup_printf("As it is set, %s passes scores up to %g and blocks them from %g.",
                           product, passed, from);
}

static char *name_doubted(const struct held_out *held)
{
    GString *text = g_string_new("The advice waits, since it would hang on false positives whose "
                                 "labels no person has confirmed: mail");

    for (unsigned i = 0; i < held->doubted_count; i++)
        g_string_append_printf(text, " %u", held->doubted[i]);
    g_string_append(
        text,
        worded(". Read them with spamlab explain, and confirm or mend them with spamlab label.",
               ". Find each by its number, and confirm or mend its label."));
    return g_string_free(text, FALSE);
}

char *why_no_advice(const scope_t *scope, const struct held_out *held)
{
    g_autofree char *cause = held->withheld ? control_describe(held->withheld, scope) : NULL;

    if (cause)
        return g_strconcat("There is no advice from this test. ", cause, NULL);
    if (held->doubted_count > 0)
        return name_doubted(held);
    return g_strdup_printf("There is too little mail for advice: %s to fit on and %s to judge on, "
                           "where each half needs "
                           "%d spam and %d ham, and a campaign may be in only one.",
                           figure_counted(held->fitted_on, scope_unit(scope)).str,
                           figure_count(held->judged_on).str, ADVICE_LEAST_MAILS,
                           ADVICE_LEAST_MAILS);
}
