/* campaigns.c - how many campaigns the spam holds, and those that each product missed most. */
#include "mail/summary.h"
#include "report/figure.h"
#include "report/sections.h"

enum {
    SHOWN_FOR_EACH = 3
};

static void put_missed(struct grid *grid, const struct results *results)
{
    g_autoptr(GArray) list = missed_campaigns(results, SHOWN_FOR_EACH);

    for (guint i = 0; i < list->len; i++) {
        const struct missed_campaign *missed = &g_array_index(list, struct missed_campaign, i);

        grid_text(grid, results->name);
        grid_printf(grid, "%u", missed->campaign);
        grid_link(grid, "campaign", "%u", missed->campaign);
        /* A subject may hold the address of a trap. */
        if (!scope_is_for_outsiders(results->scope))
            grid_detail(grid, "%.60s", summary_of(results->scope->txn, missed->sample).subject);
        grid_printf(grid, "%s of %s", figure_count(missed->missed).str,
                    figure_count(missed->mails).str);
        grid_link(grid, "campaign", "%u", missed->campaign);
        link_mistakes(grid, results, side_categories(SIDE_SPAM));
        grid_text(grid, !missed->was_caught          ? "never"
                        : missed->time_to_catch == 0 ? "at once"
                                                     : figure_duration(missed->time_to_catch).str);
    }
}

void section_campaigns(page_t *page, enum block heading, const GPtrArray *products)
{
    const scope_t *scope = ((const struct results *)products->pdata[0])->scope;

    if (scope->categories[CATEGORY_SPAM] == 0)
        return;

    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Campaign");
    number_columns(grid, "Missed", "First caught", NULL);
    for (guint i = 0; i < products->len; i++)
        put_missed(grid, products->pdata[i]);
    page_put(page, heading, "Campaigns");
    page_put(page, BLOCK_TEXT, "The spam is %s in %s.%s",
             figure_counted(scope->categories[CATEGORY_SPAM], "mail").str,
             figure_counted(scope->campaigns->counts[SIDE_SPAM], "campaign").str,
             grid_rows(grid) > 0 ? " These are the ones that each product missed most, and how "
                                   "long after their first mail it first caught one."
                                 : "");
    page_grid(page, grid);
}
