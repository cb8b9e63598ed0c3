/* syntax.c - the small grammars inside commands. */
#include "smtp/wire.h"

bool smtp_take_line(struct span *wire, GString *line)
{
    const char *lf = memchr(wire->data, '\n', wire->len);
    size_t len = lf ? (size_t)(lf - wire->data) : wire->len;
    size_t room = SMTP_MAX_LINE + sizeof "\r" - line->len;

    span_append(line, (struct span){ wire->data, MIN(len, room) });
    span_advance(wire, lf ? len + 1 : len);
    if (lf && line->len > 0 && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    return lf != NULL;
}

/* text starts with a quote. Returns what follows its partner, or NULL if it has none. */
static const char *skip_quoted(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        if (*text == '\\' && text[1])
            text++;
    return *text ? text + 1 : NULL;
}

static bool needs_quotes(const char *local, const char *end)
{
    if (*local == '"' && skip_quoted(local) == end)
        return false;
    return local + strcspn(local, " \"(),:;<>@[\\]") < end;
}

static void append_visible(GString *out, char c)
{
    g_string_append_c(out, g_ascii_iscntrl(c) ? '_' : c);
}

void smtp_path_append(GString *out, const char *address)
{
    const char *at = strrchr(address, '@');
    const char *domain = at ? at : address + strlen(address);
    bool quote = needs_quotes(address, domain);

    g_string_append(out, quote ? "<\"" : "<");
    for (const char *c = address; c < domain; c++) {
        if (quote && (*c == '"' || *c == '\\'))
            g_string_append_c(out, '\\');
        append_visible(out, *c);
    }
    if (quote)
        g_string_append_c(out, '"');
    for (const char *c = domain; *c; c++)
        append_visible(out, strchr(" <>\"", *c) ? '_' : *c);
    g_string_append_c(out, '>');
}

char *smtp_path_parse(const char *text, const char **parameters)
{
    text += strspn(text, " ");
    if (*text != '<') {
        size_t len = strcspn(text, " ");

        *parameters = text + len;
        return len > 0 ? g_strndup(text, len) : NULL;
    }
    text++;

    /* A source route is to be ignored (RFC 5321, appendix C). */
    size_t route = strcspn(text, ":>[");
    if (*text == '@' && text[route] == ':')
        text += route + 1;

    const char *unquoted = *text == '"' ? skip_quoted(text) : NULL;
    const char *end = strchr(unquoted ? unquoted : text, '>');
    if (!end)
        return NULL;
    *parameters = end + 1;
    return g_strndup(text, (gsize)(end - text));
}

void smtp_xtext_append(GString *out, const char *text)
{
    for (; *text; text++) {
        if (g_ascii_isgraph(*text) && *text != '+' && *text != '=')
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, "+%02X", (guchar)*text);
    }
}

bool smtp_xtext_decode(char *text)
{
    char *out = text;

    for (; *text; text++, out++) {
        if (*text != '+') {
            *out = *text;
        } else if (g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])) {
            *out = (char)(g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2]));
            text += 2;
        } else {
            return false;
        }
        if (g_ascii_iscntrl(*out))
            return false;
    }
    *out = '\0';
    return true;
}

bool smtp_words_hold(const char *words, const char *word)
{
    while (words && *words) {
        struct span next = { words, strcspn(words, " ") };

        if (span_is(next, word))
            return true;
        words += next.len + strspn(words + next.len, " ");
    }
    return false;
}
