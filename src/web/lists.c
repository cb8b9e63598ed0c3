/* lists.c - the mails and the campaigns that a search finds, a page at a time. */
#include "report/figure.h"
#include "web/markup.h"
#include "web/parts.h"
#include "web/url.h"
#include "web/views.h"

enum {
    PAGE_SIZE = 50
};

static void put_row(GString *out, const mail_view_t *mail, const char *query)
{
    g_autofree char *url = mail_url(mail->id, query);
    const char *at = strrchr(mail->sender, '@');
    g_autofree char *local = g_strndup(mail->sender, at ? (size_t)(at - mail->sender) : 0);

    /* Where room is short, the domain is the last to give way. */
    put(out,
        "<li><a href=\"%s\" id=\"m%u\"><span "
        "class=\"who\"><bdi>%s</bdi><small><bdi>%s</bdi><bdi>%s</bdi></small></span>",
        url, mail->id, mail->name, local, at ? at : mail->sender);
    put(out, "<span class=\"what\"><bdi>%s</bdi>", *mail->subject ? mail->subject : "(no subject)");
    if (mail->verdicts->len > 0) {
        put(out, "<span class=\"trials\">");
        put_outcomes(out, (const void *)mail->verdicts->data, mail->verdicts->len);
        put(out, "</span>");
    }
    put(out, "</span>");
    put_label_pill(out, mail);
    put(out, "<span class=\"when\">%s<small>mail %u</small></span></a></li>\n",
        figure_day(mail->arrived).str, mail->id);
}

static void put_found(visit_t *visit, const found_t *found, const char *query)
{
    const mail_view_t *mails = (const void *)found->mails->data;
    GString *out = visit->out;

    put(out, "<section class=\"list\"><p class=\"count\">%s%s",
        found->total > FIND_COUNTED_UP_TO ? "More than " : "",
        figure_counted(MIN(found->total, FIND_COUNTED_UP_TO), "mail").str);
    if (found->run)
        put(out, ", with the verdicts of the %s in the run %s",
            found->track == TRACK_FULL ? "filters" : "blocklists", found->run);
    put(out, "</p>\n<ol class=\"mails\">\n");
    for (guint i = 0; i < found->mails->len; i++)
        put_row(out, &mails[i], query);
    put(out, "</ol></section>\n<nav class=\"pager\" aria-label=\"Pages\">");
    if (found->has_newer)
        put_key_link(out,
                     found->mails->len > 0 ? url_with_id("/mails", query, "after", mails[0].id)
                                           : url_of("/mails", query, NULL, NULL),
                     "[", "Newer");
    if (found->has_older)
        put_key_link(out, url_with_id("/mails", query, "before", mails[found->mails->len - 1].id),
                     "]", "Older");
    put(out, "</nav>\n");
}

/* Only where the list is the whole campaign, so that a key decides no mail that it does not show.
 */
static void put_campaign_form(visit_t *visit, const found_t *found, const char *query)
{
    g_autofree char *alone = query_text(&visit->query, QUERY_CAMPAIGN);
    g_autofree char *action = g_strconcat("/campaign/", visit->query.campaign, NULL);

    if (!visit->query.campaign || !g_str_equal(query, alone) || found->total == 0)
        return;
    put_label_form(visit, &(struct label_form){ action,
                                                "Label the campaign",
                                                { .campaign = visit->query.campaign },
                                                .offers_overruling = true });
}

static void put_numbered_mail(visit_t *visit)
{
    g_auto(mail_view_t) mail = { 0 };

    if (!visit->query.text || !lab_mail(visit->lab, visit->query.text, &mail, NULL))
        return;
    put(visit->out, "<section class=\"list\"><p class=\"lead\">The mail with that number</p>\n<ol "
                    "class=\"mails\">\n");
    put_row(visit->out, &mail, "");
    put(visit->out, "</ol></section>\n");
}

bool view_mails(visit_t *visit, GError **error)
{
    g_autofree char *query = query_text(&visit->query, visit->query_fields);
    struct find_request request = { .size = visit_field(visit, "open") ? 1 : PAGE_SIZE };
    g_auto(found_t) found = { 0 };

    put_heading(visit, "Mail", "Find a mail, read it, and see what each product made of it.");
    open_search(visit);
    close_search(visit, visit->query_fields, "text category product misjudged", "Search");
    if (!visit_id_field(visit, "before", &request.before, error) ||
        !visit_id_field(visit, "after", &request.after, error) ||
        !visit_id_field(visit, "at", &request.at, error) ||
        !lab_find(visit->lab, &visit->query, &request, &found, error))
        return false;
    if (visit_field(visit, "open")) {
        mail_id next = found.mails->len > 0 ? g_array_index(found.mails, mail_view_t, 0).id : 0;

        return visit_redirect(visit, next > request.after ? mail_url(next, query)
                                                          : url_of("/mails", query, NULL, NULL));
    }
    put_campaign_form(visit, &found, query);
    put_numbered_mail(visit);
    put_found(visit, &found, query);
    return true;
}

static bool put_campaigns(visit_t *visit, const char *query, struct excerpt *excerpt,
                          GError **error)
{
    page_t *page = page_begin_in_console(visit->out, query);
    listing_t *listing = listing_on_page(page, NULL);
    bool listed = lab_list_campaigns(visit->lab, &visit->query, excerpt, listing, error);

    page_put(page, BLOCK_SECTION, "%s", figure_counted(excerpt->total, "campaign").str);
    listing_free(listing);
    page_end(page);
    return listed;
}

bool view_campaigns(visit_t *visit, GError **error)
{
    g_autofree char *query = query_text(&visit->query, visit->query_fields);
    mail_id number;

    put_heading(visit, "Campaigns",
                "Mail that says nearly the same, whoever sent it. The largest come first.");
    open_search(visit);
    close_search(visit, visit->query_fields, "text category", "Search");
    if (!visit_id_field(visit, "page", &number, error))
        return false;
    number = MAX(number, 1);

    struct excerpt excerpt = { (size_t)(number - 1) * PAGE_SIZE, .most = PAGE_SIZE };

    if (!put_campaigns(visit, query, &excerpt, error))
        return false;
    put(visit->out, "<nav class=\"pager\" aria-label=\"Pages\">");
    if (number > 1)
        put_key_link(visit->out, url_with_id("/campaigns", query, "page", number - 1), "[",
                     "Larger");
    if (excerpt.first + PAGE_SIZE < excerpt.total)
        put_key_link(visit->out, url_with_id("/campaigns", query, "page", number + 1), "]",
                     "Smaller");
    put(visit->out, "</nav>\n");
    return true;
}
