/* subject.c - tells the kinds apart by their looks. */

#include "partial/items.h"

#include <string.h>

#include "fileq/entry.h"
#include "mail/address.h"
#include "mail/links/url.h"

static bool is_digest(const char *text)
{
    for (enum item_hash hash = HASH_MD5; hash <= HASH_SHA256; hash++) {
        g_autofree char *digest = item_hash_from_hex(hash, text);

        if (digest)
            return true;
    }
    return false;
}

static void parse_url(const char *text, subject_t *subject)
{
    const char *slash = strchr(text, '/');
    bool has_scheme = slash[1] == '/' && (slash == text || slash[-1] == ':');
    g_autofree char *whole = g_strconcat(has_scheme ? "" : "http://", text, NULL);
    struct ip_net net;
    struct url url;

    if (!ip_net_parse(text, &net) && url_parse(span_of(whole), &url))
        *subject = (subject_t){ SUBJECT_URL, url.text, url.host };
}

/* A browser would take 1.5 for an address, which nobody who writes a list means. */
static void parse_name(const char *text, subject_t *subject)
{
    g_autofree char *host = host_canonical(span_of(text));
    struct ip ip;

    if (host && (!ip_parse(host, &ip) || *text == '['))
        *subject =
            (subject_t){ *text == '[' ? SUBJECT_IP : SUBJECT_NAME, g_strdup(host), g_strdup(host) };
}

bool subject_parse(const char *typed, subject_t *subject)
{
    g_autofree char *text = entry_undisguised(span_of(typed));
    struct span rest = span_of(text), address;
    struct ip ip;

    *subject = (subject_t){ 0 };
    if (ip_parse(text, &ip)) {
        *subject =
            (subject_t){ SUBJECT_IP, g_strdup(ip_text(&ip).str), g_strdup(ip_text(&ip).str) };
    } else if (is_digest(text)) {
        *subject = (subject_t){ SUBJECT_DIGEST, g_ascii_strdown(text, -1), NULL };
    } else if (strchr(text, '/')) {
        parse_url(text, subject);
    } else if (!strchr(text, '@')) {
        parse_name(text, subject);
    } else if (address_next(&rest, &address)) {
        char *host = host_canonical(address_domain(address));

        if (host)
            *subject = (subject_t){ SUBJECT_ADDRESS,
                                    g_ascii_strdown(address.data, (gssize)address.len), host };
    }
    return subject->text != NULL;
}

void subject_clear(subject_t *subject)
{
    g_clear_pointer(&subject->text, g_free);
    g_clear_pointer(&subject->host, g_free);
}

bool subject_suits(const subject_t *subject, enum input input)
{
    static const unsigned kinds[INPUT_COUNT] = {
        [INPUT_IP] = 1 << SUBJECT_IP,
        [INPUT_DOMAIN] = 1 << SUBJECT_NAME | 1 << SUBJECT_URL,
        [INPUT_HOST] = 1 << SUBJECT_NAME | 1 << SUBJECT_URL,
        [INPUT_URL] = 1 << SUBJECT_URL,
        [INPUT_EMAIL] = 1 << SUBJECT_ADDRESS,
        [INPUT_ATTACHMENT] = 1 << SUBJECT_DIGEST,
    };

    return kinds[input] >> subject->kind & 1;
}

void items_of_subject(const struct item_sink *sink, const subject_t *subject)
{
    if (subject->host)
        items_of_host(sink, subject->host);
    if (subject->kind == SUBJECT_URL)
        items_of_url(sink, subject->text);
    else if (subject->kind == SUBJECT_ADDRESS)
        items_of_address(sink, subject->text);
    else if (subject->kind == SUBJECT_DIGEST)
        items_of_file(sink, subject->text);
}
