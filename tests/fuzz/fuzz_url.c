/* fuzz_url.c - a canonical URL is printable, and is its own canonical form. */
#include "../lib/fuzz.h"

#include "mail/links/url.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct url url;
    struct url again = { 0 };

    if (!url_parse((struct span){ (const char *)data, size }, &url))
        return 0;

    g_autofree char *domain = host_domain(url.host);

    for (const char *c = url.text; *c; c++)
        g_assert(g_ascii_isgraph(*c));
    g_assert(!domain || g_str_has_suffix(url.host, domain));
    g_assert(g_strcmp0(domain, host_holders(url.host).domain) == 0);
    url_parse(span_of(url.text), &again);
    g_assert(g_strcmp0(url.text, again.text) == 0);
    url_clear(&again);
    if (redirect_target(&url, &again))
        url_clear(&again);
    url_clear(&url);
    return 0;
}
