/* cmd_lookup.c - asks the partial products about items now, and stores nothing. */
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "mail/links/host.h"
#include "partial/consult.h"
#include "partial/subject.h"
#include "report/explain/partial.h"

static bool choose_products(const settings_t *settings, char **names, GArray *consultations,
                            GError **error)
{
    for (guint i = 0; names ? names[i] != NULL : i < settings->products->len; i++) {
        struct consultation one = {
            .product =
                names ? settings_product(settings, names[i], error) : settings->products->pdata[i],
        };

        if (!one.product)
            return false;
        if (one.product->partial)
            g_array_append_val(consultations, one);
        else if (names)
            return fail_usage(error, "%s takes whole mails, not lookups", names[i]);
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

struct widths {
    int product, item;
};

static struct widths measure(const GArray *consultations)
{
    struct widths widths = { sizeof "PRODUCT" - 1, sizeof "ITEM" - 1 };

    for (guint i = 0; i < consultations->len; i++) {
        const struct consultation *one = &g_array_index(consultations, struct consultation, i);

        widths.product = MAX(widths.product, (int)strlen(one->product->name));
        for (size_t k = 0; k < one->items.count; k++)
            widths.item = MAX(widths.item, (int)strlen(one->items.lookups[k].item));
    }
    return widths;
}

static void print_lookup(const struct product *product, const struct lookup *lookup,
                         struct widths widths, records_t *records)
{
    g_autofree char *finding = finding_describe(&lookup->finding, product);
    g_autofree char *reply = reply_describe(&lookup->reply);
    g_autofree char *reason = reason_describe(lookup);
    g_autofree char *latency = duration_format(lookup->reply.latency);
    g_autofree char *plain = text_printable(span_of(lookup->plain));
    bool has_reply = lookup->reply.failure == CAUSE_NONE;

    if (records) {
        record_text(records, product->name);
        record_text(records, lookup->item);
        record_text(records, answer_words[lookup->finding.answer]);
        record_text(records, lookup->finding.cause ? cause_words[lookup->finding.cause] : NULL);
        record_number(records, lookup->finding.score);
        record_text(records, reply);
        record_text(records, reason);
        record_seconds(records, has_reply, lookup->reply.latency);
        return;
    }
    printf("%-*s  %-*s  %9s  %s%s", widths.product, product->name, widths.item, lookup->item,
           has_reply ? latency : "-", finding, product->partial->allowlist ? " [allowlist]" : "");
    if (lookup->plain)
        printf("; the hash of %s", plain);
    if (has_reply || lookup->reply.bytes.len > 0)
        printf("; %s", reply);
    printf("%s%s\n", reason ? "; TXT " : "", reason ? reason : "");
}

/* False if a product could not be asked at all. */
static bool print_all(const GArray *consultations, records_t *records)
{
    struct widths widths = measure(consultations);
    bool all_asked = true;

    if (!records)
        printf("%-*s  %-*s  %9s  ANSWER\n", widths.product, "PRODUCT", widths.item, "ITEM", "TIME");
    for (guint i = 0; i < consultations->len; i++) {
        const struct consultation *one = &g_array_index(consultations, struct consultation, i);

        if (one->error)
            log_warning("%s", one->error->message);
        all_asked &= !one->error;
        for (size_t k = 0; !one->error && k < one->items.count; k++)
            print_lookup(one->product, &one->items.lookups[k], widths, records);
    }
    return all_asked;
}

static bool run(struct invocation *call, GError **error)
{
    static const char *const columns[] = {
        "product", "item", "answer", "cause", "score", "reply", "reason", "seconds", NULL,
    };
    g_autofree char *format = NULL;
    g_auto(GStrv) names = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("product", &names, "Only this product; may be repeated", "NAME"),
        LISTING_OPTION(&format),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 1, ANY_NUMBER, error))
        return false;

    g_autoptr(settings_t) settings = settings_load(call->folder, error);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct consultation));
    g_autoptr(records_t) records = NULL;
    g_array_set_clear_func(all, (GDestroyNotify)consultation_clear);
    if (!settings || !choose_products(settings, names, all, error))
        return false;
    for (int i = 0; i < call->count; i++)
        if (!add_operand(call->args[i], all, error))
            return false;
    for (guint i = all->len; i-- > 0;)
        if (g_array_index(all, struct consultation, i).items.count == 0)
            g_array_remove_index(all, i);
    if (all->len == 0)
        return fail(error, "nothing to ask");
    if (!listing_open(format, columns, &records, error))
        return false;
    consult((struct consultation *)(void *)all->data, all->len);
    return print_all(all, records);
}

const struct command cmd_lookup = {
    .name = "lookup",
    .operands = "ITEM...",
    .summary = "ask the lists and APIs about an IP address, domain or URL",
    .description =
        "  spamlab lookup 192.0.2.66 spam.example https://www.example.org/offer\n"
        "\n"
        "Asks each partial product about each item that it can take, and its test points too.\n"
        "An ITEM may also be a mail address, or a file's MD5, SHA-1 or SHA-256 in hex.\n"
        "Of a URL, a domain list is asked the domain and a host list the host. Nothing is\n"
        "stored, and the exit status does not depend on the answers.",
    .run = run,
};
