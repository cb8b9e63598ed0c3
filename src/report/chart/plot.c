/* plot.c - charts of the catch rate against false positives. */
#include "report/chart/chart.h"

#include <math.h>

#include "page/page.h"
#include "page/plot_frame.h"
#include "report/figure.h"

enum {
    MOST_NAMED = 6,    /* more products get letters */
    LONGEST_NAME = 20, /* and so do all, if one has a longer name */
    CURVE_STEPS = 64,
};

static bool has_both_rates(const struct results *results)
{
    return !isnan(results->scores.catch_rate.value) && !isnan(results->scores.fp_rate.value);
}

static GString *open_plot(const struct frame *frame, const char *class, const char *label)
{
    GString *svg = g_string_new(NULL);

    g_string_printf(svg, "<svg class=\"%s\" viewBox=\"0 0 %g %g\" role=\"img\" aria-label=\"%s\">",
                    class, frame->width, frame->height, label);
    return svg;
}

static char *close_plot(GString *svg)
{
    return g_string_free(g_string_append(svg, "</svg>"), FALSE);
}

static struct spot spot_of(const struct frame *frame, const struct results *results)
{
    return frame_spot(frame, results->scores.fp_rate.value, results->scores.catch_rate.value);
}

static struct frame frame_for(const GPtrArray *shown, const struct award *award, double penalty)
{
    double spare = award ? 100 - (double)award->least_final_score / MILLI : 0;
    double least_fp = 100, most_fp = penalty > 0 ? spare / penalty : 0;
    double least_miss = 100, most_miss = spare;

    for (guint i = 0; i < shown->len; i++) {
        const struct score_estimates *scores = &((struct results *)shown->pdata[i])->scores;

        least_fp = fmin(least_fp, scores->fp_rate.high);
        most_fp = fmax(most_fp, scores->fp_rate.high);
        least_miss = fmin(least_miss, 100 - scores->catch_rate.low);
        most_miss = fmax(most_miss, 100 - scores->catch_rate.low);
    }
    if (spare > 0) {
        least_miss = fmin(least_miss, spare);
        least_fp = penalty > 0 ? fmin(least_fp, spare / penalty) : least_fp;
    }
    return (struct frame){ 460, 330, axis_for(least_fp, most_fp), axis_for(least_miss, most_miss) };
}

/* Where the catch rate less the penalty for false positives makes the award's final score. */
static void draw_award(GString *svg, const struct frame *frame, const struct award *award,
                       double penalty)
{
    double score = (double)award->least_final_score / MILLI;
    double last = penalty > 0 ? (100 - score) / penalty : INFINITY;
    g_autoptr(GString) line = g_string_new(NULL);
    struct box box = frame_box(frame);
    struct spot spot = { 0 };

    for (int step = 0; step <= CURVE_STEPS; step++) {
        double fp_rate = fmin(last, axis_rate(frame->fp, (double)step / CURVE_STEPS));

        spot = frame_spot(frame, fp_rate, score + penalty * fp_rate);
        g_string_append_printf(line, "%c%.1f %.1f", step == 0 ? 'M' : 'L', spot.x, spot.y);
        if (fp_rate == last)
            break;
    }
    g_string_append_printf(svg,
                           "<path class=\"zone\" d=\"%sV%.1fH%.1fZ\"/>"
                           "<path class=\"limit\" d=\"%s\"/>",
                           line->str, box.top, box.left, line->str);
}

static void draw_whiskers(GString *svg, const struct frame *frame, const struct results *results)
{
    struct estimate wrong = results->scores.fp_rate, caught = results->scores.catch_rate;
    struct spot spot = spot_of(frame, results);
    struct spot best = frame_spot(frame, wrong.low, caught.high);
    struct spot worst = frame_spot(frame, wrong.high, caught.low);

    g_string_append_printf(svg, "<path class=\"whisker\" d=\"M%.1f %.1fH%.1fM%.1f %.1fV%.1f\"/>",
                           best.x, spot.y, worst.x, spot.x, best.y, worst.y);
}

static void draw_mark(GString *svg, struct spot spot, const struct results *results)
{
    g_string_append_printf(svg, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>",
                           results->reliable ? "mark" : "hollow", spot.x, spot.y);
    markup_append(svg, results->name);
    g_string_append_printf(svg, ": %s caught, %s false positives</title></circle>",
                           figure_rate(results->scores.catch_rate, AS_SUPPORTED).str,
                           figure_rate(results->scores.fp_rate, AS_SUPPORTED).str);
}

static bool is_free(struct box box, struct box within, const GArray *taken)
{
    if (box.left < within.left || box.right > within.right + 14 || box.top < 0 ||
        box.bottom > within.bottom + 4)
        return false;
    for (guint i = 0; i < taken->len; i++) {
        struct box other = g_array_index(taken, struct box, i);

        if (box.left < other.right && other.left < box.right && box.top < other.bottom &&
            other.top < box.bottom)
            return false;
    }
    return true;
}

/* Tries ever wider rings round the spot, and joins a far label to it by a line. */
static void draw_label(GString *svg, const struct frame *frame, struct spot spot, const char *label,
                       GArray *taken)
{
    double half_width = 1, half_height = 6.5;

    for (const char *at = label; *at != '\0'; at = g_utf8_next_char(at))
        half_width += g_ascii_islower(*at) || g_ascii_ispunct(*at) ? 3.6 : *at & 0x80 ? 6 : 4.4;
    for (int place = 0; place < 12 * 24; place++) {
        int ring = place / 12;
        double angle = (place % 12 - 1) * G_PI / 6, reach = 6 + 7 * ring;
        struct spot end = { spot.x + reach * cos(angle), spot.y + reach * sin(angle) };
        struct spot middle = { end.x + half_width * CLAMP(2 * cos(angle), -1, 1),
                               end.y + half_height * CLAMP(2 * sin(angle), -1, 1) };
        struct box box = { middle.x - half_width, middle.y - half_height, middle.x + half_width,
                           middle.y + half_height };

        if (!is_free(box, frame_box(frame), taken))
            continue;
        g_array_append_val(taken, box);
        if (ring > 0)
            g_string_append_printf(svg, "<path class=\"base\" d=\"M%.1f %.1fL%.1f %.1f\"/>", spot.x,
                                   spot.y, end.x, end.y);
        g_string_append_printf(
            svg, "<text class=\"label\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">", middle.x,
            middle.y + 4);
        markup_append(svg, label);
        g_string_append(svg, "</text>");
        return;
    }
}

/* A to Z, then AA and so on. */
static char *letters_for(guint index)
{
    GString *letters = g_string_new(NULL);

    for (index++; index > 0; index = (index - 1) / 26)
        g_string_prepend_c(letters, (char)('A' + (index - 1) % 26));
    return g_string_free(letters, FALSE);
}

static bool share_a_spot(const struct results *a, const struct results *b)
{
    return a->scores.catch_rate.value == b->scores.catch_rate.value &&
           a->scores.fp_rate.value == b->scores.fp_rate.value;
}

static void draw_labels(GString *svg, const struct frame *frame, const GPtrArray *shown,
                        GString *legend)
{
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(struct box));
    bool named = shown->len <= MOST_NAMED;

    for (guint i = 0; i < shown->len; i++) {
        const struct results *results = shown->pdata[i];
        struct spot spot = spot_of(frame, results);

        named &= g_utf8_strlen(results->name, -1) <= LONGEST_NAME;
        g_array_append_vals(taken, &(struct box){ spot.x - 4, spot.y - 4, spot.x + 4, spot.y + 4 },
                            1);
    }
    for (guint i = 0, first = 0; i < shown->len; i++) {
        const struct results *results = shown->pdata[i];
        g_autofree char *from = letters_for(first), *to = letters_for(i);
        g_autofree char *range = g_strconcat(from, "\u2013", to, NULL);

        if (!named)
            g_string_append_printf(legend, "%s%s:\u00a0%s", i > 0 ? ", " : "", to, results->name);
        if (!named && i + 1 < shown->len && share_a_spot(results, shown->pdata[i + 1]))
            continue;
        draw_label(svg, frame, spot_of(frame, results),
                   named       ? results->name
                   : first < i ? range
                               : to,
                   taken);
        first = i + 1;
    }
}

char *plot_products(const struct ranking *ranking, const struct award *award, GString *legend)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();

    for (guint i = 0; i < ranking->products->len; i++)
        if (has_both_rates(ranking->products->pdata[i]))
            g_ptr_array_add(shown, ranking->products->pdata[i]);
    if (shown->len == 0)
        return NULL;

    double penalty = (double)((struct results *)shown->pdata[0])->scope->method->fp_penalty / MILLI;
    struct frame frame = frame_for(shown, award, penalty);
    GString *svg = open_plot(&frame, "wide", "Spam caught against false positives");

    if (award != NULL)
        draw_award(svg, &frame, award, penalty);
    frame_draw(svg, &frame);
    for (guint i = 0; i < shown->len; i++)
        draw_whiskers(svg, &frame, shown->pdata[i]);
    draw_labels(svg, &frame, shown, legend);
    for (guint i = 0; i < shown->len; i++)
        draw_mark(svg, spot_of(&frame, shown->pdata[i]), shown->pdata[i]);
    return close_plot(svg);
}

char *plot_roc(const struct results *results)
{
    const GArray *points = results->roc->points;
    const struct tally *tally = &results->all.tally;
    struct frame frame = { 320, 250, axis_for(200 / (double)tally_legitimate(tally).total, 100),
                           axis_for(fmax(0.1, 200 / (double)tally_spam(tally).total), 100) };
    GString *svg = open_plot(&frame, "small", "ROC curve");
    struct spot spot = frame_spot(&frame, 0, 0);

    frame_draw(svg, &frame);
    g_string_append_printf(svg, "<path class=\"curve\" d=\"M%.1f %.1f", spot.x, spot.y);
    for (guint i = 0; i < points->len; i++) {
        const struct roc_point *point = &g_array_index(points, struct roc_point, i);

        spot = frame_spot(&frame, point->fp_rate, point->catch_rate);
        g_string_append_printf(svg, "L%.1f %.1f", spot.x, spot.y);
    }
    g_string_append(svg, "\"/>");
    return close_plot(svg);
}
