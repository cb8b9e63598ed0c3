/* body_text.c - a mail's words, without markup and encodings. */
#include "mail/body.h"

#include "mail/header.h"
#include "mail/links/html.h"
#include "mail/mime.h"
#include "mail/scan.h"

enum {
    LAYOUT_LEAST_TAGS = 8
};

struct reading {
    GString *text, *page;
    GString *attachments; /* or NULL */
};

/* White space shrinks to one space, and no line starts with it. */
static void append_words(GString *out, struct span words)
{
    for (size_t i = 0; i < words.len; i++)
        if (!is_white(words.data[i]))
            g_string_append_c(out, words.data[i]);
        else if (out->len > 0 && !is_white(out->str[out->len - 1]))
            g_string_append_c(out, ' ');
}

static void end_line(GString *out)
{
    if (span_ends(span_of_string(out), " "))
        g_string_truncate(out, out->len - 1);
    if (out->len > 0 && !span_ends(span_of_string(out), "\n"))
        g_string_append_c(out, '\n');
}

static void append_page(GString *out, struct span page)
{
    g_autoptr(GString) words = g_string_new(NULL);
    struct html_reader reader = { .rest = page };
    struct html_token token;
    int quotations = 0;

    while (out->len <= BODY_TEXT_MAX && html_next(&reader, &token)) {
        const char *gap = token.kind == HTML_TEXT ? "" : html_gap(token.name);

        if (span_is(token.name, "blockquote"))
            quotations = MAX(quotations + (token.kind == HTML_START ? 1 : -1), 0);
        if (token.kind == HTML_TEXT) {
            if (quotations > 0 && span_trim(token.content).len > 0 &&
                (out->len == 0 || out->str[out->len - 1] == '\n'))
                g_string_append(out, "> ");
            entities_decode(g_string_truncate(words, 0), token.content, false);
            append_words(out, span_of_string(words));
        } else if (*gap == '\n') {
            end_line(out);
        } else {
            append_words(out, span_of(gap));
        }
    }
    end_line(out);
}

static void append_attachment(GString *out, const struct mime_part *part)
{
    g_autofree char *name = mime_file_name(part);
    g_autofree char *type = header_decode(part->type);

    g_string_append_printf(out, "[attachment %s, %s]\n", name ? name : "without a name", type);
}

static bool read_part(const struct mime_part *part, void *context)
{
    struct reading *reading = context;

    if (part->kind == MIME_OTHER && reading->attachments)
        append_attachment(reading->attachments, part);
    if (part->kind != MIME_TEXT && part->kind != MIME_HTML)
        return true;

    g_autoptr(GString) text = mime_text(part);

    if (part->kind == MIME_HTML) {
        append_page(reading->page, span_of_string(text));
    } else {
        span_append(reading->text, span_trim(span_of_string(text)));
        end_line(reading->text);
    }
    return true;
}

static char *text_of(struct span mail, bool prefers_page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(GString) attachments = g_string_new(NULL);

    mime_walk_all(mail, &(struct mime_budget){ 0 }, read_part,
                  &(struct reading){ text, page, attachments });
    if (text->len == 0 || (prefers_page && page->len > 0))
        span_append(g_string_truncate(text, 0), span_of_string(page));
    span_append(text, span_of_string(attachments));
    if (text->len > BODY_TEXT_MAX) {
        const char *end = g_utf8_prev_char(text->str + BODY_TEXT_MAX + 1);

        g_string_append(g_string_truncate(text, (size_t)(end - text->str)),
                        "\n[the rest is left off]\n");
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char *body_text(struct span mail)
{
    return text_of(mail, false);
}

char *body_seen_text(struct span mail)
{
    return text_of(mail, true);
}

char *body_words(struct span mail)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) page = g_string_new(NULL);

    mime_walk_all(mail, &(struct mime_budget){ 0 }, read_part,
                  &(struct reading){ text, page, NULL });
    return g_string_free(page->len > 0 ? g_steal_pointer(&page) : g_steal_pointer(&text), FALSE);
}

struct layout {
    uint64_t hash;
    unsigned tags;
};

static bool read_layout(const struct mime_part *part, void *context)
{
    struct layout *layout = context;
    g_autoptr(GString) page = part->kind == MIME_HTML ? mime_text(part) : g_string_new(NULL);
    struct html_reader reader = { .rest = span_of_string(page) };
    struct span name, value;

    for (struct html_token token; html_next(&reader, &token);) {
        if (token.kind != HTML_START)
            continue;
        layout->tags++;
        layout->hash = span_hash(layout->hash, token.name);
        while (html_next_attribute(&token.content, &name, &value))
            layout->hash = span_hash(layout->hash, name);
    }
    return true;
}

uint64_t body_layout(struct span mail)
{
    struct layout layout = { 0 };

    mime_walk_all(mail, &(struct mime_budget){ 0 }, read_layout, &layout);
    return layout.tags < LAYOUT_LEAST_TAGS ? 0 : layout.hash;
}
