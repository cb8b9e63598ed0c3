/* strip.c - small charts for the cells of a table. */
#include "report/chart/chart.h"

#include <math.h>

#define WIDTH 280.0
#define COLUMN_HEIGHT 30.0

static GString *open_strip(double height, const char *label)
{
    GString *svg = g_string_new(NULL);

    g_string_printf(svg, "<svg viewBox=\"0 0 %g %g\" role=\"img\" aria-label=\"%s\">", WIDTH,
                    height, label);
    return svg;
}

static char *close_strip(GString *svg)
{
    return g_string_free(g_string_append(svg, "</svg>"), FALSE);
}

char *strip_bar(uint64_t part, uint64_t whole)
{
    GString *svg = open_strip(10, "Share");

    g_string_append_printf(svg,
                           "<rect class=\"track\" width=\"%g\" height=\"10\" rx=\"2\"/>"
                           "<rect class=\"mark\" width=\"%.1f\" height=\"10\" rx=\"2\"/>",
                           WIDTH, whole == 0 ? 0 : WIDTH * (double)part / (double)whole);
    return close_strip(svg);
}

static void draw_columns(GString *svg, const double *values, size_t count)
{
    g_autoptr(GString) base = g_string_new(NULL);
    double step = WIDTH / (double)count, highest = 0;
    double width = step > 3 ? step - 1 : step;

    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, values[i]);
    g_string_append(svg, "<path class=\"mark\" d=\"");
    for (size_t i = 0; i < count; i++) {
        double x = step * (double)i;

        if (!isnan(values[i]))
            g_string_append_printf(base, "M%.1f %gh%.2f", x, COLUMN_HEIGHT + 0.5, step);
        if (values[i] > 0)
            g_string_append_printf(svg, "M%.1f %gh%.2fv%.1fh%.2fz", x, COLUMN_HEIGHT, width,
                                   -fmax(1.5, COLUMN_HEIGHT * values[i] / highest), -width);
    }
    g_string_append_printf(svg, "\"/><path class=\"base\" d=\"%s\"/>", base->str);
}

char *strip_columns(const double *values, size_t count, const char *label)
{
    GString *svg = open_strip(COLUMN_HEIGHT + 2, label);

    draw_columns(svg, values, count);
    return close_strip(svg);
}

char *strip_delay(const struct delay *delay, int first, int last)
{
    static const struct {
        usec_t time;
        const char *label;
    } ticks[] = {
        { 100, "0.1 ms" },        { MILLISECOND, "1 ms" }, { 10 * MILLISECOND, "10 ms" },
        { SECOND / 10, "0.1 s" }, { SECOND, "1 s" },       { 10 * SECOND, "10 s" },
        { 2 * MINUTE, "2 min" },  { HOUR, "1 h" },
    };
    GString *svg = open_strip(COLUMN_HEIGHT + 17, "Distribution of the delay");
    double values[DELAY_BINS];
    int count = last - first + 1;

    for (int i = 0; i < count; i++)
        values[i] = (double)delay->bins[first + i];
    draw_columns(svg, values, (size_t)count);
    for (size_t i = 0; i < G_N_ELEMENTS(ticks); i++) {
        double x = WIDTH * (log2((double)ticks[i].time) - (first - 1)) / count;

        if (x >= 18 && x <= WIDTH - 18)
            g_string_append_printf(svg,
                                   "<path class=\"base\" d=\"M%.1f %gv4\"/>"
                                   "<text x=\"%.1f\" y=\"%g\" text-anchor=\"middle\">%s</text>",
                                   x, COLUMN_HEIGHT, x, COLUMN_HEIGHT + 15, ticks[i].label);
    }
    return close_strip(svg);
}
