/* fuzz_rule_list.c - any text as a filter's list of rules, which must survive being stored. */
#include "../lib/fuzz.h"
#include "relay/rules/rule_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GString) packed = g_string_new(NULL);
    g_auto(rule_list_t) list = rule_list_new();
    guint count = 0;

    rule_list_read(&list, text, NULL);
    rule_list_read_lines(&list, text);
    g_assert_cmpuint(list.hits->len, <=, RULES_MAX);
    for (guint i = 0; i < list.hits->len; i++)
        rule_hit_pack(packed, g_array_index(list.hits, struct rule_hit, i));

    struct span rest = span_of_string(packed);
    for (struct rule_hit hit; rule_hit_next(&rest, &hit); count++)
        g_assert_true(span_equal(hit.name, g_array_index(list.hits, struct rule_hit, count).name));
    g_assert_cmpuint(count, ==, list.hits->len);
    return 0;
}
