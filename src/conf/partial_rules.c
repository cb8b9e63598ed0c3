/* partial_rules.c - one number for all the settings by which a product's replies are read. */
#include "conf/partial_product.h"

#include "base/fingerprints.h"
#include "base/pack.h"

#include <json.h>

static void pack_codes(GString *out, const struct code_condition *condition)
{
    pack_uint(out, condition->mask);
    pack_uint(out, condition->ranges ? condition->ranges->len : 0);
    for (guint i = 0; condition->ranges && i < condition->ranges->len; i++) {
        pack_uint(out, g_array_index(condition->ranges, struct code_range, i).first);
        pack_uint(out, g_array_index(condition->ranges, struct code_range, i).last);
    }
}

static void pack_condition(GString *out, const struct condition *condition)
{
    pack_uint(out, condition != NULL);
    if (!condition)
        return;
    g_string_append_printf(out, "%d %u %a %a %d", condition->kind, condition->status,
                           condition->least, condition->most, condition->exists);
    pack_text(out, condition->pointer);
    pack_text(out, json_object_to_json_string(condition->equals));
    pack_text(out, condition->match ? pattern_source(condition->match) : NULL);
    pack_uint(out, condition->parts ? condition->parts->len : 0);
    for (guint i = 0; condition->parts && i < condition->parts->len; i++)
        pack_condition(out, condition->parts->pdata[i]);
}

uint64_t conditions_fingerprint(const struct partial_product *product)
{
    g_autoptr(GString) out = g_string_new(NULL);

    pack_uint(out, product->allowlist);
    pack_text(out, product->score_from);
    pack_text(out, product->test_listed);
    pack_text(out, product->test_clear);
    if (product->dns) {
        pack_codes(out, &product->dns->listed);
        pack_codes(out, &product->dns->refused);
        pack_codes(out, &product->dns->ignored);
    } else if (product->http) {
        pack_condition(out, product->http->listed_if);
        pack_condition(out, product->http->clear_if);
        pack_condition(out, product->http->error_if);
        pack_condition(out, product->http->quota_if);
        for (guint i = 0; i < product->http->clear_status->len; i++)
            pack_uint(out, g_array_index(product->http->clear_status, unsigned, i));
    }
    for (unsigned i = 0; i < product->sublist_count; i++) {
        pack_codes(out, &product->sublists[i].codes);
        pack_condition(out, product->sublists[i].listed_if);
    }
    return fingerprint(span_of_string(out));
}
