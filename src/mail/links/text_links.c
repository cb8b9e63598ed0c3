/* text_links.c - URLs and bare host names in running text. */
#include "mail/links/link_search.h"

#include "mail/links/url.h"
#include "mail/scan.h"

enum {
    IDEOGRAPHIC_STOP = 0x3002,
    FULL_WIDTH_STOP = 0xff0e,
    HALF_WIDTH_STOP = 0xff61,
};

static bool is_dot(gunichar c)
{
    return c == '.' || c == IDEOGRAPHIC_STOP || c == FULL_WIDTH_STOP || c == HALF_WIDTH_STOP;
}

static bool is_name_character(gunichar c)
{
    if (c < 0x80)
        return g_ascii_isalnum((char)c) || c == '-' || c == '_' || c == '.';
    return g_unichar_isalnum(c) || g_unichar_ismark(c) || is_dot(c) ||
           g_unichar_type(c) == G_UNICODE_FORMAT || g_unichar_type(c) == G_UNICODE_OTHER_NUMBER;
}

/* Whether its script, like Chinese, puts no space between a name and the next word. */
static bool is_unspaced(gunichar c)
{
    return c >= 0x80 && (c < 0xff01 || c > 0xff5e) && !is_dot(c) &&
           (g_unichar_iswide(c) || g_unichar_get_script(c) == G_UNICODE_SCRIPT_THAI);
}

static gunichar character_at(struct span text, size_t at)
{
    if (at >= text.len)
        return 0;
    return (uint8_t)text.data[at] < 0x80 ? (gunichar)text.data[at]
                                         : g_utf8_get_char(text.data + at);
}

static size_t next_index(struct span text, size_t at)
{
    return (size_t)(g_utf8_next_char(text.data + at) - text.data);
}

/* A name ends where the script changes within a label, as when Chinese follows "a.com". A full
 * stop of those scripts ends the sentence, unless more of the name follows in Latin letters. */
static size_t name_length(struct span text)
{
    gunichar previous = '.';
    size_t len = 0;

    for (gunichar c; is_name_character(c = character_at(text, len)); len = next_index(text, len)) {
        if (!is_dot(c) && !is_dot(previous) && is_unspaced(c) != is_unspaced(previous))
            break;
        if (c == '.' && span_at(text, len + 1) == '.')
            break;
        if (c != '.' && is_dot(c) &&
            (is_unspaced(previous) || is_unspaced(character_at(text, next_index(text, len)))))
            break;
        previous = c;
    }
    return len;
}

static bool ends_url(gunichar c)
{
    if (c < 0x80)
        return c <= ' ' || char_in((char)c, "<>\"`|");
    return g_unichar_isspace(c) || (g_unichar_ispunct(c) && !is_dot(c)) || c == 0xfffd;
}

static size_t scheme_length(struct span text)
{
    struct span rest = text;

    if (!span_skip(&rest, "http:") && !span_skip(&rest, "https:") && !span_skip(&rest, "ftp:"))
        return 0;

    size_t slashes = span_count_in(rest, "/\\");

    return slashes > 0 ? text.len - rest.len + slashes : 0;
}

/* Up to a bracket that it did not open or the next URL of a list, without the punctuation of the
 * sentence. */
static size_t path_length(struct span text)
{
    size_t open = 0;
    size_t len = 0;

    for (gunichar c; !ends_url(c = character_at(text, len)); len = next_index(text, len)) {
        if (c == '(' || c == '[' || c == '{')
            open++;
        else if ((c == ')' || c == ']' || c == '}') && open-- == 0)
            break;
        if (c == IDEOGRAPHIC_STOP || ((c == ',' || c == ';' || c == '(' || c == '[') &&
                                      scheme_length(span_after(text, len + 1)) > 0))
            break;
    }
    while (len > 0 && char_in(text.data[len - 1], ".,;:!?'*"))
        len--;
    return len;
}

/* Of the port and the path that may follow a host. */
static size_t tail_length(struct span text)
{
    size_t port = span_at(text, 0) == ':' ? span_count_in(span_after(text, 1), "0123456789") : 0;

    port += port > 0;
    return port + (char_in(span_at(text, port), "/\\?#") ? path_length(span_after(text, port)) : 0);
}

static size_t user_length(struct span text)
{
    size_t user = 0;

    for (size_t len = 0;
         !ends_url(character_at(text, len)) && !char_in(text.data[len], "/\\?#()[]");
         len = next_index(text, len))
        if (text.data[len] == '@')
            user = len + 1;
    return user;
}

/* Escapes are allowed here. */
static size_t host_length(struct span text)
{
    size_t len = 0;

    if (span_at(text, 0) == '[') {
        len = span_count_in(text, "[0123456789abcdefABCDEF:.");
        return len + (span_at(text, len) == ']');
    }
    do
        len += name_length(span_after(text, len));
    while (span_at(text, len) == '%' && g_ascii_isxdigit(span_at(text, len + 1)) && ++len);
    return len;
}

static void take_url(struct span *rest, size_t scheme_len, const struct link_sink *sink)
{
    size_t len = scheme_len + user_length(span_after(*rest, scheme_len));

    len += host_length(span_after(*rest, len));

    size_t tail = tail_length(span_after(*rest, len));
    struct span url = span_take(rest, len + tail);

    sink->found(tail > 0 ? url : span_trim_set(url, ".-_"), sink->context);
}

/* By an ending that is far more often a file's than a site's, or by an underscore, which no
 * registered name has. Endings such as .pl and .in stay names, as they do for filters. */
static bool reads_as_file(const char *host)
{
    static const char *const endings[] = { "py", "sh",   "md",  "rs",  "tf",
                                           "ps", "java", "zip", "mov", NULL };
    g_autofree char *domain = host_domain(host);

    if (!domain || strchr(domain, '_') || g_pattern_match_simple("lib*.so", domain))
        return true;
    return span_listed(span_of(strchr(domain, '.') + 1), endings);
}

static bool is_bare_host(struct span name, bool has_path)
{
    g_autofree char *host =
        g_ascii_isdigit(span_at(name, name.len - 1)) ? NULL : host_canonical(name);

    if (!host)
        return false;
    if (g_str_has_prefix(host, "www.") && strchr(host + strlen("www."), '.'))
        return true;
    return host_has_known_suffix(host) && (has_path || !reads_as_file(host));
}

static size_t local_part_length(struct span text)
{
    size_t len = 0;

    while (g_ascii_isalnum(span_at(text, len)) || char_in(span_at(text, len), "._-+=%"))
        len++;
    return len;
}

static bool has_dot(struct span name)
{
    for (size_t at = 0; at < name.len; at = next_index(name, at))
        if (is_dot(character_at(name, at)))
            return true;
    return false;
}

static void take_name(struct span *rest, bool in_path, const struct link_sink *sink)
{
    struct span name = span_take(rest, name_length(*rest));

    if (span_at(*rest, 0) == '@' || (in_path && !span_starts(name, "www.")))
        return;

    const char *end = span_end(name);

    name = span_trim_set(name, ".-_");

    bool adjoins = span_end(name) == end;

    if (!has_dot(name) || !is_bare_host(name, adjoins && span_at(*rest, 0) == '/'))
        return;

    g_autoptr(GString) url = g_string_new("//");

    span_append(url, name);
    span_append(url, span_take(rest, adjoins ? tail_length(*rest) : 0));
    sink->found(span_of_string(url), sink->context);
}

/* A word has no white space in it. */
static void search_word(struct span word, const struct link_sink *sink)
{
    const char *no_address_before = word.data;

    for (struct span rest = word; rest.len > 0;) {
        struct span before = span_between(word.data, rest.data);
        gunichar c = character_at(rest, 0);
        size_t scheme = scheme_length(rest);
        size_t local = rest.data < no_address_before ? 0 : local_part_length(rest);

        no_address_before = MAX(no_address_before, rest.data + local);
        if (scheme > 0) {
            take_url(&rest, scheme, sink);
        } else if (span_at(rest, local) == '@' && (local > 0 || before.len > 0)) {
            span_take(&rest, local + 1);
            span_take(&rest, name_length(rest));
        } else if (!g_unichar_isalnum(c)) {
            span_take(&rest, next_index(rest, 0));
        } else {
            size_t len = name_length(rest);
            size_t glued = span_find(span_head(rest, len + 1), "http:");

            glued = MIN(glued, span_find(span_head(rest, len + 1), "https:"));
            if (glued > 0 && glued < len)
                span_take(&rest, glued);
            else
                take_name(&rest, span_ends(before, "/") && !span_ends(before, "//"), sink);
        }
    }
}

void search_text_for_links(const char *text, const struct link_sink *sink)
{
    /* Only a word with a colon or a dot inside it is worth a look. Wide dots start with these. */
    static const char marks[] = ".:\xe3\xef";

    for (const char *mark = strpbrk(text, marks); mark; mark = strpbrk(text, marks)) {
        const char *start = mark;
        const char *end = mark + 1;

        while ((uint8_t)*end > ' ')
            end++;
        if (end > mark + 1) {
            while (start > text && (uint8_t)start[-1] > ' ')
                start--;
            search_word(span_between(start, end), sink);
        }
        text = end;
    }
}
