/* edits.c - recording changes, and making them. */
#include "mail/copy/edits.h"

#include "mail/header.h"
#include "mail/scan.h"

#define WORD_BREAKS " \t\n<>\""

static void edit_clear(void *edit)
{
    g_bytes_unref(((struct copy_edit *)edit)->text);
}

GArray *edit_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct copy_edit));

    g_array_set_clear_func(list, edit_clear);
    return list;
}

static void record(struct edits *edits, struct span old, GBytes *text, enum copy_reason reason)
{
    struct copy_edit edit = { (size_t)(old.data - edits->original.data), old.len, text, reason };

    g_array_append_val(edits->list, edit);
}

void edits_add(struct edits *edits, struct span old, struct span text, enum copy_reason reason)
{
    if (edits->list->len < COPY_MAX_EDITS) {
        record(edits, old, g_bytes_new(text.data, text.len), reason);
        return;
    }
    if (!edits->merged_text) {
        edits->merged_text = g_string_new(NULL);
        edits->merged_old = span_head(old, 0);
    }
    span_append(edits->merged_text, span_between(span_end(edits->merged_old), old.data));
    span_append(edits->merged_text, text);
    edits->merged_old = span_between(edits->merged_old.data, span_end(old));
}

void edits_flush(struct edits *edits)
{
    if (edits->merged_text)
        record(edits, edits->merged_old,
               g_string_free_to_bytes(g_steal_pointer(&edits->merged_text)), COPY_MERGED);
}

void edits_add_difference(struct edits *edits, struct span old, struct span text,
                          enum copy_reason reason)
{
    size_t same = 0;

    if (span_equal(old, text))
        return;
    for (size_t i = 0; i + 1 < MIN(old.len, text.len) && old.data[i] == text.data[i]; i++)
        if (char_in(old.data[i], WORD_BREAKS))
            same = i + 1;
    old = span_after(old, same);
    text = span_after(text, same);
    same = 0;
    for (size_t i = 1; i < MIN(old.len, text.len); i++) {
        if (old.data[old.len - i] != text.data[text.len - i])
            break;
        if (char_in(old.data[old.len - i], WORD_BREAKS "\r"))
            same = i;
    }
    edits_add(edits, span_head(old, old.len - same), span_head(text, text.len - same), reason);
}

bool edit_fits(const struct copy_edit *edit, size_t len)
{
    return edit->offset <= len && edit->len <= len - edit->offset;
}

void edit_list_apply(const GArray *list, struct span original, GString *out)
{
    size_t done = 0;

    for (guint i = 0; i < list->len; i++) {
        const struct copy_edit *edit = &g_array_index(list, struct copy_edit, i);

        if (!edit_fits(edit, original.len))
            break;
        span_append(out, span_after(span_head(original, edit->offset), done));
        span_append(out, span_of_bytes(edit->text));
        done = edit->offset + edit->len;
    }
    span_append(out, span_after(original, done));
}

static void emit(GString *out, struct span text, struct span end)
{
    if (out) {
        span_append(out, text);
        span_append(out, end);
    }
}

static uint64_t mend_lines(struct span text, const char *for_bare_cr, GString *out)
{
    uint64_t mended = 0;

    while (text.len > 0) {
        struct span whole = span_take_line(&text);
        struct span line = span_head(whole, whole.len - (whole.data[whole.len - 1] == '\n'));

        /* As in Postfix, CR CR LF is one line end. */
        while (line.len > 0 && line.data[line.len - 1] == '\r')
            line.len--;
        mended += !span_equal(span_after(whole, line.len), span_of("\r\n"));
        for (size_t cr; (cr = span_index(line, '\r')) < line.len; span_take(&line, cr + 1)) {
            emit(out, span_head(line, cr), span_of(for_bare_cr));
            mended++;
        }
        emit(out, line, span_of("\r\n"));
    }
    return mended;
}

uint64_t line_ends_mend(struct span mail, GString *out)
{
    struct span header = span_take(&mail, header_section(mail).len);
    uint64_t mended = mend_lines(header, " ", out);

    return mended + mend_lines(mail, "\r\n", out);
}
