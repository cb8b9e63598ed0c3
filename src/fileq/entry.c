/* entry.c - networks, names, URLs, addresses and hashes, as lists write them. */

#include "fileq/entry.h"

#include "base/ip.h"
#include "mail/address.h"
#include "mail/links/html.h"
#include "mail/links/url.h"
#include "mail/scan.h"

enum {
    BASE32_DIGITS = 52, /* of SHA-256 */
    NETWORK_KEY_SIZE = sizeof "6/" + 2 * sizeof(struct ip),
};

static void add(const struct entry_reader *reader, const char *key)
{
    if (reader->add)
        reader->add(key, reader->sense, reader->context);
}

static void add_item(const struct entry_reader *reader, const char *item)
{
    if (reader->add_item)
        reader->add_item(item, reader->context);
}

static unsigned bits_of(const struct ip *ip)
{
    return ip->version == 4 ? 32 : 128;
}

/* The first or the last address of the network with this prefix. */
static struct ip network_end(struct ip ip, unsigned prefix, bool last)
{
    for (unsigned i = prefix / 8; i < bits_of(&ip) / 8; i++) {
        uint8_t free_bits = i == prefix / 8 ? UINT8_MAX >> prefix % 8 : UINT8_MAX;

        ip.bytes[i] = last ? ip.bytes[i] | free_bits : ip.bytes[i] & (uint8_t)~free_bits;
    }
    return ip;
}

static int ip_order(struct ip a, struct ip b)
{
    return memcmp(a.bytes, b.bytes, bits_of(&a) / 8);
}

/* The version, a slash, and in hex the prefix and the bytes that it reaches into. */
static const char *network_key(char key[NETWORK_KEY_SIZE], struct ip ip, unsigned prefix)
{
    static const char digits[] = "0123456789abcdef";
    struct ip base = network_end(ip, prefix, false);
    char *at = stpcpy(key, ip.version == 4 ? "4/" : "6/");

    for (unsigned i = 0; i <= (prefix + 7) / 8; i++) {
        unsigned byte = i == 0 ? prefix : base.bytes[i - 1];

        *at++ = digits[byte >> 4];
        *at++ = digits[byte & 15];
    }
    *at = '\0';
    return key;
}

/* As the fewest networks that cover it. */
static void add_range(const struct entry_reader *reader, struct ip first, struct ip last)
{
    char key[NETWORK_KEY_SIZE];

    for (;;) {
        unsigned prefix = bits_of(&first);
        bool is_single = ip_order(first, last) == 0;

        while (!is_single && prefix > 0 &&
               ip_order(network_end(first, prefix - 1, false), first) == 0 &&
               ip_order(network_end(first, prefix - 1, true), last) <= 0)
            prefix--;
        add(reader, network_key(key, first, prefix));
        first = network_end(first, prefix, true);
        if (is_single || ip_order(first, last) == 0)
            return;
        for (unsigned i = bits_of(&first) / 8; i-- > 0 && ++first.bytes[i] == 0;)
            continue;
    }
}

/* Returns how many it took, or 0. Lists pad with zeros, and do not mean octal. */
static unsigned take_octets(struct span *rest, uint8_t octets[4])
{
    for (unsigned count = 1;; count++) {
        struct span digits = span_take(rest, span_count_in(*rest, "0123456789"));
        unsigned value = 0;

        for (size_t i = 0; i < MIN(digits.len, 4); i++)
            value = value * 10 + (unsigned)(digits.data[i] - '0');
        if (digits.len == 0 || digits.len > 3 || value > UINT8_MAX)
            return 0;
        octets[count - 1] = (uint8_t)value;
        if (count == 4 || !span_skip(rest, "."))
            return count;
    }
}

/* After the slash: a length, or a mask such as 255.255.255.0. -1 for anything else. */
static int take_prefix(struct span *rest)
{
    uint8_t octets[4] = { 0 };
    unsigned count = take_octets(rest, octets);
    uint32_t free_bits =
        ~((uint32_t)octets[0] << 24 | octets[1] << 16 | octets[2] << 8 | octets[3]);

    if (count == 4 && (free_bits & (free_bits + 1)) == 0)
        return 32 - __builtin_popcount(free_bits);
    return count == 1 && octets[0] <= 32 ? octets[0] : -1;
}

/* 192.0.2.1, 192.0.2.0/24, 192.0.2.1-192.0.2.9 or 192.0.2.1-9. rbldnsd may leave out the last
 * octets; elsewhere 192.0 is more likely a line that was cut short. */
static bool parse_ipv4_range(struct span rest, bool may_be_short, struct ip *first, struct ip *last)
{
    uint8_t end[4];

    *first = (struct ip){ .version = 4 };

    unsigned count = take_octets(&rest, first->bytes);
    if (count == 0)
        return false;
    *last = network_end(*first, 8 * count, true);
    if (span_skip(&rest, "/")) {
        int prefix = take_prefix(&rest);

        if (prefix < 0)
            return false;
        *first = network_end(*first, (unsigned)prefix, false);
        *last = network_end(*first, (unsigned)prefix, true);
    } else if (span_skip(&rest, "-")) {
        unsigned given = take_octets(&rest, end);

        if (given != 1 && given != count)
            return false;
        memcpy(last->bytes + count - given, end, given);
    }
    return rest.len == 0 && (count == 4 || may_be_short);
}

static bool parse_ipv6_range(struct span word, struct ip *first, struct ip *last)
{
    g_autofree char *text = span_dup(word);
    char *dash = strchr(text, '-');
    struct ip_net net;

    if (dash) {
        *dash = '\0';
        return ip_parse(text, first) && ip_parse(dash + 1, last) && first->version == last->version;
    }
    if (!ip_net_parse(text, &net))
        return false;
    *first = network_end(net.base, net.prefix, false);
    *last = network_end(net.base, net.prefix, true);
    return true;
}

static enum entry_kind read_range(const struct entry_reader *reader, struct span word)
{
    const struct partial_product *product = reader->product;
    bool is_ipv6 = span_index(word, ':') < span_index(word, '.');
    bool may_be_short = reader->is_rbldnsd && product->input == INPUT_IP;
    struct ip first, last;

    /* After the colon come a port, or rbldnsd's code and text. */
    if (!(is_ipv6 ? parse_ipv6_range(word, &first, &last)
                  : parse_ipv4_range(span_head(word, span_index(word, ':')), may_be_short, &first,
                                     &last)) ||
        ip_order(first, last) > 0)
        return ENTRY_BAD;
    if (reader->add)
        add_range(reader, first, last);
    if (reader->add_item && ip_order(first, last) == 0)
        add_item(reader, ip_text(&first).str);
    if ((product->input != INPUT_IP && !product->ip_hosts) ||
        (ip_is_private(&first) && ip_is_private(&last)))
        return ENTRY_IDLE;
    return ENTRY_GOOD;
}

/* The key of all that is below a name is the name after a dot. */
static enum entry_kind read_name(const struct entry_reader *reader, struct span word)
{
    bool has_star = span_skip(&word, "*.");
    bool is_wild = has_star || span_skip(&word, ".") || reader->with_below;
    struct ip ip;
    g_autofree char *host = span_starts(span_after(word, span_index(word, ':')), "://")
                                ? NULL
                                : host_canonical(span_head(word, span_index(word, ':')));
    if (!host || ip_parse(host, &ip))
        return ENTRY_BAD;
    if (!is_wild && !strchr(host, '.') && !g_str_equal(host, "test"))
        return ENTRY_BAD;
    if (!has_star || !(reader->is_rbldnsd || reader->star_is_below)) {
        add(reader, host);
        add_item(reader, host);
    }
    if (is_wild || reader->product->file->subdomains) {
        g_autofree char *below = g_strconcat(".", host, NULL);

        add(reader, below);
    }
    if (host_is_inner(host) && !is_wild)
        return ENTRY_IDLE;
    return reader->finds_subdomains && host_registered(host) != host ? ENTRY_SUBDOMAIN : ENTRY_GOOD;
}

/* Lists differ in whether they write the scheme, and a site serves the same under both. */
static const char *without_scheme(const char *url)
{
    const char *slashes = strstr(url, "//");

    return slashes ? slashes + 2 : url;
}

/* A list of domains holds evil.blogspot.com for that customer's pages, and not blogspot.com. */
static enum entry_kind read_host_of_url(const struct entry_reader *reader, const char *host)
{
    const char *name = reader->product->input == INPUT_DOMAIN ? host_registered(host) : host;
    struct entry_reader exact = *reader;
    enum entry_kind kind = read_range(reader, span_of(host));

    exact.with_below = false;
    return kind != ENTRY_BAD ? kind : read_name(&exact, span_of(name));
}

static enum entry_kind read_url(const struct entry_reader *reader, struct span word)
{
    bool has_scheme = span_starts(span_after(word, span_count_until(word, ":/")), "://");
    g_autofree char *text =
        g_strdup_printf("%s%.*s", has_scheme ? "" : "http://", (int)word.len, word.data);
    g_auto(url_t) url = { 0 };

    /* A bare name is an entry for a list of hosts, and would here match only a front page. */
    if ((!has_scheme && (!span_has(word, '/') || span_index(word, '.') > span_index(word, '/'))) ||
        !url_parse(span_of(text), &url))
        return ENTRY_BAD;
    if (reader->product->input != INPUT_URL)
        return read_host_of_url(reader, url.host);
    add(reader, without_scheme(url.text));
    return host_is_inner(url.host) ? ENTRY_IDLE : ENTRY_GOOD;
}

static enum entry_kind read_address(const struct entry_reader *reader, struct span word)
{
    struct span address;

    if (!address_next(&word, &address))
        return ENTRY_BAD;

    g_autofree char *key = reader->product->normalize
                               ? address_normalized(address)
                               : g_ascii_strdown(address.data, (gssize)address.len);
    add(reader, key);
    return ENTRY_GOOD;
}

static enum entry_kind read_hash(const struct entry_reader *reader, struct span word)
{
    enum item_hash hash = reader->product->hash;
    g_autofree char *text = g_ascii_strup(word.data, (gssize)span_index(word, ':'));
    g_autofree char *key = item_hash_from_hex(hash, text);

    if (!key && (hash != HASH_SHA256_BASE32 || strlen(text) != BASE32_DIGITS))
        return ENTRY_BAD;
    add(reader, key ? key : text);
    return ENTRY_GOOD;
}

static enum entry_kind read_plain(const struct entry_reader *reader, struct span word)
{
    enum input input = reader->product->input;

    if (reader->product->hash != HASH_NONE)
        return read_hash(reader, word);
    if (input == INPUT_URL)
        return read_url(reader, word);
    if (input == INPUT_EMAIL)
        return read_address(reader, word);

    /* Lists of wildcards write addresses with a star too. */
    enum entry_kind kind =
        read_range(reader, span_after(word, span_starts(word, "*.") ? strlen("*.") : 0));
    if (kind != ENTRY_BAD || input == INPUT_IP)
        return kind;
    return reader->product->file->from_urls && span_has(word, '/') ? read_url(reader, word)
                                                                   : read_name(reader, word);
}

char *entry_undisguised(struct span word)
{
    GString *text = g_string_new(NULL);

    entities_decode(text, word, true);
    g_string_replace(text, "[.]", ".", 0);
    g_string_replace(text, "[:]", ":", 0);
    g_string_replace(text, "[://]", "://", 0);
    if (span_starts(span_of_string(text), "hxxp:") || span_starts(span_of_string(text), "hxxps:"))
        text->str[1] = text->str[2] = 't';
    return g_string_free(text, false);
}

enum entry_kind entry_read(const struct entry_reader *reader, struct span word)
{
    bool is_disguised = span_has(word, '[') || span_has(word, ';') || span_starts(word, "hxxp");
    g_autofree char *plain = is_disguised ? entry_undisguised(word) : NULL;
    enum entry_kind kind =
        word.len == 0 ? ENTRY_BAD : read_plain(reader, plain ? span_of(plain) : word);

    return kind == ENTRY_BAD || sense_lists(reader->sense) ? kind : ENTRY_EXCEPTION;
}

static void network_keys(struct ip ip, key_fn *try, void *context)
{
    char key[NETWORK_KEY_SIZE];

    for (unsigned prefix = bits_of(&ip) + 1; prefix-- > 0;)
        if (try(network_key(key, ip, prefix), context))
            return;
}

/* An entry without a query holds the URL with any. */
static void url_keys(const char *url, key_fn *try, void *context)
{
    const char *whole = without_scheme(url);
    g_autofree char *path = g_strndup(whole, strcspn(whole, "?"));

    if (!try(whole, context))
        try(path, context);
}

void item_keys(const struct partial_product *product, const char *item, key_fn *try, void *context)
{
    struct ip ip;

    if (product->hash != HASH_NONE || product->input == INPUT_EMAIL)
        try(item, context);
    else if (product->input == INPUT_URL)
        url_keys(item, try, context);
    else if (ip_parse(item, &ip))
        network_keys(ip, try, context);
    else
        for (const char *name = item; name && !try(name, context);)
            name = strchr(name + 1, '.');
}

const char *entry_noun(const struct partial_product *product)
{
    static const char *const hashes[HASH_COUNT] = { NULL, "MD5 hash", "SHA-1 hash", "SHA-256 hash",
                                                    "SHA-256 hash" };
    static const char *const inputs[INPUT_COUNT] = {
        [INPUT_IP] = "IP address or network", [INPUT_DOMAIN] = "domain",
        [INPUT_HOST] = "host name",           [INPUT_URL] = "URL",
        [INPUT_EMAIL] = "mail address",
    };

    return product->hash != HASH_NONE ? hashes[product->hash] : inputs[product->input];
}
