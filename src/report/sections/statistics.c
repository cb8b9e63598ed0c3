/* statistics.c - how far the scores can be trusted, and what others were within reach. */
#include "report/sections.h"

#include <math.h>

#include "base/wording.h"
#include "report/chart/chart.h"
#include "report/figure.h"
#include "score/advice/threshold.h"

/* With more products than this, only neighbours in the ranking get a row of their own. */
#define ALL_PAIRS_UP_TO 4

static void contest_cell(struct grid *grid, const struct contest *contest)
{
    grid_printf(grid, "%s : %s", figure_count(contest->only_a).str,
                figure_count(contest->only_b).str);
    grid_detail(grid, "p %s", figure_p(contest->adjusted_p).str);
    if (contest_winner(contest) != 0)
        grid_tone(grid, TONE_STRONG);
}

static struct grid *pairs_grid(const struct ranking *ranking)
{
    const GPtrArray *products = ranking->products;
    struct grid *grid = grid_new(GRID_RECORDS);
    guint reach = products->len <= ALL_PAIRS_UP_TO ? products->len : 1;

    grid_column(grid, COLUMN_TEXT, "Pair");
    grid_column(grid, COLUMN_TEXT, "Finding");
    number_columns(grid, "Spam", "Legitimate", NULL);
    for (guint i = 0; i < products->len; i++) {
        for (guint j = i + 1; j < products->len && j <= i + reach; j++) {
            const struct comparison *pair = ranking_pair(ranking, i, j);

            if (pair == NULL)
                continue;

            g_autofree char *text = comparison_describe(pair, pair->a->name, pair->b->name);

            grid_printf(grid, "%s : %s", pair->a->name, pair->b->name);
            grid_view(grid, "/compare");
            grid_link(grid, "a", "%s", pair->a->name);
            grid_link(grid, "b", "%s", pair->b->name);
            grid_text(grid, text);
            contest_cell(grid, &pair->on[SIDE_SPAM]);
            contest_cell(grid, &pair->on[SIDE_LEGITIMATE]);
        }
    }
    return grid;
}

static void put_ties(page_t *page, const struct ranking *ranking)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Cannot be told apart from");
    for (guint i = 0; i < ranking->products->len; i++) {
        const struct results *results = ranking->products->pdata[i];
        g_autoptr(GString) names = g_string_new(NULL);
        guint ties = 0;

        for (guint other = 0; other < ranking->ranked; other++) {
            const struct comparison *pair = ranking_pair(ranking, i, other);

            if (pair && comparison_is_tie(pair) && ++ties <= MOST_SIDE_BY_SIDE)
                g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                       (pair->a == results ? pair->b : pair->a)->name);
        }
        if (ties > MOST_SIDE_BY_SIDE)
            g_string_append_printf(names, " and %s more",
                                   figure_count(ties - MOST_SIDE_BY_SIDE).str);
        if (names->len > 0) {
            grid_text(grid, results->name);
            grid_text(grid, names->str);
        }
    }
    page_grid(page, grid);
}

void section_differences(page_t *page, enum block heading, const struct ranking *ranking)
{
    page_section(page, heading, "Are the differences real?", pairs_grid(ranking),
                 "The counts are the mails that only the first, and only the second, got right. p "
                 "is from an exact sign-flip test over causes, with Holm's correction for all "
                 "pairs; a difference is taken as real below 0.05.");
    if (ranking->products->len > ALL_PAIRS_UP_TO)
        put_ties(page, ranking);
    if (ranking->products->len > 0 && !ranking->scope->of_items)
        section_causes(page, heading, ranking->products);
}

static void threshold_row(struct grid *grid, const struct results *results)
{
    struct threshold_advice advice = threshold_advise(results, NULL, 100);
    const struct held_out *held = &advice.held;
    const struct score_estimates none = { estimate_undefined(), estimate_undefined(),
                                          estimate_undefined() };

    grid_text(grid, results->name);
    grid_view(grid, "/tune");
    grid_link(grid, "product", "%s", results->name);
    grid_detail(grid, "%s", figure_counted(results->roc->scored, "score").str);
    grid_text(grid, figure_percent_of(results->roc->area_above, results->roc->scored).str);
    grid_text(grid, held->is_known ? figure_threshold(advice.threshold).str : "n/a");
    grid_detail(grid, "%s",
                held->withheld            ? "an unfair test"
                : held->doubted_count > 0 ? "labels in doubt"
                : !held->is_known         ? "too little mail"
                : held->is_gain           ? "a real gain"
                                          : "no real gain");
    score_cells(grid, held->is_known ? &held->advised : &none, AS_SUPPORTED);
    grid_text(grid,
              figure_points((held->is_known ? held->before : none).final_score, AS_SUPPORTED).str);
}

void section_thresholds(page_t *page, enum block heading, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    number_columns(grid, "1 - AUC", "Threshold", "Spam caught", "False positives", "Final score",
                   "As set", NULL);
    for (guint i = 0; i < products->len; i++)
        if (((const struct results *)products->pdata[i])->roc != NULL)
            threshold_row(grid, products->pdata[i]);

    g_autofree char *note = g_strconcat(
        "The threshold is the best on the earlier half of the mail. The figures are what it gives "
        "on the later half, beside the score that the product has there as it is set. ",
        worded("See spamlab tune.", "The Tune page tries others."), NULL);

    page_section(page, heading, "Thresholds", grid, note);
    for (guint i = 0; i < products->len && page_is_html(page); i++) {
        const struct results *results = products->pdata[i];
        g_autofree char *caption = g_strconcat("ROC curve of ", results->name, NULL);

        if (results->roc != NULL)
            page_figure(page, plot_roc(results), caption);
    }
}
