/* disputes.c - opening, reading and deciding disputes. */
#include "web/parts.h"

#include "base/error.h"
#include "base/text.h"
#include "lab/official/official.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

void put_dispute_form(visit_t *visit, const mail_view_t *mail)
{
    const struct mail_verdict *verdicts = (const void *)mail->verdicts->data;
    g_autoptr(GPtrArray) periods = lab_choices(visit->lab, &(struct query){ 0 }, "period");
    g_autoptr(GPtrArray) products = g_ptr_array_new();
    g_autofree char *id = g_strdup_printf("%u", mail->id);

    for (guint i = 0; i < mail->verdicts->len; i++)
        if (!g_str_equal(verdicts[i].outcome, "pending") &&
            !g_ptr_array_find(products, verdicts[i].product, NULL))
            g_ptr_array_add(products, (char *)verdicts[i].product);
    if (periods->len == 0 || products->len == 0)
        return;
    put(visit->out, "<section><h2>Open a dispute</h2>\n");
    open_post_form(visit, "/disputes", "fields");
    put_hidden(visit->out, "mail", id);
    put_hidden(visit->out, "run", visit->query.run);
    put_select(visit,
               (struct field_spec){ "Whose result is contested", "product", NULL, "choose", true },
               products);
    put_input(visit, (struct field_spec){ "The vendor's claim", "reason", .is_required = true });
    put_checkbox(visit, (struct field_spec){ "Admit it although it is late", .name = "late" });
    close_post_form(visit, "Open");
    put(visit->out, "</section>\n");
}

bool view_disputes(visit_t *visit, GError **error)
{
    page_t *page = page_begin_in_console(visit->out, "");
    listing_t *listing = listing_on_page(page, NULL);
    bool done = lab_disputes(visit->lab, false, listing, error);

    put_heading(
        visit, "Disputes",
        "A vendor may contest a result of an official period. Open a dispute on the mail's page.");
    listing_if_empty(listing, "There is no dispute.");
    listing_free(listing);
    page_end(page);
    return done;
}

static void put_ruling_form(visit_t *visit, const char *mail)
{
    g_autoptr(GPtrArray) rulings = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(rulings, g_strdup("reject\tReject: the result stands"));
    for (const char *const *word = category_words; *word; word++)
        g_ptr_array_add(rulings,
                        g_strdup_printf("%s\tFor all products: the mail is %s", *word, *word));
    g_ptr_array_add(rulings, g_strdup("exclude\tFor all products: exclude the mail"));
    for (const char *const *word = corrected_verdict_words; *word; word++)
        g_ptr_array_add(rulings,
                        g_strdup_printf("%s\tFor this product: it counts as %s", *word, *word));
    put(visit->out, "<section><h2>Decide</h2>\n");
    warn_if_closed(visit, &(struct query){ .id = mail });
    open_post_form(visit, visit->path, "fields");
    put_select(visit, (struct field_spec){ "Ruling", "ruling", NULL, "choose", true }, rulings);
    put_input(visit, (struct field_spec){ "Why", "reason", .is_required = true });
    close_post_form(visit, "Decide");
    put(visit->out, "</section>\n");
}

bool view_dispute(visit_t *visit, GError **error)
{
    g_autoptr(GString) course = g_string_new(NULL);
    page_t *page = page_begin_in_console(course, "");
    g_autofree struct dispute *dispute = lab_dispute_page(visit->lab, visit->operand, page, error);
    g_auto(mail_view_t) mail = { 0 };

    page_end(page);
    if (!dispute) {
        visit->status = HTTP_NOTFOUND;
        return false;
    }

    g_autofree char *title = g_strdup_printf("Dispute %" PRIu64, dispute->number);
    g_autofree char *purpose =
        g_strdup_printf("The vendor of %s contests its result on this mail.", dispute->product);
    g_autofree char *id = g_strdup_printf("%u", dispute->mail);

    visit->query.run = g_strdup(dispute->run);

    g_autofree char *terms = query_text(&visit->query, QUERY_RUN);

    put_heading(visit, title, purpose);
    if (!lab_mail(visit->lab, id, &mail, error) || !put_mail_heading(visit, &mail, error))
        return false;
    if (dispute->state == DISPUTE_LABEL_CORRECTED && mail.dispute != dispute->number)
        put(visit->out,
            "<p class=\"warning\">The label has been decided again since this ruling.</p>\n");
    put(visit->out, "<nav class=\"pager\">");
    put_key_link(visit->out, mail_url(mail.id, terms), "o", "The mail and its evidence");
    g_string_append_printf(visit->out, "</nav>\n%s", course->str);
    if (dispute->state == DISPUTE_OPEN)
        put_ruling_form(visit, id);
    return true;
}

/* The result is the dispute as a terminal shows it, and the list has that already. */
static bool report_on_list(visit_t *visit, document_t *result, const char *sentence)
{
    g_string_assign(result->text, sentence);
    return visit_report(visit, g_strdup("/disputes"), result);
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
           report_on_list(visit, &result, "The dispute is open.");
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
           report_on_list(visit, &result, "The dispute is decided.");
}
