/* outages.c - accepting and revoking times in which a product is not scored. */
#include "base/error.h"
#include "lab/official/official.h"
#include "web/markup.h"
#include "web/parts.h"
#include "web/views.h"

/* It is a choice like any other, so that nobody makes it by leaving a field alone. */
#define ALL_PRODUCTS "all products"

static void put_revoke_form(visit_t *visit, unsigned number)
{
    g_autofree char *action = g_strdup_printf("/outage/%u", number);

    put(visit->out, "<section><h2>Revoke outage %u</h2>\n", number);
    open_post_form(visit, action, "fields");
    put_input(visit, (struct field_spec){ "Why it is revoked", "reason", .is_required = true });
    close_post_form(visit, "Revoke");
    put(visit->out, "</section>\n");
}

static void put_accept_form(visit_t *visit)
{
    g_autoptr(GPtrArray) products = lab_products(visit->lab, &(struct query){ 0 }, NEED_NOTHING);

    put(visit->out, "<section><h2>Accept an outage</h2>\n");
    warn_if_closed(visit, &(struct query){ 0 });
    open_post_form(visit, "/outages", "fields");
    g_ptr_array_add(products, g_strdup(ALL_PRODUCTS));
    put_select(visit, (struct field_spec){ "Product", "product", NULL, "choose", true }, products);
    put_input(visit, (struct field_spec){ "From (UTC)", "from", NULL, "2026-02-10 08:00", true });
    put_input(visit, (struct field_spec){ "To (UTC)", "to", NULL, "2026-02-10 11:30", true });
    put_input(visit, (struct field_spec){ "Why", "reason", .is_required = true });
    put_input(visit, (struct field_spec){ "Why, for the public", .name = "public-reason" });
    close_post_form(visit, "Accept");
    put(visit->out, "</section>\n");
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
                                      visit_field(visit, "to"),
                                      visit_field(visit, "public-reason") };
    g_auto(document_t) result = { 0 };

    if (!request.product || !request.from || !request.to)
        return fail_usage(error, "an outage needs a product, a beginning and an end");
    if (g_str_equal(request.product, ALL_PRODUCTS))
        request.product = NULL;
    return lab_outage_add(visit->lab, &request, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/outages"), &result);
}

bool revoke_outage(visit_t *visit, GError **error)
{
    g_auto(document_t) result = { 0 };

    return lab_outage_revoke(visit->lab, visit->operand, visit_signature(visit), &result, error) &&
           visit_report(visit, g_strdup("/outages"), &result);
}
