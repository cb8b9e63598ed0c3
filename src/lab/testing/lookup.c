/* lookup.c - which product is asked what, and its answers. */
#include "lab/testing/testing.h"

#include "base/log.h"
#include "lab/testing/enrol.h"
#include "mail/links/url.h"
#include "partial/consult.h"
#include "partial/items.h"
#include "report/explain/explain.h"

static bool choose_products(const settings_t *settings, char **names, GArray *consultations,
                            GError **error)
{
    g_autoptr(GPtrArray) products = products_named(settings, names, error);

    if (!products)
        return false;
    for (guint i = 0; i < products->len; i++) {
        struct consultation one = { .product = products->pdata[i] };

        if (one.product->partial)
            g_array_append_val(consultations, one);
        else if (names)
            return fail_usage(error, "%s takes whole mails, not lookups", one.product->name);
    }
    return consultations->len > 0 ||
           fail_usage(error, "the lab has no product of the type dns, http or file");
}

static void add_item(const char *item, const char *plain, void *inquiry)
{
    inquiry_add(inquiry, &(struct lookup){ .item = item, .plain = plain, .source = SOURCE_LINK });
}

/* These are inner names and addresses, which are otherwise never asked about. */
static bool is_test_point(const subject_t *subject, const struct partial_product *product)
{
    struct ip ip;

    if (subject->kind == SUBJECT_IP)
        return ip_parse(subject->text, &ip) && ip_is_loopback(&ip) &&
               product_takes_ip(product, &ip);
    return g_strcmp0(subject->text, product->test_listed) == 0 ||
           g_strcmp0(subject->text, product->test_clear) == 0;
}

static bool add_operand(const char *text, GArray *consultations, GError **error)
{
    g_auto(subject_t) subject = { 0 };
    bool taken = false;

    if (!subject_parse(text, &subject))
        return fail_usage(
            error, "\"%s\" is no IP address, domain or URL, nor a mail address or a file's hash",
            text);
    for (guint i = 0; i < consultations->len; i++) {
        struct consultation *one = &g_array_index(consultations, struct consultation, i);
        struct item_sink sink = item_sink_start(one->product, add_item, &one->items);
        size_t before = one->items.count;

        if (is_test_point(&subject, one->product->partial))
            add_item(subject.text, NULL, &one->items);
        else
            items_of_subject(&sink, &subject);
        taken |= one->items.count > before;
    }
    if (!taken)
        log_warning("%s: %s", text,
                    subject.host && host_is_inner(subject.host)
                        ? "a private address is never looked up, nor is an inner name"
                        : "no product takes this kind of item");
    return true;
}

static void list_lookup(listing_t *listing, const struct product *product,
                        const struct lookup *lookup)
{
    g_autofree char *finding = finding_describe(&lookup->finding, product);
    g_autofree char *reply = reply_describe(&lookup->reply);
    g_autofree char *reason = reason_describe(lookup);
    g_autofree char *latency = duration_format(lookup->reply.latency);
    g_autoptr(GString) told = g_string_new(finding);
    bool has_reply = lookup->reply.failure == CAUSE_NONE;

    if (product->partial->allowlist)
        g_string_append(told, " [allowlist]");
    if (lookup->plain)
        g_string_append_printf(told, "; the hash of %s", lookup->plain);
    if (has_reply || lookup->reply.bytes.len > 0)
        g_string_append_printf(told, "; %s", reply);
    if (reason)
        g_string_append_printf(told, "; TXT %s", reason);
    listing_text(listing, product->name);
    listing_text(listing, lookup->item);
    listing_text(listing, answer_words[lookup->finding.answer]);
    listing_text(listing, lookup->finding.cause ? cause_words[lookup->finding.cause] : NULL);
    listing_number(listing, lookup->finding.score);
    listing_text(listing, reply);
    listing_text(listing, reason);
    listing_seconds(listing, has_reply, lookup->reply.latency);
    listing_say(listing, has_reply ? latency : "-");
    listing_text(listing, told->str);
}

/* False if a product could not be asked at all. */
static bool list_answers(listing_t *listing, const GArray *consultations)
{
    static const struct listing_column columns[] = {
        { "product", .title = "PRODUCT" },
        { "item", .title = "ITEM" },
        { .key = "answer" },
        { .key = "cause" },
        { .key = "score" },
        { .key = "reply" },
        { .key = "reason" },
        { "seconds", .title = "TIME", .kind = COLUMN_NUMBER },
        { .title = "ANSWER" },
        { 0 },
    };
    bool all_asked = true;

    listing_columns(listing, columns);
    for (guint i = 0; i < consultations->len; i++) {
        const struct consultation *one = &g_array_index(consultations, struct consultation, i);

        if (one->error)
            log_warning("%s", one->error->message);
        all_asked &= !one->error;
        for (size_t k = 0; !one->error && k < one->items.count; k++)
            list_lookup(listing, one->product, &one->items.lookups[k]);
    }
    return all_asked;
}

bool lab_lookup(const char *folder, char **products, char *const *items, listing_t *listing,
                GError **error)
{
    g_autoptr(settings_t) settings = settings_load(folder, error);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct consultation));

    g_array_set_clear_func(all, (GDestroyNotify)consultation_clear);
    if (!settings || !choose_products(settings, products, all, error))
        return false;
    for (; *items; items++)
        if (!add_operand(*items, all, error))
            return false;
    for (guint i = all->len; i-- > 0;)
        if (g_array_index(all, struct consultation, i).items.count == 0)
            g_array_remove_index(all, i);
    if (all->len == 0)
        return fail(error, "nothing to ask");
    consult((struct consultation *)(void *)all->data, all->len);
    return list_answers(listing, all);
}
