/* disclosure.c - reads it off the settings; nothing is resolved or asked. */

#include "lab/testing/testing.h"

#include "conf/full_product.h"
#include "mail/links/url.h"
#include "partial/items.h"
#include "partial/lookup_types.h"

static void say_names(GString *line, const struct partial_product *product)
{
    static const char *const texts[] = {
        [SOURCE_LINK] = "links",
        [SOURCE_SENDER] = "the envelope sender",
        [SOURCE_FROM] = "From",
        [SOURCE_REPLY_TO] = "Reply-To",
        [SOURCE_HELO] = "HELO",
        [SOURCE_RDNS] = "the reverse name",
        [SOURCE_DKIM] = "DKIM signatures",
    };
    const char *joint = " in ";

    g_string_append(line, product->input == INPUT_HOST ? "the hosts" : "the domains");
    if (product->ip_hosts)
        g_string_append(line, " and IPs");
    for (unsigned source = SOURCE_LINK; source < G_N_ELEMENTS(texts); source++) {
        unsigned later = product->sources >> (source + 1);

        if (product->sources & SOURCE_BIT(source)) {
            g_string_append_printf(line, "%s%s", joint, texts[source]);
            joint = later & (later - 1) ? ", " : " and ";
        }
    }
}

static void say_items(GString *line, const struct product *product)
{
    static const char *const texts[INPUT_COUNT] = {
        [INPUT_IP] = "each mail's sending IP",
        [INPUT_URL] = "the URLs of links",
        [INPUT_EMAIL] = "the addresses in the envelope sender, From, Reply-To and the body",
        [INPUT_ATTACHMENT] = "attachments",
    };
    const struct partial_product *partial = product->partial;

    if (partial->hash != HASH_NONE)
        g_string_append_printf(line, "hashes (%s) of ", item_hash_words[partial->hash]);
    if (texts[partial->input])
        g_string_append(line, texts[partial->input]);
    else
        say_names(line, partial);
    if (partial->input == INPUT_URL && partial->hash == HASH_NONE)
        g_string_append(line, product_cuts_queries(product) ? ", without their queries and paths,"
                                                            : ", with their queries,");
}

static char *of_partial(const struct product *product)
{
    g_autofree char *recipient = lookup_ops_of(product->partial->type)->recipient(product->partial);
    GString *line = g_string_new("sends ");

    if (recipient) {
        say_items(line, product);
        g_string_append_printf(line, " to %s", recipient);
    } else {
        g_string_append(line, "nothing: the list is read on this machine");
    }
    return g_string_free(line, false);
}

static char *of_full(const struct product *product)
{
    static const char *const ways[] = {
        [SMTP_TLS_NONE] = "without TLS",
        [SMTP_TLS_OPTIONAL] = "with TLS if it is offered",
        [SMTP_TLS_REQUIRED] = "with TLS",
        [SMTP_TLS_IMPLICIT] = "with TLS",
    };
    const struct smtp_sender_options *server = &product->full->server;
    static const char *const networks[] = {
        [NETWORK_FOR_LIVE_MAIL] = "off here and for stored mail, and on for live mail",
        [NETWORK_OFF] = "off",
        [NETWORK_ON] = "on, and show the mail's addresses and links to others",
    };
    const struct daemon_settings *daemon = &product->full->daemon;
    const char *start = product->full->body
                            ? "sends what its body names of each mail, with traps hidden, to"
                            : "sends whole mails, with traps hidden, to";

    if (product->full->transport == TRANSPORT_RECORDED)
        return g_strdup("sends nothing: the verdicts are read from the stored mail");
    if (product->full->transport == TRANSPORT_PREDICTIONS)
        return g_strconcat("sends nothing: the verdicts are read from ", product->full->given.path,
                           NULL);
    if (daemon->kind == DAEMON_OWN)
        return g_strdup_printf("%s the lab's own %s, whose outside tests are %s", start,
                               product->type, networks[daemon->network]);
    if (daemon->kind == DAEMON_STARTED)
        return g_strdup_printf("%s the server %s, which the lab starts on this machine", start,
                               daemon->start[0]);
    if (product->full->transport == TRANSPORT_COMMAND)
        return g_strdup_printf("%s the program %s on this machine", start,
                               product->full->command.judge[0]);
    if (product->full->transport == TRANSPORT_HTTP) {
        g_autoptr(GUri) url =
            g_uri_parse(product->full->url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
        const char *host = url ? g_uri_get_host(url) : "an unknown host";

        return g_strdup_printf("%s %s (%s), by %s", start, host,
                               host_place_texts[product->hosted ? HOST_OUTSIDE : host_place(host)],
                               url && g_str_equal(g_uri_get_scheme(url), "https") ? "HTTPS"
                                                                                  : "plain HTTP");
    }
    if (server->host[0] == '/')
        return g_strdup_printf("%s the socket %s on this machine", start, server->host);
    return g_strdup_printf(
        "%s %s port %u (%s), %s", start, server->host, server->port,
        host_place_texts[product->hosted ? HOST_OUTSIDE : host_place(server->host)],
        ways[server->tls]);
}

char *disclosure_of(const struct product *product)
{
    return product->full ? of_full(product) : of_partial(product);
}
