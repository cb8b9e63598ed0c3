/* lookup_types.c - the table of types. */
#include "partial/lookup_types.h"

const struct lookup_ops *lookup_ops_of(enum lookup_type type)
{
    static const struct lookup_ops *const types[LOOKUP_TYPE_COUNT] = {
        [LOOKUP_DNS] = &dns_lookup_ops,
        [LOOKUP_HTTP] = &http_lookup_ops,
        [LOOKUP_FILE] = &file_lookup_ops,
    };

    return types[type];
}
