/* outages.c - accepting and revoking times in which a product is not scored. */
#include "base/error.h"
#include "lab/official/official.h"
#include "lab/reading/mails.h"
#include "web/markup.h"
#include "web/views.h"

static void put_revoke_form(visit_t *visit, unsigned number)
{
    g_autofree char *action = g_strdup_printf("/outage/%u", number);

    put(visit->out, "<section><h2>Revoke outage %u</h2>\n", number);
    put_post_form(visit, action, "fields");
    put_required(visit->out, "Why it is revoked", "reason", "");
    put(visit->out, "<button>Revoke</button></form></section>\n");
}

static void put_accept_form(visit_t *visit)
{
    put(visit->out, "<section><h2>Accept an outage</h2>\n");
    put_post_form(visit, "/outages", "fields");
    put_select(visit->out, "Product", "product", NULL, "all products",
               lab_choices(visit->lab, "product"));
    put_required(visit->out, "From (UTC)", "from", "2026-02-10 08:00");
    put_required(visit->out, "To (UTC)", "to", "2026-02-10 08:00");
    put_required(visit->out, "Why", "reason", "");
    put(visit->out, "<button class=\"primary\">Accept</button></form></section>\n");
}

bool view_outages(visit_t *visit, GError **error)
{
    g_autoptr(GArray) in_force = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    page_t *page = page_begin_in_console(visit->out, "");
    listing_t *listing = listing_on_page(page, NULL);
    bool done = lab_outages(visit->lab, listing, in_force, error);

    put_heading(visit, "Outages",
                "While the lab accepts that a product was down, its trials are left out of its "
                "score, right or wrong.");
    listing_free(listing);
    page_end(page);
    put_accept_form(visit);
    for (guint i = in_force->len; i-- > 0;)
        put_revoke_form(visit, (unsigned)g_array_index(in_force, uint64_t, i));
    return done;
}

bool add_outage(visit_t *visit, GError **error)
{
    struct outage_request request = { visit_field(visit, "product"), visit_field(visit, "from"),
                                      visit_field(visit, "to"), NULL };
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
