/* Any mail, encoded and decoded in pieces, comes out whole with only its line ends mended. */
#include "../lib/fuzz.h"
#include "smtp/wire.h"

static GString *mended(struct span mail)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < mail.len; i++) {
        if (mail.data[i] != '\r' && mail.data[i] != '\n')
            g_string_append_c(text, mail.data[i]);
        else if (mail.data[i] == '\r' || i == 0 || mail.data[i - 1] != '\r')
            g_string_append(text, "\r\n");
    }
    return text->len > 0 && text->str[text->len - 1] != '\n' ? g_string_append(text, "\r\n") : text;
}

/* Returns how much of the wire was the mail's, or SIZE_MAX if the mail does not end. */
static size_t decode(struct span wire, size_t piece, GString *mail)
{
    enum smtp_decoder decoder = SMTP_AT_LINE_START;

    for (size_t at = 0; at < wire.len; at += piece) {
        struct span read = { wire.data + at, MIN(piece, wire.len - at) };

        if (smtp_decode(&decoder, &read, mail))
            return (size_t)(read.data - wire.data);
    }
    return SIZE_MAX;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = { (const char *)data, size };
    size_t piece = 1 + size % 7;
    struct smtp_encoder encoder = { 0 };
    g_autoptr(GString) wire = g_string_new(NULL);
    g_autoptr(GString) mail = g_string_new(NULL);
    g_autoptr(GString) expected = mended(input);

    for (size_t at = 0; at < size; at += piece)
        smtp_encode(&encoder, (struct span){ input.data + at, MIN(piece, size - at) }, wire);
    smtp_encode_end(&encoder, wire);
    g_assert_cmpuint(decode(span_of_string(wire), piece, mail), ==, wire->len);
    g_assert_true(g_string_equal(mail, expected));

    /* As a wire, it means the same however it is split. */
    g_assert_cmpuint(decode(input, piece, g_string_truncate(mail, 0)), ==,
                     decode(input, size, g_string_truncate(expected, 0)));
    g_assert_true(g_string_equal(mail, expected));
    return 0;
}
