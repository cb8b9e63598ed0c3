/* hiding.c - decodes, hides, and encodes again only what has changed. */
#include "mail/copy/steps.h"

#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/mime.h"
#include "mail/scan.h"

struct hiding {
    struct hider *hider;
    struct edits *edits;
    struct mime_budget *budget;
    const char *done; /* how far the original has been seen */
};

void hide_in_field(struct hider *hider, struct span text, struct edits *edits)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);
    struct span rest = text;
    struct span run;

    while (header_find_encoded(rest, &run)) {
        g_autofree char *decoded = header_decode(run);

        hider_replace(hider, span_take(&rest, (size_t)(run.data - rest.data)), out);
        if (hider_replace(hider, span_of(decoded), g_string_truncate(hidden, 0)))
            encoded_words_append(out, span_of_string(hidden), "UTF-8", "\r\n");
        else
            span_append(out, run);
        span_take(&rest, run.len);
    }
    hider_replace(hider, rest, out);
    edits_add_difference(edits, text, span_of_string(out), COPY_HIDDEN);
}

/* With the lines that soft breaks join to it. */
static struct span take_quoted_line(struct span *rest)
{
    const char *start = rest->data;

    while (span_ends(span_trim(span_take_line(rest)), "="))
        continue;
    return span_between(start, rest->data);
}

static void hide_in_lines(struct hiding *hiding, struct span text)
{
    g_autoptr(GString) hidden = g_string_new(NULL);

    while (text.len > 0) {
        struct span line = span_take_line(&text);

        if (hider_replace(hiding->hider, line, g_string_truncate(hidden, 0)))
            edits_add_difference(hiding->edits, line, span_of_string(hidden), COPY_HIDDEN);
    }
}

static void hide_in_quoted_lines(struct hiding *hiding, struct span text)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);

    while (text.len > 0) {
        struct span line = take_quoted_line(&text), content = span_chomp(line);

        if (!hider_replace(hiding->hider, transfer_decode(TRANSFER_QUOTED, content, buffer),
                           g_string_truncate(hidden, 0)))
            continue;
        quoted_append(g_string_truncate(buffer, 0), span_of_string(hidden));
        span_append(buffer, span_after(line, content.len));
        edits_add_difference(hiding->edits, line, span_of_string(buffer), COPY_HIDDEN);
    }
}

/* Preambles, boundaries and epilogues. A boundary changes just as its parameter does. */
static void hide_up_to(struct hiding *hiding, const char *end)
{
    hide_in_lines(hiding, span_between(hiding->done, end));
    hiding->done = end;
}

static bool hide_in_wide_text(struct hider *hider, struct span bytes, const char *charset,
                              GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);
    gsize len = 0;

    charset_append_utf8(text, bytes, charset);
    if (!hider_replace(hider, span_of_string(text), hidden))
        return false;

    g_autofree char *wide =
        g_convert(hidden->str, (gssize)hidden->len, charset, "UTF-8", NULL, &len, NULL);

    span_append(out, (struct span){ wide, len });
    return true;
}

static void hide_in_mail(struct hiding *hiding, struct span mail);

static bool hide_in_wrapped_mail(const struct hiding *outer, struct span mail, GString *out)
{
    g_autoptr(GArray) list = edit_list_new();
    struct edits edits = { mail, .list = list };

    hide_in_mail(&(struct hiding){ outer->hider, &edits, outer->budget, mail.data }, mail);
    edits_flush(&edits);
    edit_list_apply(list, mail, out);
    return list->len > 0;
}

static bool hide_in_content(const struct hiding *hiding, const struct mime_part *part,
                            struct span bytes, GString *out)
{
    g_autofree char *charset = mime_parameter(part->content_type, "charset");
    const char *wide = part->kind == MIME_OTHER ? NULL : charset_wide_name(bytes, charset);

    if (part->kind == MIME_WRAPPED_MAIL)
        return hide_in_wrapped_mail(hiding, bytes, out);
    if (wide)
        return hide_in_wide_text(hiding->hider, bytes, wide, out);
    if (part->kind == MIME_OTHER && span_has(bytes, '\0'))
        return hider_mask(hiding->hider, bytes, out);
    return hider_replace(hiding->hider, bytes, out);
}

static void append_quoted_lines(GString *out, struct span text)
{
    while (text.len > 0) {
        struct span line = span_take_line(&text);

        quoted_append(out, span_chomp(line));
        if (span_ends(line, "\n"))
            g_string_append(out, "\r\n");
    }
}

/* For content that cannot be decoded a line at a time. */
static void hide_in_whole(struct hiding *hiding, const struct mime_part *part, struct span encoded)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);

    if (!hide_in_content(hiding, part, transfer_decode(part->transfer, encoded, buffer), hidden))
        return;
    g_string_truncate(buffer, 0);
    if (part->transfer == TRANSFER_BASE64)
        base64_append(buffer, span_of_string(hidden), "\r\n");
    else
        append_quoted_lines(buffer, span_of_string(hidden));
    edits_add_difference(hiding->edits, encoded, span_of_string(buffer), COPY_HIDDEN);
}

static bool hide_in_part(const struct mime_part *part, void *context)
{
    struct hiding *hiding = context;
    struct span header = part->header;
    struct span body = part->body;
    struct field field;

    if (hiding->done < header.data)
        hide_up_to(hiding, header.data);
    span_take(&header, (size_t)(hiding->done - header.data));
    while (header_next(&header, &field))
        hide_in_field(hiding->hider, field.whole, hiding->edits);
    if (part->transfer == TRANSFER_BASE64) {
        body = base64_extent(body);
        hide_in_whole(hiding, part, body);
    } else if (part->transfer != TRANSFER_QUOTED) {
        hide_in_lines(hiding, body);
    } else if (part->kind == MIME_WRAPPED_MAIL || span_contains(part->content_type, "utf-16")) {
        hide_in_whole(hiding, part, body);
    } else {
        hide_in_quoted_lines(hiding, body);
    }
    hiding->done = span_end(body);
    return true;
}

static void hide_in_mail(struct hiding *hiding, struct span mail)
{
    mime_walk(mail, hiding->budget, hide_in_part, hiding);
    hide_up_to(hiding, span_end(mail));
}

bool hide_in_body(struct hider *hider, struct span mail, const char *start, struct edits *edits)
{
    struct mime_budget budget = { 0 };

    hide_in_mail(&(struct hiding){ hider, edits, &budget, start }, mail);
    return !budget.too_deep && !budget.too_many;
}
