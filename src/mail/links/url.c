/* url.c - the WHATWG URL standard's reading of web URLs, which is what a click leads to. */
#include "mail/links/url.h"

#include "mail/encoding.h"
#include "mail/scan.h"

struct scheme {
    const char *name;
    unsigned port;
};

/* Without the controls and spaces at either end, and without tabs and line ends anywhere. */
static char *without_blanks(struct span text)
{
    while (text.len > 0 && (uint8_t)text.data[0] <= ' ')
        span_take(&text, 1);
    while (text.len > 0 && (uint8_t)text.data[text.len - 1] <= ' ')
        text.len--;

    char *clean = g_malloc(text.len + 1);
    size_t len = 0;

    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.data[i] > '\r' || (text.data[i] && !char_in(text.data[i], "\t\r\n")))
            clean[len++] = text.data[i];
    clean[len] = '\0';
    return clean;
}

/* Any number of slashes of either kind may follow a scheme. */
static const struct scheme *take_scheme(struct span *rest)
{
    static const struct scheme schemes[] = { { "http:", 80 }, { "https:", 443 }, { "ftp:", 21 } };
    const struct scheme *scheme = span_count_in(*rest, "/\\") >= 2 ? schemes : NULL;

    for (size_t i = 0; !scheme && i < G_N_ELEMENTS(schemes); i++)
        if (span_skip(rest, schemes[i].name))
            scheme = &schemes[i];
    span_take(rest, span_count_in(*rest, "/\\"));
    return scheme;
}

static bool parse_port(struct span text, unsigned *port)
{
    if (text.len > 0 && !span_skip(&text, ":"))
        return false;
    if (text.len > 0)
        *port = 0;
    for (size_t i = 0; i < text.len; i++) {
        *port = *port * 10 + (unsigned)g_ascii_digit_value(text.data[i]);
        if (!g_ascii_isdigit(text.data[i]) || *port > UINT16_MAX)
            return false;
    }
    return true;
}

static char *parse_host(struct span text)
{
    if (!span_has(text, '%'))
        return host_canonical(text);

    g_autoptr(GString) decoded = g_string_new(NULL);

    unescape_append(decoded, text, '%');
    return host_canonical(span_of_string(decoded));
}

static void append_path(GString *out, struct span path)
{
    size_t query = span_index(path, '?');

    if (query == 0)
        g_string_append_c(out, '/');
    for (size_t i = 0; i < path.len; i++) {
        uint8_t c = (uint8_t)path.data[i];

        if (c <= ' ' || c >= 127 || c == '"' || c == '<' || c == '>')
            g_string_append_printf(out, "%%%02X", c);
        else
            g_string_append_c(out, c == '\\' && i < query ? '/' : (char)c);
    }
}

bool url_parse(struct span text, struct url *url)
{
    g_autofree char *clean = without_blanks(text);
    struct span rest = span_of(clean);
    const struct scheme *scheme = take_scheme(&rest);

    if (!scheme)
        return false;

    struct span authority = span_after_last(span_take(&rest, strcspn(rest.data, "/\\?#")), '@');
    size_t host_len =
        span_starts(authority, "[") ? span_index(authority, ']') + 1 : span_index(authority, ':');
    unsigned port = scheme->port;

    if (!parse_port(span_after(authority, host_len), &port))
        return false;
    url->host = parse_host(span_head(authority, host_len));
    if (!url->host)
        return false;

    GString *out = g_string_sized_new(text.len + sizeof "http:///");
    bool is_ipv6 = strchr(url->host, ':');

    g_string_append(g_string_append(out, scheme->name), is_ipv6 ? "//[" : "//");
    g_string_append(g_string_append(out, url->host), is_ipv6 ? "]" : "");
    if (port != scheme->port)
        g_string_append_printf(out, ":%u", port);
    append_path(out, span_head(rest, span_index(rest, '#')));
    url->text = g_string_free(out, FALSE);
    return true;
}

void url_clear(struct url *url)
{
    g_clear_pointer(&url->text, g_free);
    g_clear_pointer(&url->host, g_free);
}
