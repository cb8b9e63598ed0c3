/* dns_product.c - reads the settings of a DNS list. */
#include "conf/parts.h"

enum {
    DNS_PORT = 53,
    LOOPBACK_OCTET = 127,
    MAX_ZONE = 200,
};

static bool code_parse(const char *text, uint32_t *code)
{
    struct ip ip;

    if (!ip_parse(text, &ip) || ip.version != 4)
        return false;
    memcpy(code, ip.bytes, sizeof *code);
    *code = ntohl(*code);
    return true;
}

/* "127.0.0.2", "127.0.0.2-127.0.0.11", "127.0.0.2-11" or "127.0.1.0/24". */
static bool range_parse(const char *text, struct code_range *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    struct ip_net net;
    guint64 octet;

    if (strchr(text, '/')) {
        if (!ip_net_parse(text, &net) || !code_parse(ip_text(&net.base).str, &range->first))
            return false;
        uint32_t rest = (uint32_t)((UINT64_C(1) << (32 - net.prefix)) - 1);
        *range = (struct code_range){ range->first & ~rest, range->first | rest };
        return true;
    }
    if (!ends[0] || !code_parse(g_strstrip(ends[0]), &range->first))
        return false;
    range->last = range->first;
    if (!ends[1])
        return true;
    if (!g_ascii_string_to_unsigned(g_strstrip(ends[1]), 10, 0, UINT8_MAX, &octet, NULL))
        return code_parse(ends[1], &range->last);
    range->last = (range->first & ~(uint32_t)UINT8_MAX) | (uint32_t)octet;
    return true;
}

static struct code_condition read_codes(struct section *section, const char *key,
                                        const char *mask_key)
{
    const char *const *texts = section_texts(section, key);
    struct code_condition condition = { .mask = (uint8_t)section_int(section, mask_key, 0, 0,
                                                                     UINT8_MAX) };

    if (!texts || !*texts)
        return condition;
    condition.ranges = section_array(section, sizeof(struct code_range));
    for (; *texts; texts++) {
        struct code_range range;

        if (range_parse(*texts, &range) && range.first <= range.last &&
            range.first >> 24 == LOOPBACK_OCTET && range.last >> 24 == LOOPBACK_OCTET)
            g_array_append_val(condition.ranges, range);
        else
            section_error(section, key,
                          "\"%s\" is no code or range in 127.0.0.0/8, such as \"127.0.0.2\" or "
                          "\"127.0.0.2-127.0.0.11\"",
                          *texts);
    }
    return condition;
}

/* Vendors print a zone with the customer's key as its first label, and it gets pasted so. */
static const char *take_typed_key(struct section *section, const char *zone,
                                  struct partial_product *partial)
{
    size_t len = strcspn(zone, ".");

    if (strchr(zone, '{') || !g_regex_match_simple("^[a-z0-9]{24,}\\.", zone, G_REGEX_RAW, 0))
        return zone;
    if (!partial->typed_key)
        partial->typed_key = section_keep(section, g_strndup(zone, len), g_free);
    else if (strlen(partial->typed_key) != len || strncmp(partial->typed_key, zone, len) != 0)
        section_error(section, "zone6", "zone and zone6 must begin with the same key");
    return section_keep(section, g_strconcat("{key}", zone + len, NULL), g_free);
}

static const char *read_zone(struct section *section, const char *key, const char *fallback,
                             struct partial_product *partial)
{
    const char *text = section_text(section, key, NULL);

    if (!text)
        return fallback;

    char *zone = section_keep(section, g_ascii_strdown(text, -1), g_free);
    if (g_str_has_suffix(zone, "."))
        zone[strlen(zone) - 1] = '\0';
    section_check_template(section, key, zone, PLACEHOLDER_KEY, partial);
    if (strlen(zone) > MAX_ZONE ||
        !g_regex_match_simple("^([a-z0-9_-]{1,63}|\\{key\\})(\\.(?1))*\\z", zone, G_REGEX_RAW, 0))
        section_error(section, key, "\"%s\" is no zone name, such as \"bl.example.org\"", text);
    return take_typed_key(section, zone, partial);
}

static void read_sublists(struct section *section, struct partial_product *partial)
{
    struct section *const *groups = sublists_read(section, partial);

    for (unsigned i = 0; i < partial->sublist_count; i++) {
        struct code_condition codes = read_codes(groups[i], "listed", "mask");

        if (!codes.ranges && !codes.mask)
            section_error(groups[i], NULL, "a sub-list needs listed or mask");
        partial->sublists[i].codes = codes;
    }
}

void dns_product_read(struct section *section, const settings_t *settings,
                      struct partial_product *partial, GPtrArray *shape)
{
    struct dns_product *dns = section_new0(section, struct dns_product);
    GArray *resolvers = section_endpoints(section, "resolvers", DNS_PORT);

    if (partial->input >= INPUT_URL && partial->hash == HASH_NONE)
        section_error(section, "input",
                      "a DNS list takes the input ip, domain or host; the input %s needs a hash",
                      input_words[partial->input]);
    section_require(section, "zone");
    dns->zone = read_zone(section, "zone", "", partial);
    dns->zone6 = read_zone(section, "zone6", dns->zone, partial);
    dns->resolvers = resolvers ? resolvers : settings->resolvers;
    dns->resolvers_are_labs = !resolvers;
    dns->listed = read_codes(section, "listed", "mask");
    if (!dns->listed.ranges && !dns->listed.mask &&
        (section_has(section, "listed") || section_has(section, "mask")))
        section_error(section, section_has(section, "listed") ? "listed" : "mask",
                      "names no code; leave it out to take any code for a listing");
    dns->refused = read_codes(section, "refused", "refused_mask");
    dns->ignored = read_codes(section, "ignored", "ignored_mask");
    partial->reasons = section_bool(section, "reasons", true);
    read_sublists(section, partial);
    partial->dns = dns;

    shape_add(shape, "zone", "%s", dns->zone);
    if (dns->zone6 != dns->zone)
        shape_add(shape, "zone6", "%s", dns->zone6);
}
