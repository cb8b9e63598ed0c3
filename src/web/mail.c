/* mail.c - one mail. Its body is read only by a confined parser, and none of its links is a link.
 */
#include "web/parts.h"

#include "mail/header.h"
#include "parser/confined.h"
#include "report/figure.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

enum {
    LINKS_SHOWN = 200
};

/* A long field is cut short, but never the address that it holds. */
static void put_header_field(GString *out, struct span header, const char *name,
                             const char *address)
{
    enum {
        CHARACTERS_SHOWN = 120
    };
    struct span value = header_find(header, name);
    g_autofree char *whole = value.data ? header_decode(value) : NULL;

    if (!whole)
        return;

    bool is_long = g_utf8_strlen(whole, -1) > CHARACTERS_SHOWN;

    if (is_long)
        *g_utf8_offset_to_pointer(whole, CHARACTERS_SHOWN) = '\0';
    put(out, "<p class=\"line field\"><b>%s</b><span><bdi>%s</bdi>%s<bdi>%s</bdi></span></p>\n",
        name, whole, is_long ? "… " : "", is_long && !strstr(whole, address) ? address : "");
}

static void put_search_link(GString *out, const char *term, const char *value, const char *caption)
{
    g_autofree char *url = url_of("/mails", "", term, value);

    if (*value)
        put(out, "<a href=\"%s\">%s</a>", url, caption);
}

/* A line for each run and track. */
static void put_verdicts(GString *out, const GArray *all)
{
    const struct mail_verdict *verdicts = (const void *)all->data;

    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && verdicts[end].run == verdicts[first].run &&
               verdicts[end].track == verdicts[first].track)
            end++;
        put(out, "<p class=\"verdicts\"><b>%s, run %s</b>",
            verdicts[first].track == TRACK_FULL ? "Filters" : "Blocklists", verdicts[first].run);
        put_outcomes(out, verdicts + first, end - first);
        put(out, "</p>\n");
    }
}

bool put_mail_heading(visit_t *visit, mail_view_t *mail, GError **error)
{
    struct span header = header_within_limit(span_of_bytes(mail->content));
    g_autofree char *campaign = g_strdup_printf("%u", mail->campaign);
    GString *out = visit->out;

    if (!lab_mail_verdicts(visit->lab, &visit->query, mail, error))
        return false;
    put(out, "<header class=\"mail\"><h1><bdi>%s</bdi></h1>\n<p>",
        *mail->subject ? mail->subject : "(no subject)");
    put_label_pill(out, mail);
    put(out, " Mail %u of the feed %s, <time>%s UTC</time></p>\n", mail->id, mail->feed,
        figure_time(mail->arrived).str);
    put_header_field(out, header, "From", mail->sender);
    put_header_field(out, header, "Reply-To", "");
    put_header_field(out, header, "To", "");
    put_verdicts(out, mail->verdicts);
    put(out, "<nav aria-label=\"Mail like this\">");
    put_search_link(out, "campaign", campaign, "Its campaign");
    put_search_link(out, "sender", mail->sender, "Same sender");
    put_search_link(out, "ip", ip_text(&mail->ip).str, "Same IP");
    put(out, "</nav></header>\n");
    return true;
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
        /* The origin lets the console's script measure the frame. No script runs in it. */
        put(out,
            "<p class=\"warning\" id=\"blank\" hidden>This mail's HTML shows nothing by itself: it "
            "is empty, hidden, or only links to what is not loaded. Any text is below.</p>\n"
            "<iframe sandbox=\"allow-same-origin\" src=\"/mail/%u/html\" title=\"The mail, as its "
            "reader would see it\"></iframe>\n",
            mail);
        page_put(page, BLOCK_NOTE,
                 "Nothing in it runs, loads or can be followed. A dashed box stands for an image "
                 "from elsewhere. Point at a link to see where it leads.");
        page_fold(page, "Text");
    }
    page_quote(page, span_of(*text ? text : "(no text)"));
    if (*html)
        page_unfold(page);
    if (*links->urls)
        put_links(page, links);
    links_free(links);
}

static void put_content(GString *out, const mail_view_t *mail)
{
    struct span content = span_of_bytes(mail->content);
    page_t *page = page_begin_in_console(out, "");

    put(out, "<section class=\"content\" aria-label=\"The mail\">\n");
    if (mail->is_pruned)
        page_put(page, BLOCK_NOTE, "Its body has been pruned.");
    else
        put_parsed(out, page, mail->id, content);
    page_fold(page, "Header");
    page_quote(page, header_section(header_within_limit(content)));
    page_unfold(page);
    put_attachments(page, mail->files);
    page_end(page);
    put(out, "</section>\n");
}

bool put_mail_body(visit_t *visit, const mail_view_t *mail, GError **error)
{
    put(visit->out, "<div class=\"columns\">\n");
    put_content(visit->out, mail);
    put(visit->out, "<div class=\"evidence\">\n");

    page_t *page = page_begin_in_console(visit->out, "");
    bool explained = lab_explain(visit->lab, &visit->query, mail->id, false, page, error);

    page_end(page);
    put(visit->out, "</div></div>\n");
    return explained;
}

static bool read_mail(visit_t *visit, mail_view_t *mail, GError **error)
{
    bool is_read = lab_mail(visit->lab, visit->operand, mail, error);

    if (mail->id == 0)
        visit->status = HTTP_NOTFOUND;
    return is_read;
}

static void put_steps(visit_t *visit, mail_id mail)
{
    g_autofree char *query = query_text(&visit->query, visit->query_fields);
    g_autoptr(GString) opening = g_string_new(query);
    g_autofree char *list = url_with_id("/mails", query, "at", mail);

    query_add(opening, "open", "yes");
    put(visit->out, "<nav class=\"pager\" aria-label=\"Other mail\">");
    put_key_link(visit->out, g_strdup_printf("%s#m%u", list, mail), "l", "List");
    put_key_link(visit->out, url_with_id("/mails", opening->str, "after", mail), "b", "Back");
    put_key_link(visit->out, url_with_id("/mails", opening->str, "before", mail), "j", "Next");
    put(visit->out, "</nav>\n");
}

bool view_mail(visit_t *visit, GError **error)
{
    g_auto(mail_view_t) mail = { 0 };

    if (!read_mail(visit, &mail, error))
        return false;
    visit_title(visit, "Mail %u", mail.id);
    put_steps(visit, mail.id);
    if (!put_mail_heading(visit, &mail, error))
        return false;
    if (mail.dispute)
        put(visit->out,
            "<p class=\"warning\">This label is the ruling of <a href=\"/dispute/%u\">dispute "
            "%u</a>. A decision here overrules it.</p>\n",
            (unsigned)mail.dispute, (unsigned)mail.dispute);
    put_label_form(visit, &(struct label_form){ visit->url,
                                                "Label",
                                                { .id = visit->operand },
                                                .is_excluded = mail.is_excluded });
    if (!put_mail_body(visit, &mail, error))
        return false;
    put_dispute_form(visit, &mail);
    return true;
}

bool view_mail_html(visit_t *visit, GError **error)
{
    g_auto(mail_view_t) mail = { 0 };
    g_autofree char *html = read_mail(visit, &mail, error)
                                ? confined_inert_html(span_of_bytes(mail.content), error)
                                : NULL;

    visit->is_mail = html != NULL;
    if (html)
        g_string_append(visit->out, html);
    return html != NULL;
}
