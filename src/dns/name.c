/* name.c - reverses addresses, and makes hosts fit. */
#include "dns/name.h"

#include "mail/links/url.h"

#include <arpa/inet.h>

enum {
    MAX_NAME = 253,
    MAX_LABEL = 63,
};

static void append_reversed_ipv4(GString *name, const char *address)
{
    for (const char *end = address + strlen(address); end > address;) {
        const char *dot = memrchr(address, '.', (size_t)(end - address));
        const char *start = dot ? dot + 1 : address;

        g_string_append_c(g_string_append_len(name, start, end - start), '.');
        end = dot ? dot : address;
    }
}

static void append_nibbles(GString *name, const struct in6_addr *address)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = sizeof address->s6_addr; i-- > 0;) {
        uint8_t byte = address->s6_addr[i];
        const char labels[] = { digits[byte & 15], '.', digits[byte >> 4], '.' };

        g_string_append_len(name, labels, sizeof labels);
    }
}

static bool fits(const char *host, size_t room)
{
    if (strlen(host) > room)
        return false;
    for (;; host++) {
        size_t label = strcspn(host, ".");

        if (label == 0 || label > MAX_LABEL)
            return false;
        host += label;
        if (!*host)
            return true;
    }
}

/* The longest tail of host that fits and still holds its registered domain, or NULL. */
static const char *shortened(const char *host, size_t room)
{
    g_autofree char *domain = host_domain(host);

    for (const char *dot = strchr(host, '.'); domain && dot; dot = strchr(dot + 1, '.'))
        if (fits(dot + 1, room))
            return strlen(dot + 1) >= strlen(domain) ? dot + 1 : NULL;
    return NULL;
}

bool dns_name_of(GString *name, const char *item, const char *zone, const char *zone6)
{
    struct in6_addr address;

    g_string_truncate(name, 0);
    if (inet_pton(AF_INET, item, &address) == 1) {
        append_reversed_ipv4(name, item);
    } else if (inet_pton(AF_INET6, item, &address) == 1) {
        append_nibbles(name, &address);
        zone = zone6;
    } else {
        size_t room = MAX_NAME - MIN(strlen(zone) + 1, MAX_NAME);
        const char *host = fits(item, room) ? item : shortened(item, room);

        if (!host)
            return false;
        g_string_append_c(g_string_append(name, host), '.');
    }
    return g_string_append(name, zone)->len <= MAX_NAME;
}
