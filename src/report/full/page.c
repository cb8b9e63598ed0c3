/* page.c - the full track's report as text or HTML. */
#include "report/formats.h"

#include <math.h>

#include "report/advice/advice.h"
#include "report/chart/chart.h"
#include "report/figure.h"
#include "report/sections.h"

void award_cell(struct grid *grid, const struct full_result *result)
{
    grid_text(grid, result->award ? result->award->title : "none");
    grid_tone(grid, result->award ? TONE_AWARD : TONE_FAINT);
}

void full_rankings(page_t *page, const assessment_t *assessment)
{
    const struct ranking *ranking = assessment->rankings->pdata[0];
    const GPtrArray *products = ranking->products;
    struct grid *grid = ranking_grid();

    grid_column(grid, COLUMN_NUMBER, "Award");
    for (guint i = 0; i < products->len; i++) {
        ranking_cells(grid, products->pdata[i]);
        award_cell(grid, products->pdata[i]);
    }
    page_put(page, BLOCK_SECTION, "Ranking");
    page_grid(page, grid);
    section_ranking_note(page, ranking->scope->method);
    put_conditions(page, ranking);
}

static void put_missed_awards(page_t *page, const GPtrArray *products, const method_t *method)
{
    struct grid *grid = products_grid();

    for (size_t a = 0; a < method->award_count; a++)
        grid_column(grid, COLUMN_TEXT, method->awards[a].title);
    for (guint i = 0; i < products->len && method->award_count > 0; i++) {
        const struct full_result *result = products->pdata[i];

        if (result->award == &method->awards[method->award_count - 1])
            continue;
        grid_text(grid, result->results.name);
        for (size_t a = 0; a < method->award_count; a++) {
            g_auto(GStrv) lacks = full_result_lacks(result, &method->awards[a]);
            g_autofree char *text = g_strjoinv("; ", lacks);

            grid_text(grid, lacks[0] != NULL ? text : "earned");
            grid_tone(grid, lacks[0] != NULL ? TONE_PLAIN : TONE_GREEN);
        }
    }
    page_section(page, BLOCK_SECTION, "What a missed award lacked", grid, NULL);
}

/* The bins that any product fills, with room for the scale on either side. */
static void find_bins(const GPtrArray *products, int *first, int *last)
{
    *first = DELAY_BINS - 1;
    *last = 0;
    for (guint i = 0; i < products->len; i++) {
        const struct full_result *result = products->pdata[i];

        for (int bin = 0; bin < DELAY_BINS; bin++) {
            if (result->delay.bins[bin] > 0) {
                *first = MIN(*first, MAX(bin - 3, 0));
                *last = MAX(*last, MIN(bin + 3, DELAY_BINS - 1));
            }
        }
    }
}

static void delay_row(struct grid *grid, const struct full_result *result, int first, int last)
{
    const struct delay *delay = &result->delay;

    grid_text(grid, result->results.name);
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        grid_text(grid, delay->count > 0 ? figure_duration(delay->at[p]).str : "n/a");
        grid_tone(grid, delay->count > 0 ? TONE_GREEN + delay->colour[p] : TONE_FAINT);
        grid_detail(grid, "%s", delay->count > 0 ? colour_names[delay->colour[p]] : "");
    }
    count_cell(grid, delay->count);
    if (isnan(result->pace))
        grid_text(grid, "n/a");
    else
        grid_printf(grid, result->pace < 10 ? "%.2g/s" : "%.0f/s", result->pace);
    grid_graphic(grid, delay->count > 0 ? strip_delay(delay, first, last) : NULL);
}

/* The method publishes the colours, and no times. */
static void colour_row(struct grid *grid, const struct full_result *result)
{
    const struct delay *delay = &result->delay;

    grid_text(grid, result->results.name);
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        grid_text(grid, delay->count > 0 ? colour_names[delay->colour[p]] : "n/a");
        grid_tone(grid, delay->count > 0 ? TONE_GREEN + delay->colour[p] : TONE_FAINT);
    }
}

static void put_delay(page_t *page, const GPtrArray *products, const scope_t *scope)
{
    const usec_t *limits = scope->method->delay_limits;
    struct grid *grid = products_grid();
    int first, last;

    for (int p = 0; p < PERCENTILE_COUNT; p++)
        grid_column(grid, COLUMN_NUMBER, percentile_names[p]);
    if (!scope->public_only) {
        number_columns(grid, "Mails", "Pace", NULL);
        grid_column(grid, COLUMN_GRAPHIC, "Distribution");
    }
    find_bins(products, &first, &last);
    for (guint i = 0; i < products->len; i++)
        if (scope->public_only)
            colour_row(grid, products->pdata[i]);
        else
            delay_row(grid, products->pdata[i], first, last);
    page_put(page, BLOCK_SECTION, "Delay");
    page_grid(page, grid);
    page_put(page, BLOCK_NOTE,
             "Of the ham that came back. Green is up to %s, yellow up to %s and orange up to %s.%s",
             figure_duration(limits[COLOUR_GREEN]).str, figure_duration(limits[COLOUR_YELLOW]).str,
             figure_duration(limits[COLOUR_ORANGE]).str,
             scope->public_only ? ""
                                : " Pace is the mails that the lab sent a second: a fast replay "
                                  "can swamp a product that would keep up with live mail.");
}

void section_awards_explained(page_t *page, const struct ranking *ranking)
{
    put_missed_awards(page, ranking->products, ranking->scope->method);
    put_delay(page, ranking->products, ranking->scope);
}

static void rejection_rows(struct grid *grid, const struct full_result *result)
{
    for (int step = 0; step < REJECTION_STEPS; step++) {
        for (int cause = 0; cause < REJECTION_CAUSE_COUNT; cause++) {
            bool flagged = full_is_flagged(FULL_REJECTED, cause);

            if (result->rejections[step][cause] == 0)
                continue;
            grid_text(grid, result->results.name);
            grid_text(grid, smtp_step_words[step]);
            grid_printf(grid, "%s%s", rejection_cause_words[cause], flagged ? " (flagged)" : "");
            grid_tone(grid, flagged ? TONE_RED : TONE_PLAIN);
            count_cell(grid, result->rejections[step][cause]);
            link_trials(grid, &result->results, NULL);
            grid_link(grid, "step", "%s", smtp_step_words[step]);
            grid_link(grid, "cause", "%s", rejection_cause_words[cause]);
        }
    }
}

static void put_rejections(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Step");
    grid_column(grid, COLUMN_TEXT, "Cause");
    grid_column(grid, COLUMN_NUMBER, "Mails");
    for (guint i = 0; i < products->len; i++)
        rejection_rows(grid, products->pdata[i]);
    page_section(page, BLOCK_SUBSECTION, "Rejections", grid, NULL);
}

static void put_odd_returns(page_t *page, const GPtrArray *products)
{
    for (guint i = 0; i < products->len; i++) {
        const struct full_result *result = products->pdata[i];
        g_autoptr(GString) odd = g_string_new(NULL);

        causes_add(odd, result->side_door, "by a side door");
        causes_add(odd, result->duplicates, "more than once");
        if (odd->len > 0)
            page_put(page, BLOCK_NOTE, "%s returned %s.", result->results.name, odd->str);
    }
}

void full_details(page_t *page, const struct ranking *ranking)
{
    const GPtrArray *products = ranking->products;
    const method_t *method = ranking->scope->method;

    section_plot(page, BLOCK_SECTION, ranking, award_by_final_score(method));
    put_missed_awards(page, products, method);
    section_differences(page, BLOCK_SECTION, ranking);
    put_learning(page, products);
    section_categories_blocked(page, BLOCK_SECTION, products);
    section_feeds(page, BLOCK_SECTION, products);
    put_delay(page, products, ranking->scope);
    section_outcomes(page, BLOCK_SECTION, products);
    put_odd_returns(page, products);
    put_rejections(page, products);
    section_trend(page, BLOCK_SECTION, products);
    section_campaigns(page, BLOCK_SECTION, products);
    section_thresholds(page, BLOCK_SECTION, products);
    section_blamed_rules(page, BLOCK_SECTION, products);
    section_mistakes(page, BLOCK_SECTION, products);
}
