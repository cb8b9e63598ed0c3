/* product.c - the page of one product: its scores and awards over time. */
#include "report/site/parts.h"

#include <math.h>

enum {
    CHART_PERIODS = 8,
    CHART_WIDTH = 420,
    CHART_TOP = 24,
    CHART_BOTTOM = 130
};

static double final_score(const GPtrArray *history, guint index)
{
    return member_number(((const struct showing *)history->pdata[index])->figures, "final_score");
}

/* The latest final scores, from left to right. The scale spans at least two points, so that a
 * hair's breadth does not look like a fall. */
static char *trend_chart(const GPtrArray *history)
{
    guint count = MIN(history->len, CHART_PERIODS);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    double least = 98;

    for (guint i = 0; i < count; i++)
        least = fmin(least, floor(final_score(history, i)));
    for (guint i = 0; i < count; i++) {
        const struct showing *showing = history->pdata[i];
        double score = final_score(history, i);
        int x = (int)(CHART_WIDTH * (count - i - 0.5) / count);

        markup_printf(marks, "<text x=\"%d\" y=\"%d\">%s</text>", x, CHART_BOTTOM + 26,
                      showing->review->closing->period);
        if (isnan(score))
            continue;

        int y = CHART_TOP + (int)((CHART_BOTTOM - CHART_TOP) * (100 - score) / (100 - least));

        g_string_append_printf(line, "%d,%d ", x, y);
        markup_printf(marks,
                      "<circle class=\"mark\" cx=\"%d\" cy=\"%d\" r=\"4\"/>"
                      "<text class=\"label\" x=\"%d\" y=\"%d\">%s</text>",
                      x, y, x, y - 10, figure_score(score).str);
    }
    return g_strdup_printf("<svg class=\"wide\" viewBox=\"0 0 %d %d\" text-anchor=\"middle\" "
                           "role=\"img\" aria-label=\"Final score by period\">"
                           "<path class=\"grid\" d=\"M0 %dH%dM0 %dH%d\"/>"
                           "<polyline class=\"curve\" points=\"%s\"/>%s</svg>",
                           CHART_WIDTH, CHART_BOTTOM + 34, CHART_TOP, CHART_WIDTH, CHART_BOTTOM + 8,
                           CHART_WIDTH, line->str, marks->str);
}

static void period_cell(struct website *site, struct grid *grid, const struct showing *showing,
                        const struct showing *latest)
{
    const struct review *review = showing->review;
    g_autoptr(GPtrArray) closings = closings_of(site->txn, review->closing->period);
    g_autoptr(GString) detail = g_string_new(review->dates);

    link_cell(grid, site_text(site, "%s.html", review->stem), review->closing->period);
    if (!g_str_equal(showing->title, latest->title))
        g_string_append_printf(detail, "; as %s", showing->title);
    if (closings->len > 1)
        g_string_append(detail, "; closed again");
    grid_detail(grid, "%s", detail->str);
}

void write_product(struct website *site, const GPtrArray *history)
{
    const struct showing *latest = history->pdata[0];
    const char *description = member_text(latest->figures, "description");
    enum track_kind track = latest->review->track;
    GString *out = site_file(site, latest->page);
    page_t *page =
        frame_begin(site, out, latest->title,
                    site_text(site, "A %s solution%s%s, tested in %s.", track_words[track],
                              latest->vendor ? " by " : "", latest->vendor ? latest->vendor : "",
                              figure_counted(history->len, "period").str));
    struct grid *grid = grid_new(GRID_RECORDS);

    if (description)
        page_put(page, BLOCK_TEXT, "%s", description);
    put_badges(page, out, history);
    grid_column(grid, COLUMN_TEXT, "Period");
    showing_columns(grid, track);
    for (guint i = 0; i < history->len; i++) {
        const struct showing *showing = history->pdata[i];

        period_cell(site, grid, showing, latest);
        showing_cells(site, grid, showing);
        if (showing->badge)
            write_badge(site, showing);
    }
    page_section(page, BLOCK_SECTION, "Results over time", grid,
                 "The small figures are 95 % confidence intervals. Each period's review says what "
                 "to keep in mind.");
    if (history->len > 1)
        page_figure(
            page, trend_chart(history),
            "The final score. Each period has its own mail, so a change may lie in the mail "
            "as well as in the product.");
    frame_end(site, out, page);
}
