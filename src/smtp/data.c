/* data.c - dot-stuffing, in pieces of any size. */
#include "smtp/wire.h"

static const char *find(const char *from, const char *end, char wanted)
{
    const char *found = memchr(from, wanted, (size_t)(end - from));

    return found ? found : end;
}

void smtp_encode(struct smtp_encoder *encoder, struct span text, GString *out)
{
    if (text.len == 0)
        return;

    const char *end = text.data + text.len;
    const char *unwritten = text.data; /* Lines that need no change are copied together. */
    const char *cr = find(text.data, end, '\r');
    const char *lf = find(text.data, end, '\n');
    const char *line = text.data;

    if (encoder->after_cr && lf == line)
        unwritten = ++line;
    while (line < end) {
        if (!encoder->in_line && *line == '.') {
            g_string_append_len(out, unwritten, line + 1 - unwritten);
            unwritten = line;
        }
        cr = cr < line ? find(line, end, '\r') : cr;
        lf = lf < line ? find(line, end, '\n') : lf;

        const char *stop = MIN(cr, lf);

        encoder->in_line = stop == end;
        if (stop == end)
            break;
        if (lf < end && lf - stop == 1) {
            line = lf + 1;
        } else {
            g_string_append_len(out, unwritten, stop - unwritten);
            g_string_append(out, "\r\n");
            unwritten = line = stop + 1;
        }
    }
    g_string_append_len(out, unwritten, end - unwritten);
    encoder->after_cr = end[-1] == '\r';
}

void smtp_encode_end(const struct smtp_encoder *encoder, GString *out)
{
    g_string_append(out, encoder->in_line ? "\r\n.\r\n" : ".\r\n");
}

static bool skip(struct span *wire, char wanted)
{
    if (*wire->data != wanted)
        return false;
    span_advance(wire, 1);
    return true;
}

/* Copies up to the next line that starts with a dot. */
static enum smtp_decoder copy_text(struct span *wire, GString *out)
{
    const char *end = wire->data + wire->len;
    const char *lf = find(wire->data + 1, end, '\n');

    while (end - lf > 1 && (lf[-1] != '\r' || lf[1] != '.'))
        lf = find(lf + 1, end, '\n');

    struct span text = { wire->data, lf < end ? (size_t)(lf + 1 - wire->data) : wire->len };

    span_append(out, text);
    span_advance(wire, text.len);
    if (text.len >= 2 && memcmp(wire->data - 2, "\r\n", 2) == 0)
        return SMTP_AT_LINE_START;
    return wire->data[-1] == '\r' ? SMTP_AFTER_CR : SMTP_IN_TEXT;
}

static enum smtp_decoder decode_some(enum smtp_decoder state, struct span *wire, GString *out)
{
    switch (state) {
    case SMTP_AT_LINE_START:
        return skip(wire, '.') ? SMTP_AFTER_DOT : SMTP_IN_TEXT;
    case SMTP_IN_TEXT:
        return copy_text(wire, out);
    case SMTP_AFTER_CR:
        if (!skip(wire, '\n'))
            return SMTP_IN_TEXT;
        g_string_append_c(out, '\n');
        return SMTP_AT_LINE_START;
    case SMTP_AFTER_DOT:
        return skip(wire, '\r') ? SMTP_AFTER_DOT_CR : SMTP_IN_TEXT;
    case SMTP_AFTER_DOT_CR:
        if (skip(wire, '\n'))
            return SMTP_AT_END;
        g_string_append_c(out, '\r');
        return SMTP_IN_TEXT;
    case SMTP_AT_END:
        break;
    }
    return SMTP_AT_END;
}

bool smtp_decode(enum smtp_decoder *decoder, struct span *wire, GString *out)
{
    while (wire->len > 0 && *decoder != SMTP_AT_END)
        *decoder = decode_some(*decoder, wire, out);
    return *decoder == SMTP_AT_END;
}
