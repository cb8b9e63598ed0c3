/* period_diff.c - two periods side by side, in each format. */
#include "report/period_diff.h"

#include <math.h>

#include "base/wording.h"
#include "page/csv.h"
#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"

/* One product in A and in B. Either may be NULL. */
struct course {
    const char *name;
    const struct results *in[2];
};

static GArray *courses_find(const assessment_t *a, const assessment_t *b)
{
    GArray *courses = g_array_new(FALSE, FALSE, sizeof(struct course));

    for (guint i = 0; i < b->products->len + a->products->len; i++) {
        bool is_of_b = i < b->products->len;
        const struct results *own =
            is_of_b ? b->products->pdata[i] : a->products->pdata[i - b->products->len];
        uint16_t number = own->product->entry->product;
        struct course course = { own->name,
                                 { assessment_results(a, number), assessment_results(b, number) } };

        if (is_of_b || !course.in[1])
            g_array_append_val(courses, course);
    }
    return courses;
}

static struct score_estimates scores_in(const struct results *results)
{
    struct estimate none = estimate_undefined();

    return results ? results->scores : (struct score_estimates){ none, none, none };
}

static double change(const struct course *course)
{
    return scores_in(course->in[1]).final_score.value - scores_in(course->in[0]).final_score.value;
}

static void course_rows(struct grid *grid, const struct course *course,
                        const scope_t *const *scopes)
{
    for (int side = 0; side < 2; side++) {
        const struct results *results = course->in[side];
        struct score_estimates scores = scores_in(results);

        grid_text(grid, side == 0 ? course->name : "");
        grid_text(grid, scopes[side]->period);
        if (!results || results_obstacle(results))
            grid_detail(grid, "%s", results ? results_obstacle(results) : "not tested");
        score_cells(grid, &scores, AS_OFFICIAL);
        if (side == 1 && !isnan(change(course)))
            grid_printf(grid, "%+.3f", change(course));
        else
            grid_text(grid, "");
    }
}

static void write_page(page_t *page, const GArray *courses, const scope_t *const *scopes,
                       const GPtrArray *warnings)
{
    g_autofree char *title = g_strdup_printf("%s against %s", scopes[0]->period, scopes[1]->period);
    g_autofree char *subtitle =
        g_strdup_printf("The %s track, on %s and then %s.", track_words[scopes[0]->track],
                        figure_counted(scopes[0]->counts[STANDING_SCORED], "mail").str,
                        figure_count(scopes[1]->counts[STANDING_SCORED]).str);
    struct grid *grid = products_grid();

    page_title(page, title, subtitle);
    for (guint i = 0; i < warnings->len; i++)
        page_put(page, BLOCK_WARNING, "%s", (const char *)warnings->pdata[i]);
    grid_column(grid, COLUMN_TEXT, "Period");
    score_columns(grid);
    number_columns(grid, "Change", NULL);
    for (guint i = 0; i < courses->len; i++)
        course_rows(grid, &g_array_index(courses, struct course, i), scopes);
    page_section(page, BLOCK_SECTION, "Scores", grid, NULL);
    page_end(page);
}

static void write_json(GString *out, const GArray *courses, const scope_t *const *scopes,
                       const GPtrArray *warnings)
{
    json_object *root = json_object_new_object();

    put_text(root, "track", track_words[scopes[0]->track]);
    put_texts(root, "periods", (const char *[]){ scopes[0]->period, scopes[1]->period, NULL });

    json_object *texts = put_array(root, "warnings"), *products = put_array(root, "products");

    for (guint i = 0; i < warnings->len; i++)
        put_text(texts, NULL, warnings->pdata[i]);
    for (guint i = 0; i < courses->len; i++) {
        const struct course *course = &g_array_index(courses, struct course, i);
        json_object *product = put_object(products, NULL);

        put_text(product, "name", course->name);
        for (int side = 0; side < 2; side++) {
            const struct results *results = course->in[side];
            struct score_estimates scores = scores_in(results);
            json_object *object = put_object(product, side == 0 ? "a" : "b");

            put_estimates(object, &scores);
            put_text(object, "caveat", results ? results_obstacle(results) : "not tested");
        }
        put_number(product, "change", change(course));
    }
    json_finish(out, root);
}

static void write_csv(GString *out, const GArray *courses, const scope_t *const *scopes)
{
    g_string_append(out, CSV_BOM);
    csv_header(out, (const char *[]){ "product", "period", "catch_rate", "fp_rate", "final_score",
                                      "caveat", NULL });
    for (guint row = 0; row < 2 * courses->len; row++) {
        const struct course *course = &g_array_index(courses, struct course, row / 2);
        const struct results *results = course->in[row % 2];
        struct score_estimates scores = scores_in(results);

        csv_text(out, course->name);
        csv_text(out, scopes[row % 2]->period);
        csv_number(out, scores.catch_rate.value);
        csv_number(out, scores.fp_rate.value);
        csv_number(out, scores.final_score.value);
        csv_text(out, results ? results_obstacle(results) : "not tested");
        csv_end_row(out);
    }
}

void period_diff_write(GString *out, const scope_t *a, const scope_t *b, GPtrArray *warnings,
                       const struct report_options *options)
{
    g_autoptr(assessment_t) first = assessment_new(a, a->products, DEPTH_RANKS);
    g_autoptr(assessment_t) second = assessment_new(b, b->products, DEPTH_RANKS);
    g_autoptr(GArray) courses = courses_find(first, second);
    const scope_t *const scopes[] = { a, b };

    g_ptr_array_insert(warnings, 0,
                       g_strdup("The mail of the two periods differs, so a change may lie in the "
                                "mail as well as in the product."));
    if (!g_str_equal(a->method->digest, b->method->digest))
        g_ptr_array_add(
            warnings,
            g_strdup(worded("They are scored under different rules; --rules scores both alike.",
                            "They are scored under different rules; choose the rules above to "
                            "score both alike.")));
    if (options->format == REPORT_JSON)
        write_json(out, courses, scopes, warnings);
    else if (options->format == REPORT_CSV)
        write_csv(out, courses, scopes);
    else
        write_page(report_page_begin(out, options), courses, scopes, warnings);
}
