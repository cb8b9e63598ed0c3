/* inert_html.c - writes anew the elements, attributes and styles that are known to be harmless.
 *
 * A sandboxed frame is not enough by itself: no policy stops a browser from looking up the host of
 * a link or a prefetch hint, and that alone would betray a trap. */
#include "mail/body.h"

#include "mail/header.h"
#include "mail/links/html.h"
#include "mail/mime.h"
#include "mail/scan.h"

/* An image that is not loaded is a box with one line of text, whatever the mail's own styles say.
 */
#define PLACEHOLDER_STYLE                                                                          \
    "img:not([src]) { display: inline-block; max-width: 100%; overflow: hidden !important;"        \
    " white-space: nowrap !important; text-overflow: ellipsis; font: 13px/24px sans-serif "        \
    "!important;"                                                                                  \
    " color: #556 !important; background: #e8ebf0 !important; outline: 1px dashed #889 "           \
    "!important;"                                                                                  \
    " outline-offset: -1px }"

#define PROLOGUE                                                                                   \
    "<!DOCTYPE html>\n<meta charset=\"utf-8\"><title>Mail</title>\n<style>"                        \
    "html { background: #fff; color: #000; font-family: sans-serif; overflow-wrap: break-word }"   \
    ":where(a[title]) { color: #0645ad; text-decoration: underline; cursor: not-allowed "          \
    "}" PLACEHOLDER_STYLE "</style>\n"

static const char *const elements[] = {
    "a",       "abbr",   "address",  "article", "aside",      "b",      "bdi",  "bdo",
    "big",     "body",   "br",       "caption", "blockquote", "center", "cite", "code",
    "col",     "dd",     "colgroup", "del",     "div",        "dl",     "dt",   "em",
    "figure",  "font",   "fieldset", "footer",  "figcaption", "h1",     "h2",   "h3",
    "h4",      "h5",     "h6",       "header",  "hr",         "i",      "img",  "ins",
    "label",   "legend", "li",       "main",    "mark",       "nav",    "nobr", "ol",
    "option",  "p",      "pre",      "q",       "s",          "small",  "span", "strike",
    "section", "strong", "sub",      "sup",     "table",      "tbody",  "td",   "tfoot",
    "th",      "thead",  "tr",       "tt",      "u",          "ul",     "wbr",  NULL,
};
static const char *const controls[] = { "button", "input", "select", "textarea", NULL };
static const char *const attributes[] = {
    "align", "bgcolor", "border",  "cellpadding", "cellspacing", "class",  "color",
    "dir",   "colspan", "face",    "height",      "hidden",      "hspace", "id",
    "lang",  "nowrap",  "rowspan", "size",        "placeholder", "span",   "start",
    "text",  "type",    "valign",  "value",       "vspace",      "width",  NULL,
};
static const char *const image_types[] = { "image/gif", "image/jpeg", "image/jpg",
                                           "image/png", "image/webp", NULL };

struct rewriting {
    GString *out;
    GHashTable *images; /* from a Content-ID to a data: URL */
};

static void append_escaped(GString *out, struct span text)
{
    for (size_t i = 0; i < text.len; i++)
        if (char_in(text.data[i], "<>&\""))
            g_string_append_printf(out, "&#%d;", text.data[i]);
        else if (text.data[i] != '\0')
            g_string_append_c(out, text.data[i]);
}

/* Of functions and at-rules, only those that cannot name a resource are kept. Backslashes go first,
 * since an escape could spell any name. */
static void append_style(GString *out, struct span style)
{
    static const char *const functions[] = {
        "",     "and", "calc",  "clamp",           "hsl", "hsla", "max", "min", "not", "rgb",
        "rgba", "var", "media", "linear-gradient", NULL
    };
    g_autoptr(GString) plain = g_string_new(NULL);

    for (size_t i = 0; i < style.len; i++)
        if (style.data[i] != '\0' && !char_in(style.data[i], "\\<"))
            g_string_append_c(plain, style.data[i]);
    for (struct span rest = span_of_string(plain); rest.len > 0;) {
        struct span word = span_take(&rest, span_count_in(rest, G_CSET_a_2_z G_CSET_A_2_Z "-"));
        char next = span_at(span_take(&rest, 1), 0);

        if (next == '(' && !span_listed(word, functions)) {
            span_take(&rest, span_index(rest, ')') + 1);
            g_string_append(out, " none ");
            continue;
        }
        span_append(out, word);
        if (next)
            g_string_append_c(out, next);
        if (next == '@' && !span_starts(rest, "media"))
            g_string_append(out, "unknown-");
    }
}

static char *image_url(struct span type, enum transfer transfer, struct span content)
{
    g_autoptr(GString) buffer = g_string_new(NULL);

    if (!span_listed(type, image_types) || content.len > INERT_HTML_MAX)
        return NULL;

    struct span bytes = transfer_decode(transfer, content, buffer);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.len);

    return g_strdup_printf("data:%.*s;base64,%s", (int)type.len, type.data, encoded);
}

static void append_attribute(GString *out, struct span name, struct span value)
{
    g_string_append_printf(out, " %.*s=\"", (int)name.len, name.data);
    append_escaped(out, value);
    g_string_append_c(out, '"');
}

static void append_image(struct rewriting *page, const char *source)
{
    struct span rest = span_of(source);
    g_autofree char *spelt_out = NULL;
    const GString *image = NULL;

    if (span_skip(&rest, "data:")) {
        struct span type = span_take(&rest, span_index(rest, ';'));

        if (span_skip(&rest, ";base64,") && (spelt_out = image_url(type, TRANSFER_BASE64, rest)))
            append_attribute(page->out, span_of("src"), span_of(spelt_out));
    } else if (span_skip(&rest, "cid:") && (image = g_hash_table_lookup(page->images, rest.data)) &&
               page->out->len + image->len < INERT_HTML_MAX) {
        append_attribute(page->out, span_of("src"), span_of_string(image));
    }
}

static void append_attributes(struct rewriting *page, const struct html_token *tag)
{
    g_autoptr(GString) decoded = g_string_new(NULL);
    g_autoptr(GString) style = g_string_new(NULL);
    struct span rest = tag->content, name, value;
    bool needs_alt = span_is(tag->name, "img");

    while (html_next_attribute(&rest, &name, &value)) {
        entities_decode(g_string_truncate(decoded, 0), value, true);
        if (span_is(name, "alt") && span_trim(span_of_string(decoded)).len > 0) {
            append_attribute(page->out, name, span_of_string(decoded));
            needs_alt = false;
        } else if (span_listed(name, attributes)) {
            append_attribute(page->out, name, span_of_string(decoded));
        } else if (span_is(name, "style")) {
            append_style(g_string_truncate(style, 0), span_of_string(decoded));
            append_attribute(page->out, name, span_of_string(style));
        } else if (span_is(name, "href")) {
            /* The reader sees where a link leads by pointing at it. */
            append_attribute(page->out, span_of("title"), span_of_string(decoded));
        } else if (span_is(name, "src") && span_is(tag->name, "img")) {
            append_image(page, decoded->str);
        }
    }
    /* Without one, a browser gives no room to an image that is missing. */
    if (needs_alt)
        append_attribute(page->out, span_of("alt"), span_of("image"));
}

static void append_tag(struct rewriting *page, const struct html_token *tag)
{
    bool is_control = span_listed(tag->name, controls);

    if (!is_control && !span_listed(tag->name, elements))
        return;
    g_string_append(page->out, tag->kind == HTML_END ? "</" : "<");
    span_append(page->out, tag->name);
    if (tag->kind == HTML_START) {
        g_string_append(page->out, is_control ? " disabled" : "");
        append_attributes(page, tag);
    }
    g_string_append_c(page->out, '>');
}

static void append_page(struct rewriting *page, struct span html)
{
    g_autoptr(GString) words = g_string_new(NULL);
    struct html_reader reader = { .rest = span_head(html, INERT_HTML_MAX) };
    struct html_token token;
    bool in_title = false;

    while (page->out->len < INERT_HTML_MAX && html_next(&reader, &token)) {
        /* What only Outlook shows would double the buttons, and open tables that never close. */
        if (reader.after_comment.data || token.kind == HTML_SCRIPT)
            continue;
        if (token.kind == HTML_STYLE) {
            append_style(g_string_append(page->out, "<style>"), token.content);
            g_string_append(page->out, "</style>");
        } else if (token.kind != HTML_TEXT) {
            append_tag(page, &token);
        } else if (!in_title) {
            entities_decode(g_string_truncate(words, 0), token.content, false);
            append_escaped(page->out, span_of_string(words));
        }
        in_title = token.kind == HTML_START && span_is(token.name, "title");
    }
}

static bool keep_image(const struct mime_part *part, void *context)
{
    struct rewriting *page = context;
    struct span id = span_trim_set(header_find(part->header, "Content-ID"), "<>");
    g_autofree char *url = id.len > 0 ? image_url(part->type, part->transfer, part->body) : NULL;

    if (url)
        g_hash_table_insert(page->images, span_dup(id), g_string_new(url));
    return true;
}

static bool rewrite_part(const struct mime_part *part, void *context)
{
    struct rewriting *page = context;

    if (part->kind != MIME_HTML ||
        span_starts(header_find(part->header, "Content-Disposition"), "attachment"))
        return true;

    g_autoptr(GString) html = mime_text(part);

    g_string_append(page->out, page->out->len == 0 ? PROLOGUE : "<hr>");
    append_page(page, span_of_string(html));
    return page->out->len < INERT_HTML_MAX;
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

char *inert_html(struct span mail)
{
    g_autoptr(GHashTable) images =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string);
    struct rewriting page = { g_string_new(NULL), images };

    mime_walk_all(mail, &(struct mime_budget){ 0 }, keep_image, &page);
    mime_walk_all(mail, &(struct mime_budget){ 0 }, rewrite_part, &page);
    if (page.out->len >= INERT_HTML_MAX)
        g_string_append(page.out, "<hr>The rest is left off.");
    return g_string_free(page.out, FALSE);
}
