/* holding.c - who had it first: each list's curve, and each pair's race. */
#include "report/partial/sections.h"

#include "report/chart/chart.h"
#include "report/figure.h"

#include <math.h>

static bool has_rechecks(const struct partial_result *result)
{
    return result->holding && result->holding->waits->len > 1;
}

/* False unless the rechecks of one of the two could tell. */
static bool race_between(const struct ranking *group, guint one, guint other, struct race *race)
{
    const struct partial_result *a = group->products->pdata[one],
                                *b = group->products->pdata[other];

    if (!a->holding || !b->holding || !(has_rechecks(a) || has_rechecks(b)))
        return false;
    *race = holding_race(a->holding, b->holding);
    return race->a_first + race->b_first + race->neither > 0;
}

static void curve_rows(struct grid *grid, const struct partial_result *result)
{
    const GArray *waits = result->holding->waits;
    g_autofree double *curve = holding_curve(result->holding);

    for (guint i = 0; i < waits->len && !isnan(curve[i]); i++) {
        grid_text(grid, i == 0 ? result->results.name : "");
        grid_text(grid,
                  i == 0 ? "on arrival" : figure_duration(g_array_index(waits, usec_t, i)).str);
        grid_text(grid,
                  figure_percent_of(curve[i], tally_spam(&result->results.all.tally).total).str);
        grid_graphic(grid, strip_bar((uint64_t)(curve[i] * MILLI), 100 * MILLI));
    }
}

static void put_race_grid(page_t *page, const struct ranking *group)
{
    struct grid *grid = grid_new(GRID_RECORDS);
    guint shown = MIN(group->ranked, MOST_SIDE_BY_SIDE);
    struct race race;

    grid_column(grid, COLUMN_TEXT, "A");
    grid_column(grid, COLUMN_TEXT, "B");
    number_columns(grid, "A was first", "B was first", "Not told apart", NULL);
    for (guint a = 0; a < shown; a++) {
        for (guint b = a + 1; b < shown; b++) {
            if (!race_between(group, a, b, &race))
                continue;
            grid_text(grid, ((const struct results *)group->products->pdata[a])->name);
            grid_text(grid, ((const struct results *)group->products->pdata[b])->name);
            count_cell(grid, race.a_first);
            count_cell(grid, race.b_first);
            count_cell(grid, race.neither);
        }
    }
    page_section(page, BLOCK_SUBSECTION, "Who had it first", grid,
                 "Of the spam that both came to hold. One was first if the other was still clear "
                 "at that check or a later one.");
}

void section_holding(page_t *page, const struct ranking *group)
{
    struct grid *grid = products_grid();

    number_columns(grid, "After", "Spam held", NULL);
    grid_column(grid, COLUMN_GRAPHIC, "");
    for (guint i = 0; i < group->products->len; i++)
        if (has_rechecks(group->products->pdata[i]))
            curve_rows(grid, group->products->pdata[i]);
    page_section(page, BLOCK_SUBSECTION, "Spam held on arrival and later", grid,
                 "Each mail counts once, and only for the checks that it has had.");
    put_race_grid(page, group);
}

void put_holding(json_object *object, const struct partial_result *result)
{
    if (!has_rechecks(result))
        return;

    g_autofree double *curve = holding_curve(result->holding);
    json_object *list = put_array(object, "held");

    for (guint i = 0; i < result->holding->waits->len; i++) {
        json_object *point = put_object(list, NULL);

        put_seconds(point, "after", g_array_index(result->holding->waits, usec_t, i));
        put_number(point, "percent", curve[i]);
    }
}

void put_races(json_object *object, const struct ranking *group)
{
    json_object *list = put_array(object, "first");
    struct race race;

    for (guint a = 0; a < group->ranked; a++) {
        for (guint b = a + 1; b < group->ranked; b++) {
            if (!race_between(group, a, b, &race))
                continue;

            json_object *entry = put_object(list, NULL);

            put_text(entry, "a", ((const struct results *)group->products->pdata[a])->name);
            put_text(entry, "b", ((const struct results *)group->products->pdata[b])->name);
            put_count(entry, "a_first", race.a_first);
            put_count(entry, "b_first", race.b_first);
            put_count(entry, "neither", race.neither);
        }
    }
}
