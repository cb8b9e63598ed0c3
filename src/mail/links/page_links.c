/* page_links.c - the links of a page: those in its markup, and those in the text that it shows. */
#include "mail/links/link_search.h"

#include "mail/encoding.h"
#include "mail/links/html.h"
#include "mail/links/url.h"
#include "mail/scan.h"

/* url(...) and @import "...". */
static void search_style(struct span style, const struct link_sink *sink)
{
    while (style.len > 0) {
        struct span before = span_trim(span_take(&style, span_count_until(style, "(\"'")));
        char opener = span_at(span_take(&style, 1), 0);

        if (opener == '(' ? !span_ends(before, "url") || span_contains(before, "@namespace")
                          : !span_ends(before, "@import"))
            continue;
        span_take(&style, span_count_in(style, " \t\r\n\"'"));
        sink->found(span_take(&style, span_count_until(style, ")\"'")), sink->context);
    }
}

/* "a.png 1x, b.png 2x" */
static void search_source_set(struct span set, const struct link_sink *sink)
{
    while (set.len > 0) {
        span_take(&set, span_count_in(set, " \t\r\n,"));

        struct span url = span_take(&set, span_count_until(set, " \t\r\n"));

        if (!span_ends(url, ","))
            span_take(&set, span_index(set, ','));
        sink->found(span_trim_set(url, ","), sink->context);
    }
}

/* "2; URL='https://a.example/'", of which only the number and the URL are needed. */
static void search_refresh(struct span content, const struct link_sink *sink)
{
    span_take(&content, span_count_in(content, "0123456789.;, \t\r\n"));
    if (span_skip(&content, "url"))
        span_take(&content, span_count_in(content, "= \t\r\n"));
    sink->found(span_trim_set(content, "\"' "), sink->context);
}

/* A page that the script writes out, as in document.write(unescape("%3Chtml...")). */
static void search_encoded_page(struct span code, const struct link_sink *sink)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GString) page = g_string_new(NULL);
    struct span decoded;

    if (span_starts(code, "%3C")) {
        unescape_append(bytes, code, '%');
        decoded = span_of_string(bytes);
    } else {
        decoded = transfer_decode(TRANSFER_BASE64, code, bytes);
    }
    if (!span_starts(decoded, "<"))
        return;
    charset_append_utf8(page, decoded, NULL);
    /* Its own scripts are not read, so that nesting costs no time. */
    search_page_for_links(span_of_string(page), false, sink);
}

/* The strings of a script that are a URL or a page, plain or encoded. */
static void search_script(struct span script, const struct link_sink *sink)
{
    while (script.len > 0) {
        g_auto(url_t) url = { 0 };

        span_take(&script, span_count_until(script, "\"'`") + 1);

        struct span text = span_head(script, span_count_until(script, "\"'` \r\n"));

        if (span_starts(text, HTTP_IN_BASE64) && url_from_base64(text, &url))
            sink->found(span_of(url.text), sink->context);
        else if (span_starts(text, "http") && !span_contains(text, "//www.w3.org/"))
            sink->found(text, sink->context);
        else if (span_starts(text, "%3C") || span_at(text, 0) == 'P')
            search_encoded_page(text, sink); /* in base64, "<" begins with P */
    }
}

static bool is_refresh(const struct html_token *tag)
{
    struct span attributes = tag->content;
    struct span name;
    struct span value;

    if (!span_is(tag->name, "meta"))
        return false;
    while (html_next_attribute(&attributes, &name, &value))
        if (span_is(name, "http-equiv"))
            return span_is(span_trim(value), "refresh");
    return false;
}

/* Most values are sizes and colours. */
static bool may_hold_link(struct span value)
{
    for (size_t i = 0; i < value.len; i++) {
        char c = value.data[i];

        if (c == ':' || c == '/' || c == '\\' || c == '&')
            return true;
    }
    return false;
}

static void search_tag(const struct html_token *tag, bool runs_scripts, GString *buffer,
                       const struct link_sink *sink)
{
    static const char *const links[] = { "href",       "src",        "action", "background",
                                         "formaction", "poster",     "data",   "lowsrc",
                                         "dynsrc",     "xlink:href", NULL };
    struct span attributes = tag->content;
    bool refreshes = is_refresh(tag);
    struct span name;
    struct span value;

    while (html_next_attribute(&attributes, &name, &value)) {
        if (!may_hold_link(value))
            continue;
        if (span_has(value, '&')) {
            entities_decode(g_string_truncate(buffer, 0), value, true);
            value = span_of_string(buffer);
        }
        if (runs_scripts && (span_starts(name, "on") || span_starts(value, "javascript:")))
            search_script(value, sink);
        else if (span_listed(name, links))
            sink->found(value, sink->context);
        else if (span_is(name, "style"))
            search_style(value, sink);
        else if (span_is(name, "srcset"))
            search_source_set(value, sink);
        else if (refreshes && span_is(name, "content"))
            search_refresh(value, sink);
    }
}

void search_page_for_links(struct span page, bool runs_scripts, const struct link_sink *sink)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    g_autoptr(GString) buffer = g_string_new(NULL);
    struct html_reader reader = { .rest = page };
    struct html_token token;

    while (html_next(&reader, &token)) {
        if (token.kind == HTML_TEXT) {
            entities_decode(shown, token.content, false);
        } else if (token.kind == HTML_STYLE) {
            search_style(token.content, sink);
        } else if (token.kind == HTML_SCRIPT) {
            if (runs_scripts)
                search_script(token.content, sink);
        } else if (shown->len > 0 &&
                   (is_white(shown->str[shown->len - 1]) || *html_gap(token.name))) {
            search_text_for_links(shown->str, sink);
            g_string_truncate(shown, 0);
        }
        if (token.kind == HTML_START)
            search_tag(&token, runs_scripts, buffer, sink);
    }
    search_text_for_links(shown->str, sink);
}
