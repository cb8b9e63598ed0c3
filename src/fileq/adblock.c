/* adblock.c - a filter is an entry only if it would stop a reader who follows a link. */

#include "fileq/syntax.h"

#include "base/ip.h"
#include "fileq/layout.h"
#include "mail/links/url.h"
#include "mail/scan.h"

#define BADFILTER "badfilter"

/* It hides or changes a part of a page: sites, then ##, #@#, #?#, #$#, #%# or $$. */
static bool is_cosmetic(struct span line)
{
    span_take(&line, span_count_until(line, "#$/ \t"));
    if (span_starts(line, "$$") || span_starts(line, "$@$"))
        return true;
    if (!span_skip(&line, "#"))
        return false;
    span_take(&line, span_count_in(line, "@?$%"));
    return span_skip(&line, "#") && line.len > 0 && !char_in(line.data[0], "# \t");
}

bool adblock_is_filter(struct span line)
{
    return span_starts(line, "@@") || is_cosmetic(line) ||
           (span_starts(line, "||") && span_has(line, '^') && !span_has(line, ' '));
}

GHashTable *adblock_cancelled(struct span text)
{
    GHashTable *filters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (bool has_any = strstr(text.data, BADFILTER); has_any && text.len > 0;) {
        struct span line = line_take(&text);
        size_t at = span_find(line, BADFILTER);

        if (at == 0 || at == line.len || !char_in(line.data[at - 1], "$,"))
            continue;

        /* The option goes with the comma after it or, as the last, with the sign before it. */
        struct span after = span_after(line, at + strlen(BADFILTER));
        bool is_last = !span_skip(&after, ",");
        GString *filter = g_string_new_len(line.data, (gssize)(at - is_last));

        span_append(filter, after);
        g_hash_table_add(filters, g_string_free(filter, false));
    }
    return filters;
}

/* False if they keep the filter from the page itself, or to some pages or clients. */
static bool read_options(struct span options, bool *is_important)
{
    bool has_other = false, has_page = false;

    while (options.len > 0) {
        struct span option = span_take(&options, span_index(options, ','));

        span_skip(&options, ",");
        if (span_has(option, '=') ||
            span_listed(option, (const char *const[]){ BADFILTER, "third-party", "3p", NULL }))
            return false;
        if (span_is(option, "important"))
            *is_important = true;
        else if (span_listed(option, (const char *const[]){ "all", "document", "doc", NULL }))
            has_page = true;
        else
            has_other = true;
    }
    return has_page || !has_other;
}

/* Without an anchor, a filter matches anywhere in a URL. Only a plain name means a host. */
static bool is_plain_name(struct span pattern)
{
    g_autofree char *host = host_canonical(pattern);
    struct ip ip;

    return host && g_ascii_isalnum(pattern.data[0]) && !span_ends(pattern, ".") &&
           (ip_parse(host, &ip) || host_has_known_suffix(host));
}

static enum entry_kind read_pattern(struct entry_reader *reader, struct span pattern)
{
    bool is_anchored = span_starts(pattern, "|");

    reader->with_below = span_skip(&pattern, "||");
    pattern = span_trim_set(pattern, "|");
    if (span_ends(pattern, "^"))
        pattern.len--;
    reader->star_is_below = true;

    struct span fixed = span_after(pattern, span_starts(pattern, "*.") ? strlen("*.") : 0);
    if (span_count_until(fixed, "*^|") < fixed.len || !(is_anchored || is_plain_name(pattern)))
        return ENTRY_NARROW;

    /* A filter for one path or port leaves the rest of its host alone. */
    bool is_of_host = span_count_until(pattern, "/:?") == pattern.len;
    if (is_of_host && span_ends(pattern, "."))
        return ENTRY_NARROW;

    enum entry_kind kind = is_of_host || entry_takes_urls(reader->product)
                               ? entry_read(reader, pattern)
                               : ENTRY_NARROW;
    return MAX(kind, ENTRY_NARROW);
}

enum entry_kind adblock_read(const struct entry_reader *reader, GHashTable *cancelled,
                             struct span line)
{
    g_autofree char *whole = span_dup(line);
    struct entry_reader own = *reader;
    bool is_exception = span_skip(&line, "@@"), is_important = false;
    struct span pattern = span_take(&line, span_index(line, '$'));

    if (is_cosmetic(span_of(whole)) || g_hash_table_contains(cancelled, whole) ||
        !read_options(span_after(line, 1), &is_important))
        return ENTRY_NARROW;
    if (is_important)
        own.sense = is_exception ? SENSE_OVERRULES_ALL : SENSE_INSISTS;
    else
        own.sense = is_exception ? SENSE_OVERRULES : SENSE_LISTS;
    return read_pattern(&own, pattern);
}
