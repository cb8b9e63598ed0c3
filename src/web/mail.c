/* mail.c - one mail. Its body is read only by a confined parser, and none of its links is a link.
 */
#include "web/mail.h"

#include "base/error.h"
#include "lab/reading/explain.h"
#include "lab/reading/selection.h"
#include "mail/header.h"
#include "mail/summary.h"
#include "parser/confined.h"
#include "report/figure.h"
#include "store/names.h"
#include "web/disputes.h"
#include "web/labelling.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

enum {
    LINKS_SHOWN = 200
};

static void put_header_field(GString *out, struct span header, const char *name)
{
    struct span value = header_find(header, name);
    g_autofree char *decoded = value.data ? header_decode(value) : NULL;

    if (decoded)
        put(out, "<p class=\"line field\"><b>%s</b><bdi>%s</bdi></p>\n", name, decoded);
}

static void put_search_link(GString *out, const char *term, const char *value, const char *caption)
{
    g_autofree char *url = url_of("/mails", "", term, value);

    if (*value)
        put(out, "<a href=\"%s\">%s</a>", url, caption);
}

void put_mail_heading(visit_t *visit, txn_t *txn, mail_id mail)
{
    g_autoptr(GBytes) bytes = mail_header(txn, mail);
    struct span header = header_within_limit(span_of_bytes(bytes));
    struct mail_summary summary = summary_of(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);
    struct ip ip = mail_record_get(txn, mail).sending_ip;
    g_autofree char *campaign = g_strdup_printf("%u", row.campaign ? row.campaign : mail);
    GString *out = visit->out;

    put(out, "<header class=\"mail\"><h1><bdi>%s</bdi></h1>\n<p>",
        *summary.subject ? summary.subject : "(no subject)");
    put_label_pill(out, &row);
    put(out, " Mail %u of the feed %s, <time>%s UTC</time></p>\n", mail,
        name_of(txn, NAME_FEED, row.feed), figure_time(row.arrived).str);
    put_header_field(out, header, "From");
    put_header_field(out, header, "Reply-To");
    put_header_field(out, header, "To");
    put(out, "<nav aria-label=\"Mail like this\">");
    put_search_link(out, "campaign", campaign, "Its campaign");
    put_search_link(out, "sender", summary.sender, "Same sender");
    put_search_link(out, "ip", ip_text(&ip).str, "Same IP");
    put(out, "</nav></header>\n");
}

/* Sets *run, if the lab has one. */
static void put_verdicts(visit_t *visit, txn_t *txn, mail_id mail, enum track_kind track,
                         char **run)
{
    g_autofree char *id = g_strdup_printf("%u", mail);
    struct search search = { .id = id,
                             .period = visit->search.period,
                             .run = visit->search.run,
                             .track = track_words[track] };
    g_autoptr(selection_t) selection = selection_of_trials(visit->lab, txn, &search, NULL);

    if (selection && !*run)
        *run = g_strdup(selection_run(selection)->name);
    if (!selection || !selection_next(selection))
        return;
    put(visit->out, "<p class=\"verdicts\"><b>%s solutions</b>",
        track == TRACK_FULL ? "Full" : "Partial");
    put_outcomes(visit->out, selection, mail);
    put(visit->out, "</p>\n");
}

static void put_links(page_t *page, const struct links *links)
{
    guint count = g_strv_length(links->urls);
    g_autofree char *summary = g_strdup_printf("Links (%s)", figure_count(count).str);
    struct grid *domains = grid_new(GRID_FACTS);

    page_fold(page, summary);
    for (guint i = 0; i < LINKS_SHOWN && links->domains[i]; i++) {
        grid_text(domains, links->domains[i]);
        grid_text(domains, "all mail with this domain");
        grid_link(domains, "domain", "%s", links->domains[i]);
    }
    page_grid(page, domains);
    for (guint i = 0; i < MIN(count, LINKS_SHOWN); i++)
        page_put(page, BLOCK_LINE, "%s", links->urls[i]);
    if (count > LINKS_SHOWN)
        page_put(page, BLOCK_NOTE, "These are the first %d; spamlab extract gives them all.",
                 LINKS_SHOWN);
    page_unfold(page);
}

static void put_attachments(page_t *page, const char *files)
{
    g_auto(GStrv) lines = g_strsplit(files, "\n", -1);
    struct grid *grid = grid_new(GRID_FACTS);

    for (char **line = lines; *line; line++) {
        char *name = strchr(*line, ' ');

        if (!name)
            continue;
        *name++ = '\0';
        grid_fact(grid, *name ? name : "(no name)", "%s", *line);
    }
    page_section(page, BLOCK_SUBSECTION, "Attachments", grid, NULL);
}

static void put_parsed(GString *out, page_t *page, mail_id mail, struct span content)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *html = confined_inert_html(content, &problem);
    g_autofree char *text = html ? confined_body_text(content, &problem) : NULL;
    struct links *links = text ? confined_links(content, &problem) : NULL;

    if (!links) {
        page_put(page, BLOCK_WARNING, "Its body cannot be read: %s", problem->message);
        return;
    }
    if (*html) {
        put(out,
            "<div class=\"frame\"><iframe sandbox src=\"/mail/%u/html\" title=\"The mail, as its "
            "reader would see it\"></iframe></div>\n",
            mail);
        page_put(
            page, BLOCK_NOTE,
            "Nothing in it runs, loads or can be followed. Point at a link to see where it leads.");
        page_fold(page, "Text");
    }
    page_quote(page, span_of(text));
    if (*html)
        page_unfold(page);
    if (*links->urls)
        put_links(page, links);
    links_free(links);
}

static void put_content(GString *out, txn_t *txn, mail_id mail)
{
    bool is_pruned = mail_row_get(txn, mail).flags & MAIL_PRUNED;
    g_autoptr(GBytes) content = (is_pruned ? mail_header : mail_content)(txn, mail);
    page_t *page = page_begin_in_console(out, "");

    put(out, "<section class=\"content\" aria-label=\"The mail\">\n");
    if (is_pruned)
        page_put(page, BLOCK_NOTE, "Its body has been pruned.");
    else
        put_parsed(out, page, mail, span_of_bytes(content));
    page_fold(page, "Header");
    page_quote(page, header_section(header_within_limit(span_of_bytes(content))));
    page_unfold(page);
    put_attachments(page, summary_of(txn, mail).files);
    page_end(page);
    put(out, "</section>\n");
}

bool put_mail_body(visit_t *visit, txn_t *txn, mail_id mail, GError **error)
{
    g_autofree char *id = g_strdup_printf("%u", mail);
    g_autofree char *run = g_strdup(visit->search.run);

    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        put_verdicts(visit, txn, mail, track, &run);
    put_content(visit->out, txn, mail);

    page_t *page = page_begin_in_console(visit->out, "");
    bool explained =
        txn_check(txn, error) &&
        lab_explain(visit->lab, &(struct explain_request){ .mail = id, .run = run }, page, error);

    page_end(page);
    return explained;
}

static mail_id named_mail(visit_t *visit, txn_t *txn, GError **error)
{
    mail_id mail = mail_id_parse(txn, visit->operand, error);

    if (mail == 0 && txn_check(txn, NULL))
        visit->status = HTTP_NOTFOUND;
    return mail;
}

static void put_steps(visit_t *visit, mail_id mail)
{
    g_autofree char *query = query_of_search(&visit->search);
    g_autoptr(GString) opening = g_string_new(query);

    query_add(opening, "open", "yes");
    put(visit->out, "<nav class=\"pager\" aria-label=\"Other mail\">");
    put_key_link(visit->out, url_of("/mails", query, NULL, NULL), "l", "List");
    put_key_link(visit->out, url_with_id("/mails", opening->str, "after", mail), "b", "Back");
    put_key_link(visit->out, url_with_id("/mails", opening->str, "before", mail), "j", "Next");
    put(visit->out, "</nav>\n");
}

bool view_mail(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    mail_id mail = named_mail(visit, txn, error);

    if (mail == 0)
        return false;

    struct mail_row row = mail_row_get(txn, mail);

    visit_title(visit, "Mail %u", mail);
    put_steps(visit, mail);
    put_mail_heading(visit, txn, mail);
    put_label_form(visit, &(struct label_form){ visit->url, "Label",
                                                .is_excluded = row.flags & MAIL_EXCLUDED });
    if (!put_mail_body(visit, txn, mail, error))
        return false;
    put_dispute_form(visit, txn, mail);
    return true;
}

bool view_mail_html(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    mail_id mail = named_mail(visit, txn, error);
    g_autoptr(GBytes) content = mail ? mail_content(txn, mail) : NULL;
    g_autofree char *html = content && txn_finish(txn, error)
                                ? confined_inert_html(span_of_bytes(content), error)
                                : NULL;

    visit->is_mail = html != NULL;
    if (html)
        g_string_append(visit->out, html);
    return html != NULL;
}
