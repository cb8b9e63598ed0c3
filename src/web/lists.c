/* lists.c - the mails and the campaigns that a search finds, a page at a time. */
#include "lab/reading/campaigns.h"
#include "lab/reading/find.h"
#include "mail/summary.h"
#include "page/page.h"
#include "report/figure.h"
#include "web/filters.h"
#include "web/labelling.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

enum {
    PAGE_SIZE = 50,

    PRODUCTS_IN_COLUMNS = 6,
};

static char *mail_url(mail_id mail, const char *query)
{
    g_autofree char *path = g_strdup_printf("/mail/%u", mail);

    return url_of(path, query, NULL, NULL);
}

static void put_row(GString *out, txn_t *txn, selection_t *selection, mail_id mail,
                    const char *query)
{
    struct mail_summary summary = summary_of(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);
    g_autofree char *url = mail_url(mail, query);

    put(out,
        "<li><a href=\"%s\"><span class=\"who\"><bdi>%s</bdi><small><bdi>%s</bdi></small></span>",
        url, *summary.name ? summary.name : summary.sender, *summary.name ? summary.sender : "");
    put(out, "<span class=\"what\"><bdi>%s</bdi>",
        *summary.subject ? summary.subject : "(no subject)");
    if (selection_entries(selection)) {
        put(out, "<span class=\"trials\">");
        put_outcomes(out, selection, mail);
        put(out, "</span>");
    }
    put(out, "</span>");
    put_label_pill(out, &row);
    put(out, "<span class=\"when\">%s<small>mail %u</small></span></a></li>\n",
        figure_day(row.arrived).str, mail);
}

static void put_found(visit_t *visit, txn_t *txn, selection_t *selection, const found_t *found,
                      const char *query)
{
    const mail_id *mails = (const void *)found->mails->data;
    GString *out = visit->out;

    put(out, "<section class=\"list\"><p class=\"count\">%s%s",
        found->total > FIND_COUNTED_UP_TO ? "More than " : "",
        figure_counted(MIN(found->total, FIND_COUNTED_UP_TO), "mail").str);
    if (selection_run(selection))
        put(out, ", with the %s track's trials in the run %s",
            track_words[selection_track(selection)], selection_run(selection)->name);
    put(out, "</p>\n<ol class=\"mails\">\n");
    for (guint i = 0; i < found->mails->len; i++)
        put_row(out, txn, selection, mails[i], query);
    put(out, "</ol></section>\n<nav class=\"pager\" aria-label=\"Pages\">");
    if (found->has_newer)
        put_key_link(out,
                     found->mails->len > 0 ? url_with_id("/mails", query, "after", mails[0])
                                           : url_of("/mails", query, NULL, NULL),
                     "[", "Newer");
    if (found->has_older)
        put_key_link(out, url_with_id("/mails", query, "before", mails[found->mails->len - 1]), "]",
                     "Older");
    put(out, "</nav>\n");
}

/* Only where the list is the whole campaign, so that a key decides no mail that it does not show.
 */
static void put_campaign_form(visit_t *visit, const found_t *found, const char *query)
{
    g_autofree char *alone =
        query_of_search(&(struct search){ .campaign = visit->search.campaign });
    g_autofree char *action = g_strconcat("/campaign/", visit->search.campaign, NULL);

    if (!visit->search.campaign || !g_str_equal(query, alone) || found->total == 0)
        return;
    put_label_form(visit, &(struct label_form){ action, .caption = "Label the whole campaign" });
}

bool view_mails(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree char *query = query_of_search(&visit->search);
    struct find_request request = { .size = visit_field(visit, "open") ? 1 : PAGE_SIZE };

    put_heading(visit, "Mail", NULL);
    put_search(visit, txn, TERMS_OF_TRIALS);
    visit->search.prefer_full = true;

    g_autoptr(selection_t) selection =
        (search_names_trials(&visit->search) ? selection_of_trials : selection_of_mail)(
            visit->lab, txn, &visit->search, error);
    g_auto(found_t) found = { 0 };

    if (!selection || !visit_id_field(visit, "before", &request.before, error) ||
        !visit_id_field(visit, "after", &request.after, error))
        return false;
    selection_find(selection, txn, &request, &found);
    if (visit_field(visit, "open")) {
        mail_id next = found.mails->len > 0 ? g_array_index(found.mails, mail_id, 0) : 0;

        visit_redirect(visit, next > request.after ? mail_url(next, query)
                                                   : url_of("/mails", query, NULL, NULL));
    } else {
        put_campaign_form(visit, &found, query);
        put_found(visit, txn, selection, &found, query);
    }
    return txn_check(txn, error);
}

static void put_campaign(struct grid *grid, txn_t *txn, const struct campaign *campaign,
                         const GPtrArray *entries)
{
    g_auto(GStrv) domains = campaign_domains(txn, campaign);
    g_autofree char *joined = g_strjoinv(", ", domains);
    const char *subject = summary_of(txn, campaign->samples[0]).subject;

    grid_text(grid, *subject ? subject : "(no subject)");
    grid_link(grid, "campaign", "%u", campaign->id);
    grid_detail(grid, "%s", joined);
    grid_text(grid, figure_count(campaign->mails).str);
    grid_link(grid, "campaign", "%u", campaign->id);
    grid_detail(grid, "%s spam", figure_count(campaign->spam).str);
    grid_text(grid, figure_day(campaign->first).str);
    if (campaign->last / DAY != campaign->first / DAY)
        grid_detail(grid, "to %s", figure_day(campaign->last).str);
    for (guint i = 0; entries && i < entries->len; i++) {
        struct count count = campaign->blocked[i];

        grid_printf(grid, "%s of %s", figure_count(count.blocked).str,
                    figure_count(count.total).str);
        grid_link(grid, "campaign", "%u", campaign->id);
        grid_link(grid, "product", "%s", ((const entry_t *)entries->pdata[i])->name);
    }
}

static void put_campaigns(visit_t *visit, txn_t *txn, const GPtrArray *entries,
                          const GPtrArray *campaigns, guint number)
{
    g_autofree char *query = query_of_search(&visit->search);
    size_t first = (size_t)(number - 1) * PAGE_SIZE;
    page_t *page = page_begin_in_console(visit->out, query);
    struct grid *grid = grid_new(GRID_RECORDS);
    bool is_crowded = entries && entries->len > PRODUCTS_IN_COLUMNS;

    entries = is_crowded ? NULL : entries;
    grid_column(grid, COLUMN_TEXT, "Subject and links");
    grid_column(grid, COLUMN_NUMBER, "Mails");
    grid_column(grid, COLUMN_NUMBER, "Arrived");
    for (guint i = 0; entries && i < entries->len; i++) {
        g_autofree char *title =
            g_strconcat("Blocked by ", ((const entry_t *)entries->pdata[i])->name, NULL);

        grid_column(grid, COLUMN_NUMBER, title);
    }
    for (size_t i = first; i < MIN(campaigns->len, first + PAGE_SIZE); i++)
        put_campaign(grid, txn, campaigns->pdata[i], entries);
    page_put(page, BLOCK_SECTION, "%s", figure_counted(campaigns->len, "campaign").str);
    if (is_crowded)
        page_put(page, BLOCK_NOTE,
                 "Choose a product in the filter to see how much of each it blocked.");
    page_grid(page, grid);
    page_end(page);
    put(visit->out, "<nav class=\"pager\" aria-label=\"Pages\">");
    if (number > 1)
        put_key_link(visit->out, url_with_id("/campaigns", query, "page", number - 1), "[",
                     "Larger");
    if (first + PAGE_SIZE < campaigns->len)
        put_key_link(visit->out, url_with_id("/campaigns", query, "page", number + 1), "]",
                     "Smaller");
    put(visit->out, "</nav>\n");
}

bool view_campaigns(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    mail_id number;

    put_heading(visit, "Campaigns",
                "Mail that says nearly the same, whoever sent it. The largest come first.");
    put_search(visit, txn, TERMS_OF_TRIALS);
    visit->search.prefer_full = true;

    g_autoptr(selection_t) selection =
        (runs->len > 0 || search_names_trials(&visit->search)
             ? selection_of_trials
             : selection_of_mail)(visit->lab, txn, &visit->search, error);

    if (!selection || !visit_id_field(visit, "page", &number, error))
        return false;

    g_autoptr(GPtrArray) campaigns = campaigns_find(selection);

    put_campaigns(visit, txn, selection_entries(selection), campaigns, MAX(number, 1));
    return txn_check(txn, error);
}
