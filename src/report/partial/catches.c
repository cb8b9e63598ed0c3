/* catches.c - a list's catches on dedicated and on shared senders, and the items behind them. */
#include "report/partial/sections.h"

#include "report/figure.h"

enum {
    ITEMS_IN_TEXT = 5
};

static void put_items(struct grid *grid, const struct partial_result *result, guint most)
{
    const catches_t *catches = result->catches;

    for (guint i = 0; i < MIN(catches->items->len, most); i++) {
        const struct catching_item *item = &g_array_index(catches->items, struct catching_item, i);

        grid_text(grid, i == 0 ? result->results.name : "");
        grid_text(grid, item->item);
        if (item->owner)
            grid_detail(grid, "shared: %s", item->owner);
        count_cell(grid, item->mails);
        grid_text(grid, figure_share(item->mails, catches->dedicated + catches->shared).str);
        grid_printf(grid, "%u", item->example);
        grid_link(grid, "id", "%u", item->example);
    }
}

void section_catches(page_t *page, const GPtrArray *products)
{
    struct grid *split = products_grid(), *items = products_grid();

    number_columns(split, "Dedicated", "Shared", "Of those, not shown safe", NULL);
    grid_column(items, COLUMN_TEXT, "Item");
    number_columns(items, "Decided", "Of its catches", "Example mail", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        if (!result->catches)
            continue;
        grid_text(split, result->results.name);
        count_cell(split, result->catches->dedicated);
        count_cell(split, result->catches->shared);
        count_cell(split, result->catches->unproven);
        if (result->catches->unproven > 0)
            grid_detail(split, "%s", result->catches->unproven_owners);
        if (!scope_is_for_outsiders(result->results.scope))
            put_items(items, result, page_is_html(page) ? G_MAXUINT : ITEMS_IN_TEXT);
    }
    page_section(page, BLOCK_SUBSECTION, "Catches on dedicated and on shared senders", split,
                 "A catch is shared if all that was listed is a large provider's server or a host "
                 "that many people use. Only legitimate mail from there can show that safe.");
    page_section(page, BLOCK_SUBSECTION, "The items behind most catches", items,
                 "The first listed item of a mail decided it.");
}

void put_catches(json_object *object, const struct partial_result *result)
{
    const catches_t *catches = result->catches;

    if (!catches)
        return;

    json_object *split = put_object(object, "catches"), *items = put_array(split, "items");

    put_count(split, "dedicated", catches->dedicated);
    put_count(split, "shared", catches->shared);
    put_count(split, "not_shown_safe", catches->unproven);
    for (guint i = 0; i < catches->items->len && !scope_is_for_outsiders(result->results.scope);
         i++) {
        const struct catching_item *item = &g_array_index(catches->items, struct catching_item, i);
        json_object *entry = put_object(items, NULL);

        put_text(entry, "item", item->item);
        put_text(entry, "shared", item->owner);
        put_count(entry, "mails", item->mails);
        put_count(entry, "example", item->example);
    }
}
