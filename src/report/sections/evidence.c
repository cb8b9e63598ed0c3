/* evidence.c - how the trials ended, and which mails and campaigns were misjudged. */
#include "report/sections.h"

#include "base/wording.h"
#include "mail/spam_report.h"
#include "mail/summary.h"
#include "mail/traits.h"
#include "report/figure.h"

enum {
    MISTAKES_IN_HTML = 1000,
    MISTAKES_WITH_SUBJECT = 100,
    MISTAKES_IN_TEXT = 10,
    CAMPAIGNS_FOR_EACH = 3,
};

static void put_rulings(page_t *page, const struct results *results)
{
    if (results->left_out[COUNTING_OUTAGE] > 0)
        page_put(page, BLOCK_NOTE, "%s: %s left out for accepted outages.", results->name,
                 figure_counted(results->left_out[COUNTING_OUTAGE], "further trial").str);
    if (results->corrected + results->left_out[COUNTING_DISPUTED] > 0)
        page_put(page, BLOCK_NOTE, "%s: after disputes, %s corrected and %s left out.",
                 results->name, figure_counted(results->corrected, "verdict").str,
                 figure_counted(results->left_out[COUNTING_DISPUTED], "further trial").str);
}

void section_outcomes(page_t *page, enum block heading, const GPtrArray *products)
{
    bool is_full =
        ((const struct results *)products->pdata[0])->product->entry->track == TRACK_FULL;
    const char *const *words = is_full ? full_outcome_words : partial_outcome_words;
    struct grid *grid = products_grid();
    guint count = g_strv_length((char **)words);

    /* Pending is outcome 0 in both tracks, and reads best last. */
    for (guint o = 1; o <= count; o++)
        grid_column(grid, COLUMN_NUMBER, words[o % count]);
    grid_column(grid, COLUMN_NUMBER, "all");
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        const uint64_t *outcomes = is_full ? ((const struct full_result *)results)->outcomes
                                           : ((const struct partial_result *)results)->outcomes;

        grid_text(grid, results->name);
        for (guint o = 1; o <= count; o++) {
            count_cell(grid, outcomes[o % count]);
            link_trials(grid, results, NULL);
            grid_link(grid, "outcome", "%s", words[o % count]);
        }
        count_cell(grid, results->trials);
        link_trials(grid, results, NULL);
    }
    page_put(page, heading, "Outcomes");
    page_grid(page, grid);
    for (guint i = 0; i < products->len; i++)
        put_rulings(page, products->pdata[i]);
}

/* The ids from first on, of count in all. The caller frees the result. */
static char *list_ids(const GArray *mails, guint first, uint64_t count)
{
    GString *ids = g_string_new(count == 0 ? "none" : NULL);

    for (guint i = first; i < mails->len; i++)
        g_string_append_printf(ids, "%s%u", i > first ? " " : "", g_array_index(mails, mail_id, i));
    if (count > mails->len)
        g_string_append_printf(ids, " and %s more", figure_count(count - mails->len).str);
    return g_string_free(ids, FALSE);
}

static void ids_cell(struct grid *grid, const struct results *results, enum side side,
                     unsigned most)
{
    g_autoptr(GArray) mails = results_mistakes(results, side, most);
    g_autofree char *ids = list_ids(mails, 0, results_mistake_count(results, side));

    grid_text(grid, ids);
}

static void put_ids(page_t *page, const GPtrArray *products)
{
    unsigned most = page_is_html(page) ? MISTAKES_IN_HTML : MISTAKES_IN_TEXT;
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "False positives");
    grid_column(grid, COLUMN_TEXT, "Spam missed");
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        grid_text(grid, results->name);
        ids_cell(grid, results, SIDE_LEGITIMATE, most);
        ids_cell(grid, results, SIDE_SPAM, most);
    }
    page_grid(page, grid);
}

/* A subject may hold the address of a trap, and must be gone once its mail is erased. */
static bool shows_subjects(const scope_t *scope)
{
    return !scope_is_for_outsiders(scope) && !scope->is_frozen;
}

static void put_subjects(page_t *page, const struct results *results, enum side side)
{
    const scope_t *scope = results->scope;
    g_autoptr(GArray) mails = results_mistakes(results, side, MISTAKES_IN_HTML);
    uint64_t count = results_mistake_count(results, side);
    g_autofree char *others = list_ids(mails, MISTAKES_WITH_SUBJECT, count);
    struct grid *facts = grid_new(GRID_FACTS);

    for (guint i = 0; i < MIN(mails->len, MISTAKES_WITH_SUBJECT); i++) {
        mail_id mail = g_array_index(mails, mail_id, i);
        g_autoptr(GBytes) header = original_header(scope->txn, mail);
        g_autofree char *subject = mail_subject(span_of_bytes(header));
        g_autofree char *categories = categories_format(scope->mails[mail].categories);

        grid_printf(facts, "%u", mail);
        grid_link(facts, "id", "%u", mail);
        grid_text(facts, *subject != '\0' ? subject : "(no subject)");
        grid_detail(facts, "%s, %s", categories, figure_day(scope->mails[mail].arrived).str);
    }
    if (count > 0)
        page_put(page, BLOCK_SUBSECTION, side == SIDE_SPAM ? "Spam missed" : "False positives");
    page_grid(page, facts);
    if (count > MISTAKES_WITH_SUBJECT)
        page_put(page, BLOCK_NOTE, "Also %s.", others);
}

static void put_folds(page_t *page, const GPtrArray *products)
{
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        g_autofree char *summary = g_strdup_printf(
            "%s: %s, %s missed", results->name,
            figure_counted(results_mistake_count(results, SIDE_LEGITIMATE), "false positive").str,
            figure_count(results_mistake_count(results, SIDE_SPAM)).str);

        page_fold(page, summary);
        put_subjects(page, results, SIDE_LEGITIMATE);
        put_subjects(page, results, SIDE_SPAM);
        page_unfold(page);
    }
}

void section_mistakes(page_t *page, enum block heading, const GPtrArray *products)
{
    const scope_t *scope = ((const struct results *)products->pdata[0])->scope;

    if (scope->public_only)
        return;
    page_put(page, heading, scope->of_items ? "Misjudged items" : "Misjudged mail");
    if (page_is_html(page) && shows_subjects(scope))
        put_folds(page, products);
    else
        put_ids(page, products);
    if (!scope_is_for_outsiders(scope))
        page_put(
            page, BLOCK_NOTE,
            worded(
                "spamlab explain ID shows the evidence on one mail; spamlab list gives them all.",
                "A number opens its mail, with the evidence."));
}

static void put_missed(struct grid *grid, const struct results *results)
{
    g_autoptr(GArray) list = missed_campaigns(results, CAMPAIGNS_FOR_EACH);

    for (guint i = 0; i < list->len; i++) {
        const struct missed_campaign *missed = &g_array_index(list, struct missed_campaign, i);

        grid_text(grid, results->name);
        grid_printf(grid, "%u", missed->campaign);
        grid_link(grid, "campaign", "%u", missed->campaign);
        if (shows_subjects(results->scope))
            grid_detail(grid, "%.60s", summary_of(results->scope->txn, missed->sample).subject);
        grid_printf(grid, "%s of %s", figure_count(missed->missed).str,
                    figure_count(missed->mails).str);
        grid_link(grid, "campaign", "%u", missed->campaign);
        link_mistakes(grid, results, side_categories(SIDE_SPAM));
        if (!catch_times_are_observed(results->scope))
            continue;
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
    number_columns(grid, "Missed", catch_times_are_observed(scope) ? "First caught" : NULL, NULL);
    for (guint i = 0; i < products->len; i++)
        put_missed(grid, products->pdata[i]);
    page_put(page, heading, "Campaigns");
    page_put(page, BLOCK_TEXT, "The spam is %s in %s.%s",
             figure_counted(scope->categories[CATEGORY_SPAM], "mail").str,
             figure_counted(scope->campaigns->counts[SIDE_SPAM], "campaign").str,
             grid_rows(grid) > 0 ? " These are the ones that each product missed most." : "");
    page_grid(page, grid);
}
