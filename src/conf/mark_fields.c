/* mark_fields.c - which header fields are a filter's own. */
#include "conf/mark_fields.h"

#include "conf/pattern.h"

static bool names_field(const GArray *conditions, const char *name)
{
    for (guint i = 0; i < conditions->len; i++)
        if (span_is(span_of(name), g_array_index(conditions, struct header_condition, i).header))
            return true;
    return false;
}

bool is_mark_field(const struct full_product *product, const char *name)
{
    return names_field(product->spam_if, name) || names_field(product->scanned_if, name) ||
           names_field(product->score_from, name);
}
