/* disputes.c - opening, reading and deciding disputes. */
#include "web/parts.h"

#include "base/error.h"
#include "base/text.h"
#include "lab/official/official.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

void put_dispute_form(visit_t *visit, mail_id mail)
{
    g_autoptr(GPtrArray) periods = lab_choices(visit->lab, "period");
    g_autofree char *id = g_strdup_printf("%u", mail);

    if (periods->len == 0)
        return;
    put(visit->out, "<section><h2>Open a dispute</h2>\n");
    put_post_form(visit, "/disputes", "fields");
    put_hidden(visit->out, "mail", id);
    put_hidden(visit->out, "run", visit->query.run);
    put_select(visit->out, "Whose result is contested", "product", NULL, NULL,
               lab_choices(visit->lab, "product"));
    put_required(visit->out, "The vendor's claim", "reason", "");
    put_checkbox(visit->out, "Admit it although it is late", "late", false);
    put(visit->out, "<button class=\"primary\">Open</button></form></section>\n");
}

bool view_disputes(visit_t *visit, GError **error)
{
    page_t *page = page_begin_in_console(visit->out, "");
    listing_t *listing = listing_on_page(page, NULL);
    bool done = lab_disputes(visit->lab, false, listing, error);

    put_heading(
        visit, "Disputes",
        "A vendor may contest a result of an official period. Open a dispute on the mail's page.");
    listing_free(listing);
    page_end(page);
    return done;
}

static void put_ruling_form(visit_t *visit)
{
    GString *out = visit->out;

    put(out, "<section><h2>Decide</h2>\n");
    put_post_form(visit, visit->path, "fields");
    put(out, "<label>Ruling<select name=\"ruling\" required><option value=\"\">choose</option>"
             "<option value=\"reject\">Reject: the result stands</option>"
             "<optgroup label=\"Accept, for all products\">");
    for (const char *const *word = category_words; *word; word++)
        put(out, "<option value=\"%s\">The mail is %s</option>", *word, *word);
    put(out, "<option value=\"exclude\">Exclude the mail</option></optgroup>"
             "<optgroup label=\"Accept, for this product alone\">");
    for (const char *const *word = corrected_verdict_words; *word; word++)
        put(out, "<option value=\"%s\">The trial counts as %s</option>", *word, *word);
    put(out, "</optgroup></select></label>\n");
    put_required(out, "Why", "reason", "");
    put(out, "<button class=\"primary\">Decide</button></form></section>\n");
}

bool view_dispute(visit_t *visit, GError **error)
{
    g_autoptr(GString) course = g_string_new(NULL);
    page_t *page = page_begin_in_console(course, "");
    g_autofree struct dispute *dispute = lab_dispute_page(visit->lab, visit->operand, page, error);

    page_end(page);
    if (!dispute) {
        visit->status = HTTP_NOTFOUND;
        return false;
    }

    g_autofree char *title = g_strdup_printf("Dispute %" PRIu64, dispute->number);
    g_autofree char *path = g_strdup_printf("/mail/%u", dispute->mail);

    put_heading(visit, title, NULL);
    put(visit->out, "<nav class=\"pager\">");
    put_key_link(visit->out, url_of(path, "", "run", dispute->run), "o",
                 "The mail and its evidence");
    g_string_append_printf(visit->out, "</nav>\n%s", course->str);
    if (dispute->state == DISPUTE_OPEN)
        put_ruling_form(visit);
    return true;
}

bool open_dispute(visit_t *visit, GError **error)
{
    struct complaint complaint = { visit_field(visit, "run"), visit_field(visit, "product"),
                                   visit_field(visit, "mail"),
                                   .admit_late = visit_field(visit, "late") != NULL };
    g_auto(document_t) result = { 0 };

    if (!complaint.product || !complaint.mail)
        return fail_usage(error, "a dispute needs a mail and a product");
    return lab_dispute_open(visit->lab, &complaint, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/disputes"), &result);
}

bool decide_dispute(visit_t *visit, GError **error)
{
    const char *ruling = visit_field(visit, "ruling");
    struct decision decision = { visit->operand, .accepts = g_strcmp0(ruling, "reject") != 0 };
    g_auto(document_t) result = { 0 };

    if (!ruling)
        return fail_usage(error, "no ruling was chosen");
    if (words_find(corrected_verdict_words, ruling) >= 0)
        decision.verdict = ruling;
    else if (g_str_equal(ruling, "exclude"))
        decision.exclude = true;
    else if (decision.accepts)
        decision.categories = ruling;
    return lab_dispute_decide(visit->lab, &decision, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/disputes"), &result);
}
