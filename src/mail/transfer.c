/* transfer.c - quoted-printable, base64 and uuencode. GMime lends only its flat codecs. */
#include "mail/encoding.h"

#include "mail/scan.h"

#include <gmime/gmime.h>

enum {
    BASE64_LINE_BYTES = 57,
    WORD_BYTES = 42, /* of text in an encoded word, which may have 75 characters */
};

enum transfer transfer_named(struct span value)
{
    static const char *const uuencode[] = { "x-uue*", "uuencode*", NULL };

    value = span_trim_set(value, "\"' ");
    if (span_starts(value, "quoted-printable"))
        return TRANSFER_QUOTED;
    if (span_starts(value, "base64"))
        return TRANSFER_BASE64;
    return span_listed(value, uuencode) ? TRANSFER_UUENCODE : TRANSFER_NONE;
}

void unescape_append(GString *out, struct span text, char escape)
{
    while (text.len > 0) {
        span_append(out, span_take(&text, span_index(text, escape)));

        int high = g_ascii_xdigit_value(span_at(text, 1));
        int low = g_ascii_xdigit_value(span_at(text, 2));

        if (high >= 0 && low >= 0) {
            g_string_append_c(out, (char)(high << 4 | low));
            span_take(&text, 3);
        } else {
            span_append(out, span_take(&text, 1));
        }
    }
}

/* Unlike GMime's decoder, this knows a soft break that white space follows (RFC 2045 6.7). */
static void decode_quoted(GString *out, struct span text)
{
    while (text.len > 0) {
        struct span line = span_take_line(&text);
        size_t len = line.len;

        while (len > 0 && is_white(line.data[len - 1]))
            len--;
        if (len > 0 && line.data[len - 1] == '=')
            line.len = len - 1;
        unescape_append(out, line, '=');
    }
}

static void decode_base64(GString *out, struct span text)
{
    int state = 0;
    guint saved = 0;

    g_string_set_size(out, text.len / 4 * 3 + 6);

    guchar *bytes = (guchar *)out->str;
    size_t len = text.len ? g_base64_decode_step(text.data, text.len, bytes, &state, &saved) : 0;

    /* Completes a last group that lacks its padding; after a whole group this yields nothing. */
    len += g_base64_decode_step("==", 2, bytes + len, &state, &saved);
    g_string_truncate(out, len);
}

static void decode_uuencode(GString *out, struct span text)
{
    int state = GMIME_UUDECODE_STATE_INIT;
    guint32 saved = 0;

    while (text.len > 0 && !span_starts(span_take_line(&text), "begin "))
        continue;
    g_string_set_size(out, text.len + 3);
    g_string_truncate(out, g_mime_encoding_uudecode_step((const guchar *)text.data, text.len,
                                                         (guchar *)out->str, &state, &saved));
}

struct span transfer_decode(enum transfer transfer, struct span text, GString *buffer)
{
    g_string_truncate(buffer, 0);
    switch (transfer) {
    case TRANSFER_NONE:
        return text;
    case TRANSFER_QUOTED:
        decode_quoted(buffer, text);
        break;
    case TRANSFER_BASE64:
        decode_base64(buffer, text);
        break;
    case TRANSFER_UUENCODE:
        decode_uuencode(buffer, text);
        break;
    }
    return span_of_string(buffer);
}

static bool is_base64_line(struct span line)
{
    for (size_t i = 0; i < line.len; i++)
        if (!g_ascii_isalnum(line.data[i]) && !char_in(line.data[i], "+/="))
            return false;
    return true;
}

/* Stray bytes inside the data are to be ignored, so only padding or an empty line can end it. */
struct span base64_extent(struct span text)
{
    struct span rest = text;
    const char *end = text.data;
    bool may_end = false;

    while (rest.len > 0) {
        struct span line = span_trim(span_take_line(&rest));

        if (line.len == 0) {
            may_end = end != text.data;
        } else if (may_end && !is_base64_line(line)) {
            break;
        } else {
            end = span_end(line);
            may_end = end[-1] == '=';
        }
    }
    return span_between(text.data, end);
}

void base64_append(GString *out, struct span bytes, const char *line_end)
{
    while (bytes.len > 0) {
        struct span group = span_take(&bytes, BASE64_LINE_BYTES);
        g_autofree char *line = g_base64_encode((const guchar *)group.data, group.len);

        g_string_append(out, line);
        if (bytes.len > 0)
            g_string_append(out, line_end);
    }
}

void encoded_words_append(GString *out, struct span text, const char *charset, const char *line_end)
{
    while (text.len > 0) {
        size_t len = WORD_BYTES;

        /* A character of UTF-8 stays in one word. */
        while (len < WORD_BYTES + 3 && (span_at(text, len) & 0xc0) == 0x80)
            len++;
        g_string_append_printf(out, "=?%s?B?", charset);
        base64_append(out, span_take(&text, len), "");
        g_string_append(out, "?=");
        if (text.len > 0)
            g_string_append_printf(out, "%s ", line_end);
    }
}

void quoted_append(GString *out, struct span line)
{
    enum {
        ROOM = 72 /* for what precedes an escape and a soft break, of 76 */
    };
    size_t start = out->len;

    for (size_t i = 0; i < line.len; i++) {
        char c = line.data[i];

        if (out->len - start > ROOM) {
            g_string_append(out, "=\r\n");
            start = out->len;
        }
        /* A line that began with a hyphen could be taken for a boundary. */
        bool plain = c == ' ' ? i + 1 < line.len
                              : g_ascii_isgraph(c) && c != '=' && (c != '-' || out->len > start);

        if (plain)
            g_string_append_c(out, c);
        else
            g_string_append_printf(out, "=%02X", (guchar)c);
    }
}
