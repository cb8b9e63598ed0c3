/* A source that is read from a PROXY header survives being written in either version. */
#include "../lib/fuzz.h"
#include "smtp/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) headers = g_string_new(NULL);
    struct span wire = { (const char *)data, size };
    struct endpoint source = { 0 };

    if (proxy_parse(&wire, &source.ip) != PROXY_WHOLE || !source.ip.version)
        return 0;
    proxy_append_v1(headers, &source, &source);
    proxy_append_v2(headers, &source, &source);
    for (wire = span_of_string(headers); wire.len > 0;) {
        struct ip again;

        g_assert_true(proxy_parse(&wire, &again) == PROXY_WHOLE && ip_equal(&again, &source.ip));
    }
    return 0;
}
