#include "base/text.h"

#include "base/error.h"
#include <math.h>

enum {
    NAME_MAX_BYTES = 64,
    COMPARED_MAX = 64
};

static bool acts_on_terminal(gunichar c)
{
    return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static void append_printable(GString *out, struct span text, bool keep_tabs)
{
    for (size_t at = 0; at < text.len;) {
        const char *p = text.data + at;
        gunichar c = g_utf8_get_char_validated(p, (gssize)(text.len - at));

        if (g_unichar_validate(c) && (!acts_on_terminal(c) || (keep_tabs && c == '\t'))) {
            g_string_append_unichar(out, c);
            at += (size_t)(g_utf8_next_char(p) - p);
        } else {
            g_string_append_printf(out, "\\x%02x", (guchar)*p);
            at++;
        }
    }
}

char *text_printable(struct span text)
{
    GString *out = g_string_sized_new(text.len);

    append_printable(out, text, false);
    return g_string_free(out, FALSE);
}

char *text_printable_lines(struct span text, const char *indent)
{
    GString *out = g_string_sized_new(text.len);

    for (size_t at = 0; at < text.len;) {
        const char *newline = memchr(text.data + at, '\n', text.len - at);
        struct span line = { text.data + at, text.len - at };

        if (newline)
            line.len = (size_t)(newline - line.data);
        at += line.len + 1;
        if (line.len > 0 && line.data[line.len - 1] == '\r')
            line.len--;
        g_string_append(out, indent);
        append_printable(out, line, true);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

struct digest_text digest_text(const uint8_t *digest)
{
    struct digest_text text = { 0 };

    for (size_t i = 0; i < sizeof text.str - 1; i++)
        text.str[i] = "0123456789abcdef"[i % 2 ? digest[i / 2] & 0xf : digest[i / 2] >> 4];
    return text;
}

int words_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

bool words_mention(const char *const *words, const char *text)
{
    for (; words && *words; words++)
        if (strstr(*words, text))
            return true;
    return false;
}

size_t words_distance(const char *a, const char *b)
{
    size_t row[COMPARED_MAX + 1];
    size_t a_len = strnlen(a, COMPARED_MAX);
    size_t b_len = strnlen(b, COMPARED_MAX);

    for (size_t j = 0; j <= b_len; j++)
        row[j] = j;
    for (size_t i = 0; i < a_len; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= b_len; j++) {
            size_t replace = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            size_t insert = MIN(row[j], row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = MIN(replace, insert);
        }
    }
    return row[b_len];
}

const char *words_nearest(const char *const *words, const char *typed)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (; *words; words++) {
        size_t distance = words_distance(typed, *words);

        if (distance < least) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}

int words_choose(const char *const *words, const char *word, const char *what, GError **error)
{
    int index = words_find(words, word);

    if (index < 0) {
        g_autoptr(GString) choices = g_string_new(words[0]);

        for (int i = 1; words[0] && words[i]; i++)
            g_string_append_printf(choices, "%s%s", words[i + 1] ? ", " : " or ", words[i]);
        fail_usage(error, "unknown %s \"%s\"; %s%s", what, word,
                   words[0] ? "use " : "there are none", choices->str);
    }
    return index;
}

bool name_is_valid(const char *name)
{
    g_autofree char *printable = text_printable(span_of(name));

    return *name && strlen(name) <= NAME_MAX_BYTES && strcmp(name, printable) == 0;
}

double number_rounded(double number, int digits)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(number))
        return number;
    g_snprintf(text, sizeof text, "%.*g", digits, number);
    return g_strtod(text, NULL);
}

bool number_parse(const char *typed, double *number)
{
    char *end;

    *number = g_ascii_strtod(typed, &end);
    return end > typed && isfinite(*number) && end[strspn(end, " %")] == '\0';
}
