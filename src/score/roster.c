/* roster.c - the products of one track that a run holds, with the rulings on each. */
#include "score/roster.h"

#include "base/text.h"
#include "store/official/closing.h"

static GPtrArray *outages_within(txn_t *txn, const struct roster_request *request,
                                 const char *product)
{
    GPtrArray *outages = outages_in_force(txn, product);
    usec_t from = request->run->live ? request->from : request->run->created;
    usec_t to = request->run->live ? request->to : 0;

    for (guint i = outages->len; i-- > 0;) {
        const struct outage *outage = outages->pdata[i];

        if (outage->to <= from || (to != 0 && outage->from >= to))
            g_ptr_array_remove_index(outages, i);
    }
    return outages;
}

static bool was_public(txn_t *txn, const struct roster_request *request,
                       const struct scope_product *product)
{
    const run_t *run = request->run;
    bool is_public = product->settings != NULL && product->settings->is_public;
    bool is_past = run->live && request->to != 0 && request->to <= wall_now();
    usec_t began = MAX(product->entry->entered, run->live ? request->from : 0);

    if ((!request->is_period && !is_past) || publicity_at(txn, product->name, began, &is_public) ||
        !request->closing)
        return is_public;

    g_auto(GStrv) frozen = closing_products(txn, request->closing, request->track, true);

    return words_find((const char *const *)frozen, product->name) >= 0;
}

/* Live mail reached the filter's trial before anything else could teach it. */
static usec_t learnt_until(const struct roster_request *request,
                           const struct scope_product *product)
{
    if (request->closing)
        return closing_learnt_until(request->closing, product->entry);
    return !request->run->live && product->settings && product->settings->full
               ? product->settings->full->learnt_until
               : 0;
}

static struct scope_product *product_new(txn_t *txn, const settings_t *settings,
                                         const struct roster_request *request, entry_t *entry)
{
    struct scope_product *product = g_new0(struct scope_product, 1);
    const struct product *today = settings_product(settings, entry->name, NULL);
    struct withdrawal withdrawal;

    product->name = entry->name;
    product->entry = entry;
    product->settings = today != NULL && today->track == entry->track ? today : NULL;
    product->shape = product_shape_read(entry->shape);
    if (request->closing && !request->closing->method_text)
        product->shape.group = product->shape.first_group; /* its ranks stay put */
    product->outages = outages_within(txn, request, entry->name);
    product->corrections = corrections_of(txn, request->run->name, entry->name);
    product->learnt_until = learnt_until(request, product);
    product->is_public = was_public(txn, request, product);
    product->withdrawn = withdrawal_get(txn, entry->name, &withdrawal) &&
                         withdrawal.effective < (request->to ? request->to : wall_now());
    return product;
}

static void product_free(void *data)
{
    struct scope_product *product = data;

    entry_free(product->entry);
    g_ptr_array_unref(product->outages);
    g_ptr_array_unref(product->corrections);
    g_free(product);
}

GPtrArray *roster_read(txn_t *txn, const settings_t *settings, const struct roster_request *request)
{
    g_autoptr(GPtrArray) entries = entry_list(txn, request->run->number, request->track);
    GPtrArray *products = g_ptr_array_new_with_free_func(product_free);

    while (entries->len > 0) {
        struct scope_product *product =
            product_new(txn, settings, request, g_ptr_array_steal_index(entries, 0));

        bool came_later =
            request->closing && !closing_holds_entry(request->closing, product->entry);

        if (came_later || (request->public_only && (!product->is_public || product->withdrawn)))
            product_free(product);
        else
            g_ptr_array_add(products, product);
    }
    return products;
}
