/* scores.c - the scores: overall, by category, by feed and by day. */
#include "report/sections.h"

#include <math.h>

#include "report/chart/chart.h"
#include "report/figure.h"
#include "store/names.h"

struct grid *products_grid(void)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Product");
    return grid;
}

void number_columns(struct grid *grid, ...)
{
    va_list titles;

    va_start(titles, grid);
    for (const char *title; (title = va_arg(titles, const char *));)
        grid_column(grid, COLUMN_NUMBER, title);
    va_end(titles);
}

void score_columns(struct grid *grid)
{
    number_columns(grid, "Spam caught", "False positives", "Final score", NULL);
}

/* show is figure_rate or figure_points. */
static void estimate_cell(struct grid *grid, struct figure (*show)(struct estimate, enum precision),
                          struct estimate estimate, enum precision precision)
{
    grid_text(grid, show(estimate, precision).str);
    grid_detail(grid, "%s", figure_interval(estimate, precision).str);
    if (isnan(estimate.value))
        grid_tone(grid, TONE_FAINT);
}

void score_cells(struct grid *grid, const struct score_estimates *scores, enum precision precision)
{
    estimate_cell(grid, figure_rate, scores->catch_rate, precision);
    estimate_cell(grid, figure_rate, scores->fp_rate, precision);
    estimate_cell(grid, figure_points, scores->final_score, precision);
}

/* Each rate leads to its mistakes, in one feed unless that is NULL. */
static void linked_score_cells(struct grid *grid, const struct results *results,
                               const struct score_estimates *scores, const char *feed)
{
    enum precision precision = precision_of(results->scope);

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        estimate_cell(grid, figure_rate, side == SIDE_SPAM ? scores->catch_rate : scores->fp_rate,
                      precision);
        link_mistakes(grid, results, side_categories(side));
        if (feed)
            grid_link(grid, "feed", "%s", feed);
    }
    estimate_cell(grid, figure_points, scores->final_score, precision);
}

struct grid *ranking_grid(void)
{
    struct grid *grid = products_grid();

    score_columns(grid);
    return grid;
}

void ranking_cells(struct grid *grid, const struct results *results)
{
    if (results->rank > 0 && !results->scope->by_name)
        grid_printf(grid, "%u. %s", results->rank, results->name);
    else
        grid_text(grid, results->name);
    if (results_obstacle(results))
        grid_detail(grid, "%s", results_obstacle(results));
    else if (results->product->settings && results->product->settings->title)
        grid_detail(grid, "%s", results->product->settings->title);
    link_trials(grid, results, NULL);
    linked_score_cells(grid, results, &results->scores, NULL);
    link_mistakes(grid, results, NULL);
    if (results->rank > 0 && !isnan(results->scores.final_score.value))
        grid_tone(grid, TONE_STRONG);
}

const char *side_categories(enum side side)
{
    return side == SIDE_SPAM ? "spam" : "ham,newsletter";
}

static void link_product(struct grid *grid, const struct results *results, const char *category)
{
    grid_link(grid, "product", "%s", results->name);
    if (category)
        grid_link(grid, "category", "%s", category);
}

void link_trials(struct grid *grid, const struct results *results, const char *category)
{
    link_product(grid, results, category);
    grid_link(grid, "scored", "yes");
}

void link_blocked(struct grid *grid, const struct results *results, const char *category)
{
    link_product(grid, results, category);
    grid_link(grid, "blocked-by", "%s", results->name);
}

void link_contest(struct grid *grid, const struct results *winner, const struct results *loser,
                  enum side side)
{
    if (winner->scope->run->number != loser->scope->run->number)
        return;
    link_blocked(grid, side == SIDE_SPAM ? winner : loser, side_categories(side));
    grid_link(grid, "product", "%s", (side == SIDE_SPAM ? loser : winner)->name);
    grid_link(grid, "passed-by", "%s", (side == SIDE_SPAM ? loser : winner)->name);
}

void link_mistakes(struct grid *grid, const struct results *results, const char *category)
{
    link_product(grid, results, category);
    grid_link(grid, "misjudged", "yes");
}

static void rate_cell(struct grid *grid, struct count count, struct estimate rate,
                      enum precision precision)
{
    grid_printf(grid, "%s of %s", figure_count(count.blocked).str, figure_count(count.total).str);
    if (!isnan(rate.value))
        grid_detail(grid, "%s %%", figure_interval(rate, precision).str);
}

void count_cell(struct grid *grid, uint64_t count)
{
    grid_text(grid, figure_count(count).str);
    if (count == 0)
        grid_tone(grid, TONE_FAINT);
}

void section_ranking_note(page_t *page, const method_t *method)
{
    page_put(
        page, BLOCK_NOTE,
        "Final score = spam caught - %g x false positives, both as the rules weigh them. Under "
        "each figure is its 95 %% interval, which allows for common causes.",
        (double)method->fp_penalty / MILLI);
}

void section_plot(page_t *page, enum block heading, const struct ranking *ranking,
                  const struct award *award)
{
    g_autoptr(GString) legend = g_string_new(NULL);
    char *svg = page_is_html(page) ? plot_products(ranking, award, legend) : NULL;
    bool hollow = false;

    if (svg == NULL)
        return;

    g_autoptr(GString) caption =
        g_string_new("The best place is the top left. The crosses are 95 % intervals. An axis with "
                     "uneven steps is stretched near its best end.");

    for (guint i = 0; i < ranking->products->len; i++)
        hollow |= !((const struct results *)ranking->products->pdata[i])->reliable;
    if (award != NULL)
        g_string_append_printf(
            caption, " Inside the dashed line the final score is at least %g, as %s asks.",
            (double)award->least_final_score / MILLI, award->title);
    if (hollow)
        g_string_append(caption, " A hollow mark is unreliable.");
    if (legend->len > 0)
        g_string_append_printf(caption, " %s.", legend->str);
    page_put(page, heading, "Catches against false positives");
    page_figure(page, svg, caption->str);
}

static const scope_t *scope_of(const GPtrArray *products)
{
    return ((const struct results *)products->pdata[0])->scope;
}

void section_categories_blocked(page_t *page, enum block heading, const GPtrArray *products)
{
    const uint64_t *present = scope_of(products)->categories;
    struct grid *grid = products_grid();

    for (int c = 0; c < CATEGORY_COUNT; c++)
        if (present[c] > 0)
            grid_column(grid, COLUMN_NUMBER, category_words[c]);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        const struct count *counts = results->all.categories;

        grid_text(grid, results->name);
        if (results->forgiven > 0)
            grid_detail(grid, "%s past a sender's limit", figure_count(results->forgiven).str);
        for (int c = 0; c < CATEGORY_COUNT; c++)
            if (present[c] > 0) {
                rate_cell(grid, counts[c], results->all.blocked[c], precision_of(results->scope));
                link_blocked(grid, results, category_words[c]);
            }
    }
    page_put(page, heading, "Blocked, by category");
    page_grid(page, grid);
    if (present[CATEGORY_UNWANTED] + present[CATEGORY_PHISHING] + present[CATEGORY_MALWARE] > 0)
        page_put(page, BLOCK_NOTE, "Spam includes unwanted mail, phishing and malware.");
}

void section_feeds(page_t *page, enum block heading, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Feed");
    score_columns(grid);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        const scope_t *scope = results->scope;
        const char *name = results->name;

        for (unsigned feed = 1; feed <= scope->last_feed; feed++) {
            const struct slice *slice = &results->feeds[feed];

            if (slice_mails(slice) == 0)
                continue;

            const char *feed_name = name_of(scope->txn, NAME_FEED, (uint16_t)feed);

            grid_text(grid, name);
            grid_text(grid, feed_name);
            link_trials(grid, results, NULL);
            grid_link(grid, "feed", "%s", feed_name);
            grid_detail(grid, "%s", figure_counted(slice_mails(slice), scope_unit(scope)).str);
            linked_score_cells(grid, results, &slice->scores, feed_name);
            name = "";
        }
    }
    page_section(page, heading, "By feed", grid, NULL);
}

/* Of unsigned: the days, counted from the scope's first, on which any product had mail. */
static GArray *days_with_mail(const GPtrArray *products)
{
    const scope_t *scope = scope_of(products);
    GArray *days = g_array_new(FALSE, FALSE, sizeof(unsigned));

    for (unsigned day = 0; day + scope->first_day <= scope->last_day; day++) {
        struct tally sum = { 0 };

        for (guint i = 0; i < products->len; i++)
            tally_add(&sum, &((const struct results *)products->pdata[i])->days[day]);
        if (tally_spam(&sum).total + tally_legitimate(&sum).total > 0)
            g_array_append_val(days, day);
    }
    return days;
}

static void trend_cell(struct grid *grid, const struct results *results, enum side side,
                       const GArray *days)
{
    g_autofree double *errors = g_new(double, days->len);
    unsigned worst_day = 0;
    uint64_t worst_mails = 0;
    double worst = 0;

    for (guint i = 0; i < days->len; i++) {
        unsigned day = g_array_index(days, unsigned, i);
        struct scores scores = tally_scores(&results->days[day], results->scope->method);

        errors[i] = side == SIDE_SPAM ? 100 - scores.catch_rate : scores.fp_rate;
        if (errors[i] > worst) {
            worst = errors[i];
            worst_mails =
                (side == SIDE_SPAM ? tally_spam : tally_legitimate)(&results->days[day]).total;
            worst_day = results->scope->first_day + day;
        }
    }
    grid_graphic(grid, worst > 0 ? strip_columns(errors, days->len, "Errors by day") : NULL);
    if (worst > 0)
        grid_detail(grid, "at most %s, on %s", figure_percent_of(worst, worst_mails).str,
                    figure_day(worst_day * DAY).str);
    else
        grid_detail(grid, "none");
}

void section_trend(page_t *page, enum block heading, const GPtrArray *products)
{
    if (!page_is_html(page))
        return;

    const scope_t *scope = scope_of(products);
    g_autoptr(GArray) days = days_with_mail(products);

    if (days->len < 2)
        return;

    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_GRAPHIC, "Spam missed");
    grid_column(grid, COLUMN_GRAPHIC, "False positives");
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        grid_text(grid, results->name);
        trend_cell(grid, results, SIDE_SPAM, days);
        trend_cell(grid, results, SIDE_LEGITIMATE, days);
    }
    page_put(page, heading, "Daily trend");
    page_grid(page, grid);
    page_put(page, BLOCK_NOTE,
             "One column for each of the %u days on which mail arrived, from %s to %s. Each chart "
             "is scaled to its own worst day.",
             days->len, figure_day(scope->earliest).str, figure_day(scope->latest).str);
}
