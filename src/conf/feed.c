/* feed.c - the settings of a feed, and of a listener. */
#include "conf/parts.h"

struct smtp_listener_options listener_read(struct section *section, const settings_t *settings)
{
    struct smtp_listener_options options = { .hostname = settings->hostname,
                                             .max_size = settings->max_size };

    options.clients = section_nets(section, "clients");
    if (options.clients && options.clients->len == 0)
        section_error(section, "clients", "the list is empty, which would refuse all mail");
    options.tls_cert_file = section_path(section, "tls_cert");
    options.tls_key_file = section_path(section, "tls_key");
    options.tls_ca_file = section_path(section, "tls_ca");
    options.tls = section_choice(section, "tls", smtp_tls_words,
                                 options.tls_cert_file ? SMTP_TLS_OPTIONAL : SMTP_TLS_NONE);
    if (options.tls != SMTP_TLS_NONE || options.tls_key_file || options.tls_ca_file)
        section_require(section, "tls_cert");
    options.max_connections = section_int(section, "max_connections", 0, 1, 100000);
    options.max_per_client = section_int(section, "max_per_client", 0, 1, 100000);
    options.idle_timeout = section_duration(section, "idle_timeout", 0);
    options.mail_timeout = section_duration(section, "mail_timeout", 0);
    return options;
}

struct header_condition header_condition_read(struct section *section)
{
    struct header_condition condition = { .header = section_text(section, "header", ""),
                                          .match = section_pattern(section, "match") };
    bool valid = *condition.header != '\0';

    for (const char *c = condition.header; *c; c++)
        valid = valid && g_ascii_isgraph(*c) && *c != ':';
    if (section_require(section, "header") && !valid)
        section_error(section, "header", "must be a header's name, without the colon");
    return condition;
}

static struct label_condition label_condition_read(struct section *section)
{
    static const char *const keys[] = { "header", "link_domain", "attachment_name",
                                        "attachment_type" };
    struct label_condition condition = { .categories = section_categories(section, "category") };
    unsigned tests = section_has(section, "header");

    for (enum label_test test = TEST_LINK_DOMAIN; test < G_N_ELEMENTS(keys); test++) {
        const struct pattern *pattern = section_pattern(section, keys[test]);

        if (section_has(section, keys[test]) && tests++ == 0)
            condition = (struct label_condition){ test, { NULL, pattern }, condition.categories };
    }
    if (tests > 1)
        section_error(
            section, NULL,
            "a rule tests one of header, link_domain, attachment_name and attachment_type");
    if (condition.test == TEST_HEADER || tests > 1)
        condition.when = header_condition_read(section);
    section_require(section, "category");
    return condition;
}

static GArray *label_conditions_read(struct section *section)
{
    GArray *conditions = section_array(section, sizeof(struct label_condition));

    for (struct section *const *each = section_groups(section, "rules"); *each; each++) {
        struct label_condition condition = label_condition_read(*each);

        g_array_append_val(conditions, condition);
    }
    return conditions;
}

static const struct smtp_listener_options *
listen_read(struct section *section, const settings_t *settings, const struct feed *feed)
{
    struct smtp_listener_options *options = section_new0(section, struct smtp_listener_options);
    const GArray *endpoints = section_endpoints(section, "listen", 25);
    GArray *trusted = section_array(section, sizeof(struct ip_net));
    struct ip_net loopback[2];

    ip_net_parse("127.0.0.0/8", &loopback[0]);
    ip_net_parse("::1", &loopback[1]);
    g_array_append_vals(trusted, loopback, G_N_ELEMENTS(loopback));
    g_array_append_vals(trusted, feed->trusted_relays->data, feed->trusted_relays->len);

    *options = listener_read(section, settings);
    options->trusted = trusted;
    options->proxy = section_bool(section, "proxy", false);
    if (!endpoints || endpoints->len == 0)
        return NULL;
    if (endpoints->len > 1)
        section_error(section, "listen", "a feed listens on one address");
    options->endpoint = g_array_index(endpoints, struct endpoint, 0);
    return options;
}

static void add_to_shape(GPtrArray *shape, const struct feed *feed, const GArray *own_relays)
{
    g_autofree char *hide = shape_feed_key(feed->name, "hide");
    g_autofree char *unlist = shape_feed_key(feed->name, "unlist");
    g_autofree char *relays = shape_feed_key(feed->name, "trusted_relays");

    shape_add_texts(shape, hide, feed->hide);
    shape_add_nets(shape, relays, own_relays);
    if (feed->unlist)
        shape_add(shape, unlist, "true");
}

const struct feed *feed_read(struct section *section, const settings_t *settings)
{
    struct feed *feed = section_new0(section, struct feed);
    const GArray *own_relays = section_nets(section, "trusted_relays");

    feed->name = section_name(section, "name");
    feed->was = section_text(section, "was", NULL);
    feed->categories = section_categories(section, "category");
    feed->conditions = label_conditions_read(section);
    feed->trusted_relays = section_keep(section, g_array_copy(settings->trusted_relays),
                                        (GDestroyNotify)g_array_unref);
    if (own_relays)
        g_array_append_vals(feed->trusted_relays, own_relays->data, own_relays->len);
    feed->hide = section_texts(section, "hide");
    for (const char *const *name = feed->hide; name && *name; name++)
        if (!strpbrk(*name, ".@") || strpbrk(*name, " \t\r\n<>,;:/"))
            section_error(section, "hide", "\"%s\" is neither a domain nor an address", *name);
    feed->unlist = section_bool(section, "unlist", false);

    feed->listen = listen_read(section, settings, feed);
    feed->maildir = section_path(section, "maildir");
    feed->domains = section_texts(section, "domains");
    if (feed->domains && !*feed->domains)
        section_error(section, "domains", "the list is empty, which would refuse all mail");
    for (const char *const *domain = feed->domains; domain && *domain; domain++)
        check_host_name(section, "domains", *domain);
    feed->sample = section_number(section, "sample", 1, 0, 1);
    feed->pace = section_type(section, "pace") == VALUE_TEXT &&
                         strchr(section_text(section, "pace", ""), '/')
                     ? section_rate(section, "pace")
                     : section_duration(section, "pace", 0);

    add_to_shape(settings->shape, feed, own_relays);
    return feed;
}
