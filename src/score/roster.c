/* roster.c - the products of one track that a run holds, with the rulings on each. */
#include "score/scope.h"

#include "base/text.h"

#include <stdlib.h>

static GPtrArray *outages_within(const scope_t *scope, const char *product)
{
    GPtrArray *outages = outages_in_force(scope->txn, product);
    usec_t from = scope->run->live ? scope->from : scope->run->created;
    usec_t to = scope->run->live ? scope->to : 0;

    for (guint i = outages->len; i-- > 0;) {
        const struct outage *outage = outages->pdata[i];

        if (outage->to <= from || (to != 0 && outage->from >= to))
            g_ptr_array_remove_index(outages, i);
    }
    return outages;
}

/* In a period, or any live time that is over, it is as public as it was when its test began. */
static bool was_public(const scope_t *scope, const struct scope_product *product)
{
    bool is_public = product->settings != NULL && product->settings->is_public;
    bool is_past = scope->run->live && scope->to != 0 && scope->to <= wall_now();
    usec_t began = MAX(product->entry->entered, scope->run->live ? scope->from : 0);

    if ((!scope->period && !is_past) ||
        publicity_at(scope->txn, product->name, began, &is_public) || !scope->closing)
        return is_public;

    g_auto(GStrv) frozen =
        closing_products(scope->txn, scope->closing, product->entry->track, true);

    return words_find((const char *const *)frozen, product->name) >= 0;
}

/* Live mail reached the filter's trial before anything else could teach it. */
static usec_t learnt_until(const scope_t *scope, const struct scope_product *product)
{
    if (scope->closing)
        return closing_learnt_until(scope->closing, product->entry);
    return !scope->run->live && product->settings && product->settings->full
               ? product->settings->full->learnt_until
               : 0;
}

static struct scope_product *product_new(const scope_t *scope, entry_t *entry)
{
    struct scope_product *product = g_new0(struct scope_product, 1);
    const struct product *today = settings_product(scope->settings, entry->name, NULL);
    struct withdrawal withdrawal;

    product->name = entry->name;
    product->entry = entry;
    product->settings = today != NULL && today->track == entry->track ? today : NULL;
    product->shape = product_shape_read(entry->shape);
    if (scope->closing && !scope->closing->method_text)
        product->shape.group = product->shape.first_group; /* its ranks stay put */
    product->is_recorded = g_strcmp0(product->shape.type, transport_words[TRANSPORT_RECORDED]) == 0;
    product->outages = outages_within(scope, entry->name);
    product->corrections = corrections_of(scope->txn, scope->run->name, entry->name);
    product->learnt_until = learnt_until(scope, product);
    product->is_public = was_public(scope, product);
    product->withdrawn = withdrawal_get(scope->txn, entry->name, &withdrawal) &&
                         withdrawal.effective < (scope->to ? scope->to : wall_now());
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

GPtrArray *scope_roster(const scope_t *scope, enum track_kind track)
{
    g_autoptr(GPtrArray) entries = entry_list(scope->txn, scope->run->number, track);
    GPtrArray *products = g_ptr_array_new_with_free_func(product_free);

    while (entries->len > 0) {
        struct scope_product *product = product_new(scope, g_ptr_array_steal_index(entries, 0));
        bool came_later = scope->closing && !closing_holds_entry(scope->closing, product->entry);

        if (came_later || (scope->public_only && (!product->is_public || product->withdrawn)))
            product_free(product);
        else
            g_ptr_array_add(products, product);
    }
    return products;
}

bool outage_holds(const struct scope_product *product, usec_t moment)
{
    for (guint i = 0; i < product->outages->len; i++) {
        const struct outage *outage = product->outages->pdata[i];

        if (outage->from <= moment && moment < outage->to)
            return true;
    }
    return false;
}

static int by_mail(const void *key, const void *member)
{
    mail_id a = *(const mail_id *)key, b = (*(const struct correction *const *)member)->mail;

    return (a > b) - (a < b);
}

const struct correction *correction_for(const struct scope_product *product, mail_id mail)
{
    const GPtrArray *corrections = product->corrections;

    if (corrections->len == 0)
        return NULL; /* bsearch must not be given the null pointer of an empty array */

    void **found = bsearch(&mail, corrections->pdata, corrections->len, sizeof(void *), by_mail);

    return found ? *found : NULL;
}

usec_t scope_end_of_learning(const scope_t *scope)
{
    usec_t end = 0;

    for (guint i = 0; i < scope->products->len; i++)
        end = MAX(end, ((const struct scope_product *)scope->products->pdata[i])->learnt_until);
    return end;
}
