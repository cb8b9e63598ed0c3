/* asking.c - what a reader needs to repeat a list's test. */
#include "report/partial/sections.h"

#include "report/figure.h"
#include "report/formats.h"
#include "score/canaries.h"

#include <math.h>

char *zone_without_key(const char *zone, const char *stand_in)
{
    g_autoptr(GRegex) key = g_regex_new("(\\{key\\}|[a-z0-9]{24,})\\.", G_REGEX_RAW, 0, NULL);

    return g_regex_replace_literal(key, zone, -1, 0, stand_in, 0, NULL);
}

/* A URL's path, query and user name may each hold a key, so only its host is told. */
static char *place_of(const struct partial_product *product)
{
    if (product->file)
        return g_path_get_basename(product->file->path);
    if (product->dns)
        return zone_without_key(product->dns->zone, "{key}.");

    const char *start = strstr(product->http->url, "//") + strlen("//");
    g_autofree char *authority = g_ascii_strdown(start, (gssize)strcspn(start, "/?#"));
    const char *sign = strrchr(authority, '@');

    key_mask(authority, strlen(authority), product->typed_key);
    return zone_without_key(sign ? sign + 1 : authority, "{key}.");
}

static void append_code(GString *out, const char *before, uint32_t code)
{
    g_string_append_printf(out, "%s127.%u.%u.%u", before, code >> 16 & UINT8_MAX,
                           code >> 8 & UINT8_MAX, code & UINT8_MAX);
}

static void append_codes(GString *out, const struct code_condition *codes)
{
    for (guint i = 0; codes->ranges && i < codes->ranges->len; i++) {
        struct code_range range = g_array_index(codes->ranges, struct code_range, i);

        append_code(out, i > 0 ? ", " : "", range.first);
        if (range.last != range.first)
            append_code(out, "-", range.last);
    }
    if (codes->mask)
        g_string_append_printf(out, "%smask %u", codes->ranges ? " with " : "", codes->mask);
    else if (!codes->ranges)
        g_string_append(out, "any code");
}

static void append_test(GString *out, const struct condition *condition)
{
    g_string_append(out, condition->pointer ? condition->pointer : "the reply");
    if (condition->kind == CONDITION_RANGE && isfinite(condition->least))
        g_string_append_printf(out, " at least %g", condition->least);
    if (condition->kind == CONDITION_RANGE && isfinite(condition->most))
        g_string_append_printf(out, " at most %g", condition->most);
    if (condition->kind == CONDITION_EQUALS)
        g_string_append_printf(out, " is %s", json_object_to_json_string(condition->equals));
    if (condition->kind == CONDITION_MATCH)
        g_string_append_printf(out, " matches %s", pattern_source(condition->match));
    if (condition->kind == CONDITION_EXISTS)
        g_string_append(out, condition->exists ? " exists" : " is absent");
}

static void append_condition(GString *out, const struct condition *condition)
{
    if (condition->status)
        g_string_append_printf(out, "status %u%s", condition->status,
                               condition->kind == CONDITION_STATUS ? "" : " and ");
    if (condition->kind == CONDITION_STATUS)
        return;
    if (condition->kind != CONDITION_ANY && condition->kind != CONDITION_ALL) {
        append_test(out, condition);
        return;
    }

    bool has_several = condition->parts->len > 1;

    for (guint i = 0; i < condition->parts->len; i++) {
        g_string_append(out, i == 0                             ? (has_several ? "(" : "")
                             : condition->kind == CONDITION_ANY ? " or "
                                                                : " and ");
        append_condition(out, condition->parts->pdata[i]);
    }
    g_string_append(out, has_several ? ")" : "");
}

static char *listing_of(const struct partial_product *product)
{
    GString *text = g_string_new(NULL);

    if (product->dns)
        append_codes(text, &product->dns->listed);
    else if (product->http)
        append_condition(text, product->http->listed_if);
    else
        g_string_append(text, "an entry");
    if (product->dns && (product->dns->ignored.ranges || product->dns->ignored.mask))
        append_codes(g_string_append(text, ", but not "), &product->dns->ignored);
    key_mask(text->str, text->len, product->typed_key);
    return g_string_free(text, FALSE);
}

/* Those of the scope's last mail; NULL if the product has left the settings. */
static const struct product *settings_of(const struct results *results)
{
    const struct product *today = results->product->settings;

    return today
               ? product_at(today, results->scope->run->live ? results->scope->latest : wall_now())
               : NULL;
}

void section_asking(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Zone, host or file");
    grid_column(grid, COLUMN_TEXT, "Listed by");
    number_columns(grid, "Reuse", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct product *product = settings_of(products->pdata[i]);

        if (!product)
            continue;

        g_autofree char *place = place_of(product->partial),
                        *listing = listing_of(product->partial);
        grid_text(grid, product->name);
        grid_text(grid, place);
        grid_detail(grid, "input %s%s%s", input_words[product->partial->input],
                    product->preset ? ", preset " : "", product->preset ? product->preset : "");
        grid_text(grid, listing);
        grid_text(grid,
                  product->partial->reuse ? figure_duration(product->partial->reuse).str : "none");
    }
    page_section(page, BLOCK_SUBSECTION, "How each was asked", grid, NULL);
}

/* A closed period's report rests on nothing that a later check could change. */
static bool last_canaries(const struct results *results, struct canaries *canaries)
{
    return results->product->settings && !results->scope->closing &&
           canaries_get(results->scope->settings, results->product->settings, canaries);
}

void put_asking(json_object *object, const struct results *results)
{
    const struct product *product = settings_of(results);
    struct canaries canaries;

    if (!product)
        return;

    g_autofree char *place = place_of(product->partial), *listing = listing_of(product->partial);
    json_object *asked = put_object(object, "asked");

    put_text(asked, "at", place);
    put_text(asked, "input", input_words[product->partial->input]);
    put_text(asked, "preset", product->preset);
    put_text(asked, "listed_by", listing);
    put_seconds(asked, "reuse", product->partial->reuse);
    if (!last_canaries(results, &canaries))
        return;

    json_object *found = put_object(object, "canaries");

    put_time(found, "checked", canaries.checked);
    put_count(found, "answered", canaries.answered);
    put_texts(found, "listed", (const char *const *)canaries.listed);
    g_strfreev(canaries.listed);
}

void warn_of_canaries(GPtrArray *warnings, const struct results *results)
{
    struct canaries canaries;

    if (!last_canaries(results, &canaries))
        return;

    g_autofree char *names = g_strjoinv(", ", canaries.listed);

    if (*names)
        warn(warnings, "canaries", results,
             "When checked on %s, it listed what no list should hold: %s.",
             figure_day(canaries.checked).str, names);
    g_strfreev(canaries.listed);
}
