/* proxy.c - the PROXY header, in text and in binary. */
#include "smtp/wire.h"

#include <arpa/inet.h>

enum {
    V1_MAX = 107,
    V2_MAX = 4096,
    V2_LOCAL = 0x20,
    V2_PROXY = 0x21,
    V2_TCP4 = 0x11,
    V2_TCP6 = 0x21,
};

struct v2_header {
    char signature[12];
    uint8_t command;
    uint8_t family;
    uint16_t length;
};

static const struct span v1_signature = { "PROXY ", 6 };
static const struct span v2_signature = { "\r\n\r\n\0\r\nQUIT\n", 12 };

/* Receivers use only the source, so loopback can stand for a target of the other family. */
static struct ip target_for(const struct endpoint *source, const struct endpoint *target)
{
    struct ip ip = target->ip;

    if (ip.version != source->ip.version)
        ip_parse(source->ip.version == 4 ? "127.0.0.1" : "::1", &ip);
    return ip;
}

void proxy_append_v1(GString *out, const struct endpoint *source, const struct endpoint *target)
{
    struct ip to = target_for(source, target);

    g_string_append_printf(out, "PROXY TCP%u %s %s %u %u\r\n", source->ip.version,
                           ip_text(&source->ip).str, ip_text(&to).str, source->port, target->port);
}

void proxy_append_v2(GString *out, const struct endpoint *source, const struct endpoint *target)
{
    struct ip to = target_for(source, target);
    size_t size = source->ip.version == 4 ? 4 : 16;
    uint16_t ports[] = { htons(source->port), htons(target->port) };
    struct v2_header header = {
        .command = V2_PROXY,
        .family = source->ip.version == 4 ? V2_TCP4 : V2_TCP6,
        .length = htons((uint16_t)(2 * size + sizeof ports)),
    };

    memcpy(header.signature, v2_signature.data, v2_signature.len);
    span_append(out, (struct span){ (const char *)&header, sizeof header });
    span_append(out, (struct span){ (const char *)source->ip.bytes, size });
    span_append(out, (struct span){ (const char *)to.bytes, size });
    span_append(out, (struct span){ (const char *)ports, sizeof ports });
}

static bool is_port(const char *text)
{
    return g_ascii_string_to_unsigned(text, 10, 0, 65535, NULL, NULL);
}

static bool parse_v1_fields(char **fields, struct ip *source)
{
    bool six = g_str_equal(fields[1], "TCP6");
    struct ip target;

    if (g_str_equal(fields[1], "UNKNOWN"))
        return true;
    return (six || g_str_equal(fields[1], "TCP4")) && g_strv_length(fields) == 6 &&
           six == (strchr(fields[2], ':') != NULL) && six == (strchr(fields[3], ':') != NULL) &&
           ip_parse(fields[2], source) && ip_parse(fields[3], &target) && is_port(fields[4]) &&
           is_port(fields[5]);
}

static enum proxy_status parse_v1(struct span *wire, struct ip *source)
{
    const char *end = memmem(wire->data, MIN(wire->len, V1_MAX), "\r\n", 2);

    if (!end)
        return wire->len < V1_MAX ? PROXY_PARTIAL : PROXY_MALFORMED;

    size_t len = (size_t)(end - wire->data);
    g_autofree char *line = g_strndup(wire->data, len);
    g_auto(GStrv) fields = g_strsplit(line, " ", -1);

    if (strlen(line) < len || !parse_v1_fields(fields, source))
        return PROXY_MALFORMED;
    span_advance(wire, len + 2);
    return PROXY_WHOLE;
}

static enum proxy_status parse_v2(struct span *wire, struct ip *source)
{
    struct v2_header header;

    if (wire->len < sizeof header)
        return PROXY_PARTIAL;
    memcpy(&header, wire->data, sizeof header);

    const uint8_t *addresses = (const uint8_t *)wire->data + sizeof header;
    size_t length = ntohs(header.length);
    bool four = header.command == V2_PROXY && header.family == V2_TCP4;
    bool six = header.command == V2_PROXY && header.family == V2_TCP6;

    if ((header.command != V2_LOCAL && header.command != V2_PROXY) || length > V2_MAX ||
        (four && length < 12) || (six && length < 36))
        return PROXY_MALFORMED;
    if (wire->len < sizeof header + length)
        return PROXY_PARTIAL;
    if (four)
        *source = (struct ip){ 4, { addresses[0], addresses[1], addresses[2], addresses[3] } };
    if (six)
        *source = ip_from_ipv6(addresses);
    span_advance(wire, sizeof header + length);
    return PROXY_WHOLE;
}

static bool may_start_with(struct span wire, struct span signature)
{
    return memcmp(wire.data, signature.data, MIN(wire.len, signature.len)) == 0;
}

enum proxy_status proxy_parse(struct span *wire, struct ip *source)
{
    *source = (struct ip){ 0 };
    if (wire->len == 0)
        return PROXY_PARTIAL;
    if (may_start_with(*wire, v1_signature))
        return parse_v1(wire, source);
    return may_start_with(*wire, v2_signature) ? parse_v2(wire, source) : PROXY_MALFORMED;
}
