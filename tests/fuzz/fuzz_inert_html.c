/* fuzz_inert_html.c - whatever a mail's HTML is, its rewritten form names no resource. */
#include "../lib/fuzz.h"

#include "mail/body.h"
#include "mail/links/html.h"
#include "mail/scan.h"

static void check_style(struct span style)
{
    static const char *const loaders[] = { "url(", "image-set(", "@import", "@font-face", "\\" };

    for (size_t i = 0; i < G_N_ELEMENTS(loaders); i++)
        g_assert(!span_contains(style, loaders[i]));
}

static void check_tag(const struct html_token *tag)
{
    static const char *const active[] = { "script", "link",  "base", "form", "iframe",
                                          "object", "embed", "svg",  "math", NULL };
    static const char *const loading[] = {
        "on*", "href", "srcset", "background", "http-equiv", NULL
    };
    struct span rest = tag->content, name, value;

    g_assert(!span_listed(tag->name, active));
    while (html_next_attribute(&rest, &name, &value)) {
        g_assert(!span_listed(name, loading));
        g_assert(!span_is(name, "src") || span_starts(value, "data:image/"));
        if (span_is(name, "style"))
            check_style(value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *page = inert_html((struct span){ (const char *)data, size });
    struct html_reader reader = { .rest = span_of(page) };
    struct html_token token;

    while (html_next(&reader, &token))
        if (token.kind == HTML_STYLE)
            check_style(token.content);
        else if (token.kind == HTML_START)
            check_tag(&token);
    return 0;
}
