/* built.c - encodes only what has to be, since filters charge for needless encoding. */
#include "mail/mailbox/formats.h"

#include "base/clock.h"
#include "mail/encoding.h"
#include "mail/scan.h"
#include "mail/traits.h"

#include <gmime/gmime.h>

enum {
    LINE_MAX_BYTES = 998,
    FOLD_AT = 76,
};

/* A table does not name its charset. What is no UTF-8 is most likely a spreadsheet's. */
static const char *charset_of(struct span text)
{
    return g_utf8_validate_len(text.len ? text.data : "", text.len, NULL) ? "utf-8"
                                                                          : "windows-1252";
}

/* Whether it can stand in a mail as it is, in runs of so many bytes between the breaks. */
static bool is_plain(struct span text, char line_break)
{
    size_t run = 0;

    for (size_t i = 0; i < text.len; i++) {
        run = text.data[i] == line_break ? 0 : run + 1;
        if (text.data[i] == '\0' || (text.data[i] & 0x80) || run > LINE_MAX_BYTES - FOLD_AT)
            return false;
    }
    return true;
}

static void append_text(GString *out, struct span text)
{
    if (!is_plain(text, ' ')) {
        encoded_words_append(g_string_append_c(out, ' '), text, charset_of(text), "\n");
        return;
    }
    for (size_t used = 0; text.len > 0; text = span_after(text, 1)) {
        struct span word = span_take(&text, span_index(text, ' '));

        if (used > 0 && word.len > 0 && used + word.len > FOLD_AT) {
            g_string_append_c(out, '\n');
            used = 0;
        }
        span_append(g_string_append_c(out, ' '), word);
        used += word.len + 1;
    }
}

/* No cell can end its field, and so begin another. An address in brackets is never encoded. */
static void append_field(GString *out, const char *name, struct span cell, bool is_address)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (size_t i = 0; i < cell.len; i++)
        g_string_append_c(line, g_ascii_iscntrl(cell.data[i]) ? ' ' : cell.data[i]);

    struct span text = span_trim(span_of_string(line));
    size_t address_len = is_address && span_has(text, '<') ? span_after_last(text, '<').len + 1 : 0;

    if (text.len == 0)
        return;
    g_string_append_printf(out, "%s:", name);
    append_text(out, span_trim(span_take(&text, text.len - address_len)));
    append_text(out, text);
    g_string_append_c(out, '\n');
}

/* A date that cannot be read is the table's fault, and not the sender's. */
static void append_date(GString *out, struct span cell)
{
    g_autofree char *typed = span_dup(span_trim(cell));
    g_autofree char *field = g_strconcat("Date: ", typed, "\n", NULL);
    g_autofree char *rewritten = NULL;
    usec_t moment;
    guint64 millis; /* as pandas writes a time in JSON; these are of the years 1973 to 2286 */

    if (g_ascii_string_to_unsigned(typed, 10, 100000000000, 9999999999999, &millis, NULL))
        rewritten = time_format_rfc5322((usec_t)millis * (SECOND / 1000));
    else if (time_parse(typed, &moment, NULL, NULL))
        rewritten = time_format_rfc5322(moment);
    else if (strchr(typed, '/') || mail_arrival(span_of(field)) == 0)
        return;
    append_field(out, "Date", span_of(rewritten ? rewritten : typed), false);
}

static void append_quoted_printable(GString *out, struct span text)
{
    GMimeEncoding state;
    size_t start = out->len;

    g_mime_encoding_init_encode(&state, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
    g_string_set_size(out, start + g_mime_encoding_outlen(&state, text.len));
    g_string_truncate(out,
                      start + g_mime_encoding_flush(&state, text.data, text.len, out->str + start));
}

static void append_body(GString *out, struct span cell)
{
    g_autoptr(GString) lines = g_string_sized_new(cell.len + 1);

    for (size_t i = 0; i < cell.len; i++)
        if (cell.data[i] != '\r' || span_at(cell, i + 1) != '\n')
            g_string_append_c(lines, cell.data[i] == '\r' ? '\n' : cell.data[i]);
    if (!span_ends(span_of_string(lines), "\n"))
        g_string_append_c(lines, '\n');

    struct span text = span_of_string(lines), start = span_trim(text);
    bool is_page = span_starts(start, "<html") || span_starts(start, "<!doctype html");
    bool as_it_is = is_plain(text, '\n');

    g_string_append_printf(out,
                           "MIME-Version: 1.0\nContent-Type: text/%s; charset=%s\n"
                           "Content-Transfer-Encoding: %s\n\n",
                           is_page ? "html" : "plain", as_it_is ? "us-ascii" : charset_of(text),
                           as_it_is ? "7bit" : "quoted-printable");
    (as_it_is ? span_append : append_quoted_printable)(out, text);
}

/* Such a column may also hold a row's number, or "nan". */
static struct span if_has_at_sign(struct span cell)
{
    return span_has(cell, '@') ? cell : span_of("");
}

void mail_build(GString *out, const struct mail_cells *cells)
{
    struct span id = span_trim_set(span_trim(if_has_at_sign(cells->message_id)), "<>");
    g_autofree char *bracketed = id.len ? g_strdup_printf("<%.*s>", (int)id.len, id.data) : NULL;

    append_field(out, "From", if_has_at_sign(cells->sender), true);
    append_field(out, "To", if_has_at_sign(cells->recipient), true);
    append_field(out, "Subject", cells->subject, false);
    append_date(out, cells->date);
    append_field(out, "Message-ID", span_of(bracketed), false);
    append_body(out, span_trim_set(cells->body, " \t")); /* as CSV has it without quotes */
}
