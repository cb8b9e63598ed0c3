/* charset.c - conversion by iconv, under the names that mail clients go by. */
#include "mail/encoding.h"

#include "mail/scan.h"

#include <gmime/gmime.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define FALLBACK "WINDOWS-1252"

enum {
    LABEL_MAX_BYTES = 40
};

static void *load_aliases(G_GNUC_UNUSED void *unused)
{
    g_mime_charset_map_init();
    return NULL;
}

/* NULL is "as if unlabelled". */
static const char *iconv_name(const char *charset)
{
    /* Senders use the characters of a superset under these labels, and clients show them. */
    static const struct {
        const char *label, *name;
    } supersets[] = {
        { "us-ascii", NULL },   { "ascii", NULL },        { "iso-8859-1", FALLBACK },
        { "latin1", FALLBACK }, { "gbk", "GB18030" },     { "chinesebig5", "BIG5" },
        { "euc-kr", "CP949" },  { "shift_jis", "CP932" }, { "shift-jis", "CP932" },
        { "sjis", "CP932" },    { "mac-roman", "MAC" },   { "unicode-1-1-utf-7", "UTF-7" },
    };
    static GOnce aliases = G_ONCE_INIT;

    /* A slash would pass options to iconv, and an empty name means the locale's. */
    if (!charset || !g_ascii_isalnum(*charset) || strchr(charset, '/') ||
        strlen(charset) > LABEL_MAX_BYTES)
        return NULL;
    g_once(&aliases, load_aliases, NULL);
    charset =
        g_mime_charset_iconv_name(span_starts(span_of(charset), "x-") ? charset + 2 : charset);
    for (size_t i = 0; i < G_N_ELEMENTS(supersets); i++)
        if (g_ascii_strcasecmp(charset, supersets[i].label) == 0)
            return supersets[i].name;
    return charset;
}

bool charset_is_known(const char *charset)
{
    static const char *const usual[] = { "utf-*", "unicode", "us-ascii", "ascii", NULL };

    if (span_listed(span_of(charset), usual))
        return true;

    const char *name = iconv_name(charset);
    GIConv converter = name ? g_iconv_open("UTF-8", name) : NULL;

    return name && (intptr_t)converter != -1 && g_iconv_close(converter) == 0;
}

void charset_preload(void)
{
    static const char *const names[] = {
        "IBM866",       "IBM850",      "ISO-8859-2",  "ISO-8859-3", "ISO-8859-4",  "ISO-8859-5",
        "ISO-8859-6",   "ISO-8859-7",  "ISO-8859-8",  "ISO-8859-9", "ISO-8859-10", "ISO-8859-13",
        "ISO-8859-14",  "ISO-8859-15", "ISO-8859-16", "KOI8-R",     "KOI8-U",      "MAC",
        "MAC-CYRILLIC", "TIS-620",     "CP874",       "CP1250",     "CP1251",      "CP1252",
        "CP1253",       "CP1254",      "CP1255",      "CP1256",     "CP1257",      "CP1258",
        "GB18030",      "BIG5",        "BIG5-HKSCS",  "EUC-JP",     "ISO-2022-JP", "ISO-2022-KR",
        "CP932",        "CP949",       "UTF-7",       "UTF-16",     "UTF-32",
    };
    /* A converter's module stays loaded only while it is open. */
    static GIConv kept[G_N_ELEMENTS(names)];

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!kept[i])
            kept[i] = g_iconv_open("UTF-8", names[i]);
}

static bool starts_with_bytes(struct span text, const char *bytes, size_t len)
{
    return span_equal(span_head(text, len), (struct span){ bytes, len });
}

const char *charset_wide_name(struct span text, const char *charset)
{
    static const char *const utf16[] = { "utf-16*", "utf16*", "ucs-2*", "unicode", NULL };
    struct span label = span_of(charset);

    if (starts_with_bytes(text, "\xff\xfe\0\0", 4))
        return "UTF-32LE";
    if (starts_with_bytes(text, "\0\0\xfe\xff", 4))
        return "UTF-32BE";
    if (starts_with_bytes(text, "\xff\xfe", 2))
        return "UTF-16LE";
    if (starts_with_bytes(text, "\xfe\xff", 2))
        return "UTF-16BE";

    bool big = span_ends(label, "be") || (!span_ends(label, "le") && span_at(text, 0) == '\0');

    /* Text with such a label but no NUL has no Latin letter, so it is more likely mislabelled. */
    if (!span_has(text, '\0') && !span_ends(label, "be") && !span_ends(label, "le"))
        return NULL;
    if (span_listed(label, utf16))
        return big ? "UTF-16BE" : "UTF-16LE";
    if (span_starts(label, "utf-32"))
        return big ? "UTF-32BE" : "UTF-32LE";
    return NULL;
}

static bool is_plain_ascii(struct span text)
{
    uint64_t bits = 0;
    size_t at = 0;

    for (uint64_t word; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.len; at++)
        bits |= (uint8_t)text.data[at];
    return (bits & UINT64_C(0x8080808080808080)) == 0 && !span_has(text, '\0') &&
           !span_has(text, '\033');
}

static void append_valid(GString *out, struct span text)
{
    while (text.len > 0) {
        const char *end;

        g_utf8_validate_len(text.data, text.len, &end);
        span_append(out, span_take(&text, (size_t)(end - text.data)));
        if (span_at(span_take(&text, 1), 0) != '\0')
            g_string_append(out, REPLACEMENT);
    }
}

static bool append_converted(GString *out, struct span text, const char *name, size_t unit)
{
    GIConv converter = g_iconv_open("UTF-8", name);

    if ((intptr_t)converter == -1)
        return false;
    while (text.len > 0) {
        /* In slices, as a failing iconv may have looked at all the input that it was given. */
        char buffer[2048];
        char *from = (char *)text.data;
        char *to = buffer;
        size_t left = MIN(text.len, sizeof buffer / 4);
        size_t room = sizeof buffer;

        g_iconv(converter, &from, &left, &to, &room);
        append_valid(out, span_between(buffer, to));
        if (from == text.data) {
            g_string_append(out, REPLACEMENT);
            text = span_after(text, unit);
        } else {
            text = span_after(text, (size_t)(from - text.data));
        }
    }

    /* Some converters hold a letter back in case an accent follows. */
    char last[16];
    char *to = last;
    size_t room = sizeof last;

    g_iconv(converter, NULL, NULL, &to, &room);
    append_valid(out, span_between(last, to));
    g_iconv_close(converter);
    return true;
}

void charset_append_utf8(GString *out, struct span text, const char *charset)
{
    static const char *const wide_labels[] = { "utf-16*", "utf16*",  "utf-32*",
                                               "ucs-*",   "unicode", NULL };
    const char *wide = charset_wide_name(text, charset);
    const char *name = iconv_name(charset);

    if (wide && append_converted(out, text, wide, span_starts(span_of(wide), "UTF-16") ? 2 : 4))
        return;
    if (span_listed(span_of(name), wide_labels))
        name = NULL;
    if (span_starts(text, UTF8_BOM) || span_is(span_of(name), "utf-8")) {
        append_valid(out, text);
        return;
    }
    if (!span_is(span_of(name), "utf-7") && is_plain_ascii(text)) {
        span_append(out, text);
        return;
    }
    if (name && append_converted(out, text, name, 1))
        return;
    if (g_utf8_validate_len(text.data, text.len, NULL) || !append_converted(out, text, FALLBACK, 1))
        append_valid(out, text);
}
