/* page.c - the partial track's report as text or HTML. */
#include "report/formats.h"

#include "base/wording.h"
#include "report/chart/chart.h"
#include "report/figure.h"
#include "report/partial/sections.h"

/* Items and sub-lists are not counted by campaign, so they get no interval. */
static void share_cell(struct grid *grid, uint64_t part, uint64_t whole)
{
    grid_printf(grid, "%s of %s", figure_count(part).str, figure_count(whole).str);
    if (whole > 0)
        grid_detail(grid, "%s", figure_share(part, whole).str);
}

#define COSTLY_IN_TEXT 5

/* To the mail that the step's list adds, of that which all members judged. */
static void link_gain(struct grid *grid, const GPtrArray *members, const struct gain *gains,
                      guint step, enum side side)
{
    link_blocked(grid, &gains[step].added->results, side_categories(side));
    for (guint i = 0; i < members->len; i++) {
        const struct results *other = members->pdata[i];
        bool is_above = false;

        for (guint above = 0; above < step; above++)
            is_above |= &gains[above].added->results == other;
        if (other != &gains[step].added->results)
            grid_link(grid, is_above ? "passed-by" : "judged-by", "%s", other->name);
    }
}

static void put_gains(page_t *page, const struct ranking *group)
{
    g_autoptr(GArray) gains = gains_find(group, MOST_SIDE_BY_SIDE);

    if (gains->len == 0)
        return;

    struct grid *grid = products_grid();
    g_autoptr(GPtrArray) members = gains_members(group);

    number_columns(grid, "Adds spam", "Adds false positives", "Caught by it alone",
                   "Final score so far", "Spam caught so far", NULL);
    grid_column(grid, COLUMN_GRAPHIC, "");
    for (guint i = 0; i < gains->len; i++) {
        const struct gain *gain = &g_array_index(gains, struct gain, i);
        const struct results *added = &gain->added->results;
        struct count spam = tally_spam(&gain->tally);
        struct estimate score =
            as_exact_as(tally_scores(&gain->tally, group->scope->method).final_score,
                        added->scores.final_score);

        grid_text(grid, added->name);
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            count_cell(grid, gain->more.on[side]);
            link_gain(grid, members, gain - i, i, side);
        }
        count_cell(grid, gain->added->alone.on[SIDE_SPAM]);
        link_blocked(grid, added, side_categories(SIDE_SPAM));
        for (guint other = 0; other < members->len; other++)
            if (members->pdata[other] != added)
                grid_link(grid, "passed-by", "%s",
                          ((const struct results *)members->pdata[other])->name);
        grid_text(grid, figure_points(score, precision_of(group->scope)).str);
        grid_text(grid, figure_share(spam.blocked, spam.total).str);
        grid_graphic(grid, strip_bar(spam.blocked, spam.total));
    }

    g_autofree char *note = g_strdup_printf(
        "Each next list is the one that gives the best final score with those above it, where any "
        "one blocks. Stop where the score falls%s. A catch is its alone if no other list in this "
        "table made it. Only the %s on which all of them have a verdict count.%s",
        worded("; spamlab combine --fit tries weights", ""),
        figure_counted(tally_mails(&g_array_index(gains, struct gain, 0).tally),
                       scope_unit(group->scope))
            .str,
        members->len < group->products->len ? " A list without a rank, or that judged under half "
                                              "as much as two others, is left out."
                                            : "");

    page_section(page, BLOCK_SUBSECTION, "The gain from each next list", grid, note);
}

static void put_overlap(page_t *page, const struct ranking *group)
{
    const GPtrArray *products = group->products;
    struct grid *grid = grid_new(GRID_MATRIX);
    guint shown = MIN(group->ranked, MOST_SIDE_BY_SIDE);

    grid_column(grid, COLUMN_TEXT, "Product");
    for (guint i = 0; i < shown; i++)
        grid_column(grid, COLUMN_NUMBER, figure_count(i + 1).str);
    for (guint row = 0; row < shown && shown > 1; row++) {
        const struct results *results = products->pdata[row];

        grid_printf(grid, "%u: %s", row + 1, results->name);
        for (guint column = 0; column < shown; column++) {
            const struct results *other = products->pdata[column];

            count_cell(grid, partial_overlap(results, other).on[SIDE_SPAM]);
            link_blocked(grid, results, side_categories(SIDE_SPAM));
            grid_link(grid, "blocked-by", "%s", other->name);
            if (row == column)
                grid_tone(grid, TONE_STRONG);
        }
    }
    page_section(page, BLOCK_SUBSECTION, "Overlap", grid,
                 "The spam that both caught. The diagonal holds all of a product's catches.");
    if (shown < group->ranked)
        page_put(page, BLOCK_NOTE,
                 "Gains and overlap are shown for %u of the %s ranked lists, and a catch is a "
                 "list's alone only among all of them. %s has the rest.",
                 shown, figure_count(group->ranked).str,
                 worded("--format json", "The report as JSON"));
}

static void put_sublists(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Sub-list");
    number_columns(grid, "Spam listed", "Legitimate listed", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];
        const struct tally *tally = &result->results.all.tally;

        for (unsigned s = 0; s < result->sublist_count; s++) {
            const uint64_t *hits = result->sublist_hits[s].on;

            grid_text(grid, s == 0 ? result->results.name : "");
            grid_text(grid, result->sublists[s].name);
            for (enum side side = 0; side < SIDE_COUNT; side++) {
                share_cell(grid, hits[side],
                           (side == SIDE_SPAM ? tally_spam : tally_legitimate)(tally).total);
                link_trials(grid, &result->results, side_categories(side));
                grid_link(grid, "sublist", "%s", result->sublists[s].name);
            }
        }
    }
    page_section(page, BLOCK_SUBSECTION, "Sub-lists", grid, NULL);
}

static void spread_cells(struct grid *grid, struct spread spread)
{
    grid_text(grid, spread.count > 0 ? figure_duration(spread.median).str : "n/a");
    grid_text(grid, spread.count > 0 ? figure_duration(spread.p95).str : "n/a");
}

static void put_lookups(page_t *page, const GPtrArray *products)
{
    struct grid *items = products_grid(), *latency = products_grid();

    number_columns(items, "Listed, of those in spam", "Listed, of those in legitimate mail", NULL);
    number_columns(latency, "p50", "p95", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        grid_text(latency, result->results.name);
        spread_cells(latency, result->latency);
        if (!result->has_items)
            continue;
        grid_text(items, result->results.name);
        share_cell(items, result->items[SIDE_SPAM].listed, result->items[SIDE_SPAM].answered);
        share_cell(items, result->items[SIDE_LEGITIMATE].listed,
                   result->items[SIDE_LEGITIMATE].answered);
    }
    page_section(page, BLOCK_SUBSECTION, "Distinct items", items,
                 "An item counts once, however many mails hold it.");
    page_section(page, BLOCK_SUBSECTION, "Latency", latency, "Of each trial's slowest reply.");
}

static void put_unanswered(page_t *page, const GPtrArray *products)
{
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            if (result->causes[cause] > 0)
                page_put(page, BLOCK_NOTE, "%s: %s unanswered (%s).", result->results.name,
                         figure_count(result->causes[cause]).str, cause_text(cause));
    }
}

/* A product that was shown them without their queries gets a warning instead. */
static void put_whole_urls(page_t *page, const GPtrArray *products)
{
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        if (result->sees_urls && result->without_queries == 0)
            page_put(page, BLOCK_NOTE, "%s was shown URLs with their queries.",
                     result->results.name);
    }
}

static void put_time_to_list(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    number_columns(grid, "Listed later", "Time p50", "Time p95", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        if (result->rechecked == 0)
            continue;
        grid_text(grid, result->results.name);
        share_cell(grid, result->time_to_list.count, result->rechecked);
        spread_cells(grid, result->time_to_list);
    }
    page_section(page, BLOCK_SUBSECTION, "Time to list", grid,
                 "Of the missed spam that was asked about again. The time runs to the first "
                 "recheck that found a listing, so it is an upper bound. No score changes.");
}

static void link_item(struct grid *grid, const struct partial_result *result,
                      const struct costly_item *item, const char *category)
{
    link_trials(grid, &result->results, category);
    grid_link(grid, "item", "%s", item->item);
}

static void put_costly_items(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Item");
    number_columns(grid, "Ham", "Newsletters", "Only cause", "Example mail", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct partial_result *result = products->pdata[i];

        for (guint n = 0; n < result->costly->len && (n < COSTLY_IN_TEXT || page_is_html(page));
             n++) {
            const struct costly_item *item = result->costly->pdata[n];

            grid_text(grid, n == 0 ? result->results.name : "");
            grid_text(grid, item->item);
            link_item(grid, result, item, NULL);
            count_cell(grid, item->ham);
            link_item(grid, result, item, "ham");
            count_cell(grid, item->newsletters);
            link_item(grid, result, item, "newsletter");
            count_cell(grid, item->alone);
            grid_printf(grid, "%u", item->example);
            grid_link(grid, "id", "%u", item->example);
        }
    }
    page_section(page, BLOCK_SUBSECTION, "The items behind false positives", grid,
                 "The most costly first. An item is the only cause where no other item of the mail "
                 "was listed.");
}

struct grid *vouching_grid(void)
{
    struct grid *grid = products_grid();

    number_columns(grid, "Ham vouched for", "Newsletters vouched for", "Spam vouched for", NULL);
    return grid;
}

void vouching_cells(struct grid *grid, const struct partial_result *allowlist)
{
    static const enum category shown[] = { CATEGORY_HAM, CATEGORY_NEWSLETTER, CATEGORY_SPAM };
    const struct results *results = &allowlist->results;

    grid_text(grid, results->name);
    if (!results->reliable)
        grid_detail(grid, "unreliable");
    for (size_t c = 0; c < G_N_ELEMENTS(shown); c++) {
        share_cell(grid, allowlist->vouched[shown[c]], results->all.categories[shown[c]].total);
        link_trials(grid, results, category_words[shown[c]]);
        grid_link(grid, "outcome", "listed");
    }
}

static void put_ranking(page_t *page, const struct ranking *group)
{
    struct grid *grid = group->allowlist ? vouching_grid() : ranking_grid();

    for (guint i = 0; i < group->products->len; i++)
        if (group->allowlist)
            vouching_cells(grid, group->products->pdata[i]);
        else
            ranking_cells(grid, group->products->pdata[i]);
    page_grid(page, grid);
}

static void put_group_heading(page_t *page, enum block heading, const struct ranking *group)
{
    if (group->allowlist)
        page_put(page, heading, "Allowlists");
    else
        page_put(page, heading, "Group: %s", group->group);
}

void partial_rankings(page_t *page, const assessment_t *assessment)
{
    page_put(page, BLOCK_SECTION, "Ranking");
    for (guint i = 0; i < assessment->rankings->len; i++) {
        const struct ranking *group = assessment->rankings->pdata[i];

        put_group_heading(page, BLOCK_SUBSECTION, group);
        put_ranking(page, group);
    }
    section_ranking_note(page, assessment->scope->method);
    page_put(page, BLOCK_NOTE,
             assessment->scope->of_items
                 ? ITEMS_ARE_NOT_MAIL
                 " A product is ranked only among those that take the same kind, and gets no award."
                 : "A partial solution sees only a part of each mail. It is ranked only among "
                   "those that "
                   "see the same part, and gets no award.");
}

void partial_details(page_t *page, const struct ranking *group)
{
    const GPtrArray *products = group->products;
    const enum block heading = BLOCK_SUBSECTION;

    put_group_heading(page, BLOCK_SECTION, group);
    if (!group->allowlist) {
        section_plot(page, heading, group, NULL);
        section_differences(page, heading, group);
        put_gains(page, group);
        put_overlap(page, group);
        section_catches(page, products);
        section_categories_blocked(page, heading, products);
        section_feeds(page, heading, products);
    }
    section_asking(page, products);
    put_sublists(page, products);
    put_lookups(page, products);
    section_outcomes(page, heading, products);
    put_unanswered(page, products);
    put_whole_urls(page, products);
    if (!group->allowlist) {
        section_holding(page, group);
        put_time_to_list(page, products);
        if (!group->scope->of_items) {
            section_trend(page, heading, products);
            section_campaigns(page, heading, products);
        }
        section_thresholds(page, heading, products);
        put_costly_items(page, products);
        section_mistakes(page, heading, products);
    }
}
