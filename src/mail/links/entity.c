/* entity.c - references, read as the HTML standard has it (13.2.5.72). */
#include "mail/links/html.h"

#include <stdlib.h>

#include "base/data.h"
#include "mail/encoding.h"
#include "mail/scan.h"

enum {
    NAME_MAX_BYTES = 32,
    BARE_NAME_MAX_BYTES = 6, /* of those that need no semicolon */
    REPLACEMENT_CHARACTER = 0xfffd,
};

static int compare_to_row(const void *name, const void *row)
{
    return strcmp(name, **(char **const *)row);
}

static bool append_entity(GString *out, struct span name)
{
    const struct data_table *table = data_table(DATA_ENTITIES);
    char key[NAME_MAX_BYTES + 2] = "";

    memcpy(key, name.data, name.len);

    char ***row = bsearch(key, table->rows, table->count, sizeof *table->rows, compare_to_row);

    for (size_t i = 1; row && (*row)[i]; i++)
        g_string_append_unichar(out, (gunichar)strtoul((*row)[i], NULL, 16));
    return row != NULL;
}

/* These two take a reference off *rest, which starts after the ampersand, if there is one. */
static bool take_named(GString *out, struct span *rest, bool in_attribute)
{
    size_t len = 0;

    while (len < NAME_MAX_BYTES && g_ascii_isalnum(span_at(*rest, len)))
        len++;
    if (span_at(*rest, len) == ';' && append_entity(out, span_head(*rest, len + 1))) {
        span_take(rest, len + 1);
        return true;
    }
    for (len = MIN(len, BARE_NAME_MAX_BYTES); len > 0; len--) {
        char next = span_at(*rest, len);

        /* In a URL, "&copy=1" is a parameter. */
        if (in_attribute && (next == '=' || g_ascii_isalnum(next)))
            continue;
        if (append_entity(out, span_head(*rest, len))) {
            span_take(rest, len);
            return true;
        }
    }
    return false;
}

static void append_numbered(GString *out, gunichar c)
{
    /* Pages have always meant Windows-1252 by the numbers of the C1 controls. */
    if (c >= 0x80 && c <= 0x9f)
        charset_append_utf8(out, (struct span){ &(char){ (char)c }, 1 }, "windows-1252");
    else
        g_string_append_unichar(out, c && g_unichar_validate(c) ? c : REPLACEMENT_CHARACTER);
}

static bool take_numeric(GString *out, struct span *rest)
{
    struct span digits = span_after(*rest, 1);
    int base = span_skip(&digits, "x") ? 16 : 10;
    size_t len = 0;
    gunichar c = 0;

    for (int digit; (digit = g_ascii_xdigit_value(span_at(digits, len))) >= 0 && digit < base;
         len++)
        c = MIN(c * (gunichar)base + (gunichar)digit, 0x110000);
    if (len == 0)
        return false;
    *rest = span_after(digits, len);
    span_skip(rest, ";");
    append_numbered(out, c);
    return true;
}

void entities_decode(GString *out, struct span text, bool in_attribute)
{
    for (;;) {
        span_append(out, span_take(&text, span_index(text, '&')));
        if (!span_skip(&text, "&"))
            return;
        if (!(span_starts(text, "#") ? take_numeric(out, &text)
                                     : take_named(out, &text, in_attribute)))
            g_string_append_c(out, '&');
    }
}
