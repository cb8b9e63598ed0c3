/* fuzz_template.c - the first line as a template, and the rest as an item that must stay put. */
#include "../lib/fuzz.h"
#include "conf/template.h"

#include <json.h>

static void check_round_trips(const char *item)
{
    g_autoptr(GString) out = g_string_new(NULL);

    template_expand(out, "{item}", ESCAPE_PERCENT, item, NULL);
    g_autofree char *decoded = g_uri_unescape_string(out->str, NULL);
    g_assert_cmpstr(decoded, ==, item);
    g_assert_null(strpbrk(out->str, "&=/?# \r\n"));

    template_expand(g_string_truncate(out, 0), "\"{item}\"", ESCAPE_JSON, item, NULL);
    json_object *string = json_tokener_parse(out->str);
    g_assert_cmpstr(json_object_get_string(string), ==, item);
    json_object_put(string);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GString) out = g_string_new(NULL);
    char *line_end = strchr(text, '\n');
    const char *item = line_end ? line_end + 1 : "";
    unsigned found;

    if (line_end)
        *line_end = '\0';
    check_round_trips(item);
    if (!template_check(text, &found, NULL))
        return 0;
    for (enum escape escape = ESCAPE_NONE; escape <= ESCAPE_JSON; escape++) {
        template_expand(g_string_truncate(out, 0), text, escape, item, "key");
        if (found == 0)
            g_assert_cmpstr(out->str, ==, text);
    }
    return 0;
}
