/* mail_items.c - picks items by a product's input and sources. */
#include "partial/items.h"

#include "intake/intake.h"
#include "mail/address.h"
#include "mail/copy/hider.h"
#include "mail/header.h"
#include "mail/links/url.h"
#include "mail/scan.h"
#include "mail/spam_report.h"
#include "store/names.h"

#define ORIGIN_SOURCES                                                                             \
    (SOURCE_BIT(SOURCE_CLIENT) | SOURCE_BIT(SOURCE_HELO) | SOURCE_BIT(SOURCE_RDNS))
#define ENVELOPE_SOURCES (ORIGIN_SOURCES | SOURCE_BIT(SOURCE_SENDER))
#define HEADER_SOURCES                                                                             \
    (SOURCE_BIT(SOURCE_FROM) | SOURCE_BIT(SOURCE_REPLY_TO) | SOURCE_BIT(SOURCE_DKIM))

struct item_finder {
    const settings_t *settings;
    const struct partial_product *product;
    traps_t *traps;
    struct trap_mark known;
    struct copy_options hiding;
    struct hider *hider; /* or NULL */
    GString *hidden;
    GHashTable *picked; /* of the mail at hand; NULL if no item can come twice */

    uint16_t feed_number; /* of the last mail */
    const struct feed *feed;

    struct item_sink sink; /* leads to pick */
    struct mail_items *items;
    enum item_source source;
};

enum {
    MAX_SOUGHT = 100,
    LONGEST_SIGN = sizeof "-at-" - 1,
};

/* The addresses that a mail went to, about which no list is ever asked. */
struct recipients {
    GTree *addresses;
    GPtrArray *sought; /* within other addresses: the first few, as they are spelled */
};

static int compare(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

static void add_all(struct recipients *recipients, struct span value)
{
    for (struct span address; address_next(&value, &address);) {
        g_tree_replace(recipients->addresses, address_normalized(address), recipients);
        if (recipients->sought->len < MAX_SOUGHT)
            g_ptr_array_add(recipients->sought, span_dup(address));
    }
}

static void add_for_clause(struct recipients *recipients, struct span value)
{
    for (size_t at; (at = span_find(value, "for")) < value.len;) {
        bool starts_word = at > 0 && is_white(value.data[at - 1]);

        value = span_after(value, at + strlen("for"));
        if (starts_word && is_white(span_at(value, 0))) {
            value = span_trim(value);
            add_all(recipients, span_take(&value, span_count_until(value, "; \t\r\n")));
        }
    }
}

/* From the envelope, and from every field of the header that names a recipient. */
static struct recipients *recipients_new(const char *envelope, struct span header)
{
    static const char *const names[] = { "To",
                                         "Cc",
                                         "Bcc",
                                         "Resent-To",
                                         "Resent-Cc",
                                         "Resent-Bcc",
                                         "*Delivered-To",
                                         "*Envelope-To",
                                         "X-Original-To",
                                         "*Apparently-To",
                                         "X-Forwarded-To",
                                         "*Rcpt-To",
                                         "*Recipient",
                                         NULL };
    struct recipients *recipients = g_new(struct recipients, 1);

    recipients->addresses = g_tree_new_full(compare, NULL, g_free, NULL);
    recipients->sought = g_ptr_array_new_with_free_func(g_free);
    add_all(recipients, span_of(envelope));
    for (struct field field; header_next(&header, &field);)
        if (span_is(field.name, "Received"))
            add_for_clause(recipients, field.value);
        else if (span_listed(field.name, names))
            add_all(recipients, field.value);
    return recipients;
}

static void recipients_free(struct recipients *recipients)
{
    g_tree_unref(recipients->addresses);
    g_ptr_array_unref(recipients->sought);
    g_free(recipients);
}

/* Whether the recipient stands in the address, with any short sign for its @, such as = or %40. At
 * the address's own @, that is only a longer name at the same domain. */
static bool embeds(const char *address, const char *recipient)
{
    const char *domain = strrchr(recipient, '@') + 1, *own_sign = strrchr(address, '@');
    struct span local = span_between(recipient, domain - 1);

    for (const char *at = address; *at; at++) {
        if (g_ascii_strncasecmp(at, local.data, local.len) != 0)
            continue;

        struct span rest = span_of(at + local.len);
        for (size_t sign = 1; sign <= LONGEST_SIGN; sign++)
            if (span_starts(span_after(rest, sign), domain) && rest.data + sign - 1 != own_sign)
                return true;
    }
    return false;
}

/* Whether address is one of them in any spelling, or holds one, as the sender
 * bounce-pat=corp.example@list.example does. */
static bool recipients_include(const struct recipients *recipients, const char *address)
{
    g_autofree char *key = address_normalized(span_of(address));

    for (guint i = 0; i < recipients->sought->len; i++)
        if (embeds(address, recipients->sought->pdata[i]))
            return true;
    return g_tree_lookup(recipients->addresses, key) != NULL;
}

/* If so, finder->hidden has the text with the lab's own names in their place. */
static bool names_trap(struct item_finder *finder, const char *text)
{
    return finder->hider &&
           hider_replace(finder->hider, span_of(text), g_string_truncate(finder->hidden, 0));
}

static void pick(const char *item, const char *plain, void *context)
{
    struct item_finder *finder = context;
    struct inquiry *inquiry = &finder->items->inquiry;
    bool is_name = finder->product->input == INPUT_DOMAIN || finder->product->input == INPUT_HOST;

    if ((is_name && names_trap(finder, item)) ||
        (finder->picked && g_hash_table_contains(finder->picked, item)))
        return;
    if (inquiry->count == finder->product->max_items) {
        finder->items->evidence.over_limit++;
        return;
    }
    inquiry_add(inquiry,
                &(struct lookup){ .item = item, .plain = plain, .source = finder->source });
    if (finder->picked)
        g_hash_table_add(finder->picked, (void *)inquiry->lookups[inquiry->count - 1].item);
}

struct item_finder *item_finder_new(const settings_t *settings, const struct product *product)
{
    struct item_finder *finder = g_new(struct item_finder, 1);

    *finder = (struct item_finder){
        .settings = settings,
        .product = product->partial,
        .sink = item_sink_start(product, pick, finder),
        .hiding = { .domain = settings->domain, .addresses = settings->addresses },
        .hidden = g_string_new(NULL),
        .picked =
            product->partial->input == INPUT_IP ? NULL : g_hash_table_new(g_str_hash, g_str_equal),
    };
    return finder;
}

/* Live mail brings new traps. */
static void follow_traps(struct item_finder *finder, txn_t *txn)
{
    if (finder->product->input == INPUT_IP ||
        !traps_catch_up(&finder->traps, &finder->known, txn, finder->settings))
        return;
    hider_free(finder->hider);
    finder->hiding.traps = finder->traps;
    finder->hider = hider_new(&finder->hiding, finder->settings->seed);
}

void item_finder_free(struct item_finder *finder)
{
    hider_free(finder->hider);
    g_clear_pointer(&finder->picked, g_hash_table_unref);
    traps_free(finder->traps);
    g_string_free(finder->hidden, true);
    g_free(finder);
}

void mail_items_clear(struct mail_items *items)
{
    inquiry_clear(&items->inquiry);
    g_clear_pointer(&items->recipients, recipients_free);
}

static void begin_picking(struct item_finder *finder, struct mail_items *items)
{
    finder->items = items;
    if (!finder->picked)
        return;
    g_hash_table_remove_all(finder->picked);
    for (size_t i = 0; i < items->inquiry.count; i++)
        g_hash_table_add(finder->picked, (void *)items->inquiry.lookups[i].item);
}

/* What is picked from now on has this source. False if the product is not shown that. */
static bool enter_source(struct item_finder *finder, enum item_source source)
{
    finder->source = source;
    return (finder->product->sources & SOURCE_BIT(source)) != 0;
}

/* A name that a mail gives for its sender. An address in its place is no domain. */
static void pick_name(struct item_finder *finder, struct span name, enum item_source source)
{
    g_autofree char *host = enter_source(finder, source) ? host_canonical(name) : NULL;
    g_autofree char *domain = host ? host_domain(host) : NULL;
    struct ip ip;

    if (domain && !ip_parse(host, &ip))
        items_of_host(&finder->sink, host);
}

static void pick_names(struct item_finder *finder, char **names, enum item_source source)
{
    for (; *names; names++)
        pick_name(finder, span_of(*names), source);
}

static void pick_url(struct item_finder *finder, const char *url)
{
    g_autofree char *hidden = names_trap(finder, url) ? g_strdup(finder->hidden->str) : NULL;

    items_of_url(&finder->sink, hidden ? hidden : url);
}

/* Anyone at a domain for which the lab takes mail may be a recipient, if only by Bcc. */
static void pick_address(struct item_finder *finder, const char *address)
{
    g_autofree char *domain = span_dup(address_domain(span_of(address)));

    if (!recipients_include(finder->items->recipients, address) && !names_trap(finder, address) &&
        !settings_has_real_users_at(finder->settings, domain))
        items_of_address(&finder->sink, address);
}

static void follow_feed(struct item_finder *finder, txn_t *txn, uint16_t number)
{
    if (!finder->feed || finder->feed_number != number) {
        finder->feed_number = number;
        finder->feed = settings_feed(finder->settings, name_of(txn, NAME_FEED, number));
    }
}

static struct origin origin_of(struct item_finder *finder, txn_t *txn, mail_id mail,
                               const struct mail_record *record)
{
    if (finder->product->input == INPUT_IP && intake_knows_ip(finder->feed, record))
        return (struct origin){ .ip = record->sending_ip };

    g_autoptr(GBytes) header = original_header(txn, mail);
    return intake_origin(finder->feed, record, span_of_bytes(header));
}

static void pick_origin(struct item_finder *finder, const struct origin *origin)
{
    if (origin->ip.version == 0 || ip_is_private(&origin->ip)) {
        if (!(finder->product->sources & ~ORIGIN_SOURCES))
            finder->items->flags |= PARTIAL_UNKNOWN_ORIGIN;
        return;
    }
    if (enter_source(finder, SOURCE_CLIENT) && product_takes_ip(finder->product, &origin->ip))
        pick(ip_text(&origin->ip).str, NULL, finder);
    pick_name(finder, span_of(origin->helo), SOURCE_HELO);
    pick_name(finder, span_of(origin->rdns), SOURCE_RDNS);
}

/* A list that is not about this kind of item, or may not be asked about it, is not scored on it. */
static void pick_imported(struct item_finder *finder, txn_t *txn, mail_id mail)
{
    g_autofree char *text = intake_item(txn, mail);
    g_auto(subject_t) subject = { 0 };

    finder->source = SOURCE_IMPORT;
    if (!subject_parse(text, &subject) || !subject_suits(&subject, finder->product->input) ||
        (subject.host && host_is_inner(subject.host)) || names_trap(finder, text))
        finder->items->flags |= PARTIAL_UNKNOWN_ORIGIN;
    else
        items_of_subject(&finder->sink, &subject);
}

void items_add_envelope(struct item_finder *finder, struct mail_items *items, txn_t *txn,
                        mail_id mail)
{
    const struct partial_product *product = finder->product;
    struct mail_row row = mail_row_get(txn, mail);

    begin_picking(finder, items);
    follow_traps(finder, txn);
    items->flags = finder->sink.cuts_queries ? PARTIAL_WITHOUT_QUERIES : 0;
    if (row.flags & MAIL_ITEM) {
        pick_imported(finder, txn, mail);
        return;
    }
    items->needs_links = (product->sources & ~ENVELOPE_SOURCES) != 0;
    if (!(product->sources & ENVELOPE_SOURCES))
        return;

    struct mail_record record = mail_record_get(txn, mail);
    if (product->input == INPUT_EMAIL) {
        g_autoptr(GBytes) header = original_header(txn, mail);

        items->recipients =
            recipients_new(record.recipient, header_within_limit(span_of_bytes(header)));
        enter_source(finder, SOURCE_SENDER);
        pick_address(finder, record.sender ? record.sender : "");
        return;
    }
    pick_name(finder, address_domain(span_of(record.sender)), SOURCE_SENDER);
    if (product->sources & ORIGIN_SOURCES) {
        follow_feed(finder, txn, row.feed);

        struct origin origin = origin_of(finder, txn, mail, &record);

        pick_origin(finder, &origin);
    }
}

static void pick_links(struct item_finder *finder, const struct links *links)
{
    enum input input = finder->product->input;

    for (char **url = links->urls; input == INPUT_URL && *url; url++)
        pick_url(finder, *url);
    for (char **host = links->hosts; input != INPUT_URL && *host; host++)
        items_of_host(&finder->sink, *host);

    /* Domains have a limit of their own, so that many hosts of one site hide no other site. */
    if (input == INPUT_DOMAIN && (links->limits & LINKS_LIMIT_HOSTS))
        for (char **domain = links->domains; *domain; domain++)
            items_of_host(&finder->sink, *domain);
}

/* The limits of the parser that may have hidden items from the product. */
static unsigned limits_for(const struct partial_product *product)
{
    enum {
        OF_PARTS = LINKS_LIMIT_NESTING | LINKS_LIMIT_PARTS,
        OF_LINKS = OF_PARTS | LINKS_LIMIT_ATTACHMENTS,
    };
    static const unsigned limits[INPUT_COUNT] = {
        [INPUT_DOMAIN] = OF_LINKS | LINKS_LIMIT_HOSTS | LINKS_LIMIT_DOMAINS,
        [INPUT_HOST] = OF_LINKS | LINKS_LIMIT_HOSTS,
        [INPUT_URL] = OF_LINKS | LINKS_LIMIT_URLS | LINKS_LIMIT_URL_BYTES,
        [INPUT_EMAIL] = OF_PARTS | LINKS_LIMIT_HEADER,
        [INPUT_ATTACHMENT] = OF_PARTS,
    };

    return (product->sources & HEADER_SOURCES ? LINKS_LIMIT_HEADER : 0) |
           (product->sources & ~(HEADER_SOURCES | ENVELOPE_SOURCES) ? limits[product->input] : 0);
}

void items_add_links(struct item_finder *finder, struct mail_items *items,
                     const struct links *links)
{
    begin_picking(finder, items);
    items->evidence.parser_limits = links->limits & limits_for(finder->product);
    pick_names(finder, links->from_hosts, SOURCE_FROM);
    pick_names(finder, links->reply_to_hosts, SOURCE_REPLY_TO);
    pick_names(finder, links->dkim_hosts, SOURCE_DKIM);
    if (enter_source(finder, SOURCE_LINK))
        pick_links(finder, links);
    if (enter_source(finder, SOURCE_CONTENT))
        for (char **address = links->addresses; *address; address++)
            pick_address(finder, *address);
    if (enter_source(finder, SOURCE_ATTACHMENT))
        for (char **file = links->files; *file; file++)
            items_of_file(&finder->sink, *file);
}
