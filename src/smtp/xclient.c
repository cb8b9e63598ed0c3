/* xclient.c - the attributes of XCLIENT and XFORWARD. */
#include "smtp/wire.h"

enum {
    MAX_COMMAND = 510,
    MAX_VALUE = 255, /* once encoded */
};

static void append_attribute(GString *out, const char *offered, const char *name, const char *value)
{
    if (!smtp_words_hold(offered, name))
        return;
    g_string_append_printf(out, " %s=", name);

    size_t start = out->len;
    smtp_xtext_append(out, value);
    if (out->len == start || out->len - start > MAX_VALUE)
        g_string_append(g_string_truncate(out, start), "[UNAVAILABLE]");
}

/* Postfix refuses the whole command for a NAME that is no host name. */
static bool is_host_name(const char *name)
{
    return g_regex_match_simple("^(?![0-9.]+$|unknown$)(?:(?!-)[\\w-]{1,63}(?<!-)(?:\\.(?!$)|$))+$",
                                name, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

char **xclient_commands(const char *verb, const char *offered, const struct origin *origin)
{
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    g_autoptr(GString) first = g_string_new(verb);
    g_autoptr(GString) last = g_string_new(NULL);
    g_autofree char *address =
        g_strconcat(origin->ip.version == 6 ? "IPV6:" : "", ip_text(&origin->ip).str, NULL);

    append_attribute(first, offered, "HELO", origin->helo);
    /* Postfix keeps the lab's own reverse name unless it is told another, and takes NAME as
     * confirmed. */
    const char *name = is_host_name(origin->rdns) ? origin->rdns : "";

    append_attribute(first, offered, "REVERSE_NAME", name);
    append_attribute(last, offered, "NAME", origin->rdns_unconfirmed ? "" : name);
    append_attribute(last, offered, "ADDR", address);
    if (first->len + last->len > MAX_COMMAND) {
        g_strv_builder_add(commands, first->str);
        g_string_assign(first, verb);
    }
    g_strv_builder_add(commands, g_string_append(first, last->str)->str);
    return g_strv_builder_end(commands);
}

static bool parse_address(const char *value, struct ip *ip)
{
    if (g_ascii_strncasecmp(value, "IPV6:", 5) == 0)
        value += 5;
    return ip_parse(value, ip) || !*value;
}

static bool copy_name(char name[HOST_NAME_SIZE], const char *value)
{
    return g_strlcpy(name, value, HOST_NAME_SIZE) < HOST_NAME_SIZE;
}

static bool parse_attribute(char *name, struct told_origin *told)
{
    char *equals = strchr(name, '=');

    if (!equals || !smtp_xtext_decode(equals + 1))
        return false;
    *equals = '\0';

    const char *value =
        smtp_words_hold("[UNAVAILABLE] [TEMPUNAVAIL]", equals + 1) ? "" : equals + 1;

    if (span_is(span_of(name), "ADDR")) {
        told->has_address = true;
        return parse_address(value, &told->origin.ip);
    }
    if (span_is(span_of(name), "HELO")) {
        told->has_helo = true;
        return copy_name(told->origin.helo, value);
    }
    if (span_is(span_of(name), "NAME"))
        return copy_name(told->origin.rdns, value);
    return smtp_words_hold("PORT PROTO LOGIN REVERSE_NAME DESTADDR DESTPORT IDENT SOURCE", name);
}

bool xclient_parse(const char *attributes, struct told_origin *told)
{
    g_auto(GStrv) words = g_strsplit(attributes, " ", -1);
    struct told_origin changed = *told;

    for (char **word = words; *word; word++)
        if (**word && !parse_attribute(*word, &changed))
            return false;
    *told = changed;
    return words[0] != NULL;
}
