/* disputes.c - opening, reading and deciding disputes. */
#include "web/disputes.h"

#include "base/error.h"
#include "base/text.h"
#include "lab/official/disputes.h"
#include "report/explain/history.h"
#include "report/figure.h"
#include "web/filters.h"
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

static void put_dispute(GString *out, const struct dispute *dispute)
{
    put(out,
        "<li><a href=\"/dispute/%u\"><span class=\"who\">%s<small>dispute %u</small></span>"
        "<span class=\"what\">%s</span><span class=\"pill label %s\">%s</span>"
        "<span class=\"when\">%s<small>mail %u</small></span></a></li>\n",
        (unsigned)dispute->number, dispute->product, (unsigned)dispute->number,
        dispute->opened.reason ? dispute->opened.reason : "",
        dispute->state == DISPUTE_OPEN ? "yellow" : "grey", dispute_state_word(dispute->state),
        figure_day(dispute->opened.when).str, dispute->mail);
}

bool view_disputes(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    put_heading(
        visit, "Disputes",
        "A vendor may contest a result of an official period. Open a dispute on the mail's page.");
    put(visit->out, "<section class=\"list\"><p class=\"count\">%s</p>\n<ol class=\"mails\">\n",
        figure_counted(disputes->len, "dispute").str);
    for (guint i = disputes->len; i-- > 0;)
        put_dispute(visit->out, disputes->pdata[i]);
    put(visit->out, "</ol></section>\n");
    return txn_finish(txn, error);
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
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree struct dispute *dispute = dispute_choose(txn, visit->operand, error);

    if (!dispute) {
        visit->status = HTTP_NOTFOUND;
        return false;
    }

    g_autoptr(GPtrArray) logs = dispute_logs(txn, dispute->number);
    g_autofree char *title = g_strdup_printf("Dispute %" PRIu64, dispute->number);
    g_autofree char *path = g_strdup_printf("/mail/%u", dispute->mail);
    page_t *page = page_begin_in_console(visit->out, "");

    put_heading(visit, title, NULL);
    put(visit->out, "<nav class=\"pager\">");
    put_key_link(visit->out, url_of(path, "", "run", dispute->run), "o",
                 "The mail and its evidence");
    put(visit->out, "</nav>\n");
    explain_dispute_course(page, txn, dispute);
    for (guint i = 0; i < logs->len; i++) {
        const struct dispute_log *log = logs->pdata[i];

        page_fold(page, log->name);
        page_quote(page, log->content);
        page_unfold(page);
    }
    page_end(page);
    if (dispute->state == DISPUTE_OPEN)
        put_ruling_form(visit);
    return txn_finish(txn, error);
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
