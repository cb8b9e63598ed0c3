/* partial_check.c - a product's test points, with advice on what they show. */
#include "lab/testing/partial_check.h"

#include "base/text.h"
#include "partial/consult.h"
#include "partial/lookup_types.h"
#include "report/explain/partial.h"

static char *harmless_item(const struct partial_product *product)
{
    const char *example = product->input == INPUT_IP && !product->ipv4
                              ? "2001:db8::1"
                              : input_traits[product->input].example;

    return product->hash == HASH_NONE ? g_strdup(example) : item_hash_of(product->hash, example);
}

static const char *advice(enum cause health, const struct partial_product *product)
{
    switch (health) {
    case CAUSE_LIST_DEAD:
        return "if it has another test point or none, set test_listed to that or to false";
    case CAUSE_LISTS_EVERYTHING:
        return "its zone may be parked, or this resolver over its quota";
    case CAUSE_LIST_REFUSES:
        return lookup_ops_of(product->type)->if_refused;
    case CAUSE_RESOLVER_REWRITES:
        return "use one that passes on 127.0.0.0/8 and NXDOMAIN unchanged";
    default:
        return lookup_ops_of(product->type)->if_silent;
    }
}

static void note_lookup(GString *notes, const char *role, const struct lookup *lookup)
{
    g_autofree char *item = text_printable(span_of(lookup->item));
    g_autofree char *reply = reply_describe(&lookup->reply);
    g_autofree char *reason = reason_describe(lookup);
    g_autofree char *latency = duration_format(lookup->reply.latency);

    g_string_append_printf(notes, "%s%s: %s, in %s: %s%s%s\n", role, item,
                           answer_words[lookup->finding.answer], latency, reply,
                           reason ? "; TXT " : "", reason ? reason : "");
}

static bool report(const struct consultation *consultation, GString *notes)
{
    const struct partial_product *product = consultation->product->partial;
    const struct lookup *sample = consultation->items.lookups;
    enum cause fault = consultation->check.health;

    for (size_t i = 0; i < consultation->points.count; i++)
        note_lookup(notes, "test point ", &consultation->points.lookups[i]);
    if (sample) {
        note_lookup(notes, "", sample);
        fault = sample->finding.cause;
    }
    if (fault != CAUSE_NONE) {
        g_string_append_printf(notes, "%s; %s\n", cause_text(fault), advice(fault, product));
        return false;
    }
    if (!product->test_listed && !product->file)
        g_string_append(notes, "warning: without test_listed, a product that lists nothing at all "
                               "cannot be told from a working one\n");
    if (sample && sample->finding.answer == ANSWER_LISTED)
        g_string_append(notes, "warning: it lists an example, and so perhaps everything\n");
    return true;
}

bool partial_check(const struct product *product, GString *notes)
{
    struct consultation consultation = { .product = product };
    g_autofree char *example = harmless_item(product->partial);

    if (test_point_count(product->partial) == 0)
        inquiry_add_item(&consultation.items, example, SOURCE_CLIENT);
    consult(&consultation, 1);

    bool is_fit = !consultation.error && report(&consultation, notes);
    if (consultation.error) {
        g_autofree char *message = text_printable(span_of(consultation.error->message));

        g_string_append_printf(notes, "%s\n", message);
    }
    consultation_clear(&consultation);
    return is_fit;
}
