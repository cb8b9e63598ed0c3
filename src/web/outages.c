/* outages.c - accepting and revoking times in which a product is not scored. */
#include "base/error.h"
#include "lab/official/outage.h"
#include "report/figure.h"
#include "web/filters.h"
#include "web/markup.h"
#include "web/views.h"

static void put_outage(visit_t *visit, const struct outage *outage)
{
    g_autofree char *accepted = signature_format(&outage->accepted);
    g_autofree char *revoked = outage->revoked.when ? signature_format(&outage->revoked) : NULL;
    g_autofree char *action = g_strdup_printf("/outage/%" PRIu64, outage->number);

    put(visit->out,
        "<section><h2>Outage %u: %s</h2>\n<p>From %s until %s UTC.</p>\n<p class=\"note\">Accepted "
        "%s</p>\n",
        (unsigned)outage->number, outage->product, figure_time(outage->from).str,
        figure_time(outage->to).str, accepted);
    if (revoked) {
        put(visit->out, "<p class=\"warning\">Revoked %s</p>\n", revoked);
    } else {
        put_post_form(visit, action, "fields");
        put_required(visit->out, "Why it is revoked", "reason", "");
        put(visit->out, "<button>Revoke</button></form>\n");
    }
    put(visit->out, "</section>\n");
}

bool view_outages(visit_t *visit, GError **error)
{
    g_autoptr(GPtrArray) outages = lab_outages(visit->lab, error);
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));

    if (!outages)
        return false;
    put_heading(visit, "Outages",
                "While the lab accepts that a product was down, its trials are left out of its "
                "score, right or wrong.");
    put(visit->out, "<section><h2>Accept an outage</h2>\n");
    put_post_form(visit, "/outages", "fields");
    put_select(visit->out, "Product", "product", NULL, "all products",
               lab_choices(visit->lab, "product"));
    put_required(visit->out, "From (UTC)", "from", "2026-02-10 08:00");
    put_required(visit->out, "To (UTC)", "to", "2026-02-10 08:00");
    put_required(visit->out, "Why", "reason", "");
    put(visit->out, "<button class=\"primary\">Accept</button></form></section>\n");
    for (guint i = outages->len; i-- > 0;)
        put_outage(visit, outages->pdata[i]);
    return txn_finish(txn, error);
}

bool add_outage(visit_t *visit, GError **error)
{
    struct outage_request request = { visit_field(visit, "product"), visit_field(visit, "from"),
                                      visit_field(visit, "to") };
    g_auto(document_t) result = { 0 };

    if (!request.from || !request.to)
        return fail_usage(error, "an outage needs a beginning and an end");
    return lab_outage_add(visit->lab, &request, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/outages"), &result);
}

bool revoke_outage(visit_t *visit, GError **error)
{
    g_auto(document_t) result = { 0 };

    return lab_outage_revoke(visit->lab, visit->operand, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/outages"), &result);
}
