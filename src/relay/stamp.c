/* stamp.c - a Received template, filled in with words that cannot break out of their place. */
#include "relay/stamp.h"

static void append_word(GString *out, const char *word, const char *fallback)
{
    /* Brackets only round a whole literal: elsewhere they could pass for the client's address. */
    const char *unsafe = *word == '[' && strpbrk(word + 1, "[]") == word + strlen(word) - 1
                             ? "()<>\\\";"
                             : "()<>\\\";[]";

    for (const char *c = *word ? word : fallback; *c; c++)
        g_string_append_c(out, g_ascii_isgraph(*c) && !strchr(unsafe, *c) ? *c : '?');
}

static void append_field(GString *out, enum stamp_field field, const settings_t *settings,
                         const struct stamp *stamp)
{
    const struct origin *origin = stamp->origin;
    g_autofree char *date = field == STAMP_DATE ? time_format_rfc5322(stamp->date) : NULL;

    switch (field) {
    case STAMP_RDNS:
        append_word(out, origin->rdns, "Unknown");
        break;
    case STAMP_CLIENT:
        append_word(out, origin->rdns_unconfirmed ? "" : origin->rdns, "unknown");
        break;
    case STAMP_HELO:
        append_word(out, origin->helo, "unknown");
        break;
    case STAMP_IP:
    case STAMP_IP_LITERAL:
        if (field == STAMP_IP_LITERAL && origin->ip.version == 6)
            g_string_append(out, "IPv6:");
        append_word(out, ip_text(&origin->ip).str, "unknown");
        break;
    case STAMP_HOSTNAME:
        g_string_append(out, settings->hostname);
        break;
    case STAMP_SOFTWARE:
        g_string_append(out, "spamlab");
        break;
    case STAMP_PROTOCOL:
        g_string_append(out, stamp->by_tls ? "ESMTPS" : "ESMTP");
        break;
    case STAMP_ID:
        g_string_append(out, stamp->id);
        break;
    case STAMP_SENDER:
    case STAMP_RECIPIENT:
        append_word(out, field == STAMP_SENDER ? stamp->sender : stamp->recipient, "");
        break;
    case STAMP_DATE:
        g_string_append(out, date);
        break;
    case STAMP_FIELD_COUNT:
        break;
    }
}

/* Where the template goes on after its "from" clause. */
static const char *by_clause(const char *template)
{
    const char *id = strstr(template, "{id}");

    for (const char *c = template; c < id; c++)
        if (g_ascii_isspace(*c) && g_ascii_strncasecmp(c + 1, "by ", 3) == 0)
            return c + 1;
    return template;
}

char *stamp_format(const settings_t *settings, const struct full_product *product,
                   const struct stamp *stamp)
{
    GString *out = g_string_new(NULL);

    /* As a mail server writes it on delivery. SpamAssassin and most programs know no other
     * envelope. */
    if (product->transport != TRANSPORT_SMTP) {
        g_string_append(out, "Return-Path: <");
        for (const char *c = stamp->sender; *c; c++)
            g_string_append_c(out, g_ascii_iscntrl(*c) ? '?' : *c);
        g_string_append(out, ">\r\n");
    }
    g_string_append(out, "Received: ");

    /* Any client that it named for mail of unknown origin would be trusted, or blamed. */
    for (const char *c = stamp->origin->ip.version ? product->received
                                                   : by_clause(product->received);
         *c;) {
        int field = stamp_field_at(c);

        if (field >= 0) {
            append_field(out, field, settings, stamp);
            c += strlen(stamp_field_words[field]);
        } else {
            if (*c == '\n')
                g_string_append_c(out, '\r');
            g_string_append_c(out, *c++);
        }
    }
    g_string_append(out, "\r\n");
    if (product->forwarded_for && stamp->origin->ip.version)
        g_string_append_printf(out, "X-Forwarded-For: %s\r\n", ip_text(&stamp->origin->ip).str);
    return g_string_free(out, FALSE);
}
