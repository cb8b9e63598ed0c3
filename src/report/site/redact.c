/* redact.c - before 1.2.0, public reports were frozen with outages' reasons and delay times. */
#include "report/site/parts.h"

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static bool blank(json_object *object, const char *key)
{
    if (!member(object, key))
        return false;
    put_null(object, key);
    return true;
}

static bool redact_product(json_object *product)
{
    json_object *outages = member(product, "outages"), *delay = member(product, "delay");
    bool any = false;

    for (size_t i = 0; i < length_of(outages); i++)
        any |= blank(json_object_array_get_idx(outages, i), "reason");
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        any |= blank(member(delay, percentile_names[p]), "seconds");
    return any;
}

/* The reason ends the warning, after a colon. */
static bool redact_warning(json_object *warning)
{
    const char *text = member_text(warning, "text");
    const char *reason = text ? strstr(text, ": ") : NULL;

    if (!reason || g_strcmp0(member_text(warning, "code"), "outage") != 0)
        return false;

    g_autofree char *rest = g_strdup_printf("%.*s.", (int)(reason - text), text);

    put_text(warning, "text", rest);
    return true;
}

bool redact_report(json_object *report)
{
    json_object *products = member(report, "products"), *warnings = member(report, "warnings");
    const char *release = member_text(report, "method.version");
    bool any = false;

    if (release && strverscmp(release, "1.2.0") >= 0)
        return false;
    for (size_t i = 0; i < length_of(products); i++)
        any |= redact_product(json_object_array_get_idx(products, i));
    for (size_t i = 0; i < length_of(warnings); i++)
        any |= redact_warning(json_object_array_get_idx(warnings, i));
    return any;
}
