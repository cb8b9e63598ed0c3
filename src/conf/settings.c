/* settings.c - spamlab.conf as a whole, and its "lab" group. */
#include "conf/parts.h"

#include "base/text.h"
#include "conf/calendar.h"
#include "conf/identity.h"

#include <inttypes.h>

#define DEFAULT_BACKEND "127.0.0.1:2526"

enum {
    LARGEST_MAX_SIZE = 512 << 20,
    RETURN_ALLOWANCE = 1 << 20
};

void check_host_name(struct section *section, const char *key, const char *name)
{
    size_t len = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_");

    if (len == 0 || len > 253 || name[len] != '\0' || *name == '.' || name[len - 1] == '.' ||
        strstr(name, ".."))
        section_error(section, key,
                      "\"%s\" is not a host name such as lab.test or xn--bcher-kva.test", name);
}

static const char *host_name_read(struct section *section, const char *key, const char *fallback)
{
    const char *name = section_text(section, key, fallback);

    check_host_name(section, key, name);
    return section_keep(section, g_ascii_strdown(name, -1), g_free);
}

static struct site site_read(struct section *section, const settings_t *settings,
                             const char *default_backend)
{
    struct smtp_listener_options options = listener_read(section, settings);
    const GArray *endpoints = section_endpoints(section, "backend", 25);
    struct site site = { section_ip(section, "source"), section_array(section, sizeof options) };

    /* A filter may wrap or re-encode a mail, and must never be charged with our refusal. */
    options.max_size = 2 * options.max_size + RETURN_ALLOWANCE;
    options.ignore_origin = true;
    for (guint i = 0; endpoints && i < endpoints->len; i++) {
        options.endpoint = g_array_index(endpoints, struct endpoint, i);
        g_array_append_val(site.backends, options);
    }
    if (!endpoints && default_backend && endpoint_parse(default_backend, 0, &options.endpoint))
        g_array_append_val(site.backends, options);
    return site;
}

static void check_addresses(struct section *lab, const settings_t *settings)
{
    for (const char *const *each = settings->addresses; each && *each; each++) {
        const char *rest = *each + strspn(*each, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_+'=");

        if (rest == *each ||
            (*rest && (*rest != '@' || g_ascii_strcasecmp(rest + 1, settings->domain) != 0)))
            section_error(lab, "addresses", "\"%s\" is not an address at %s", *each,
                          settings->domain);
    }
}

static const char *const *field_names_read(struct section *lab, const char *key)
{
    const char *const *names = section_texts(lab, key);

    for (const char *const *name = names; name && *name; name++)
        if (g_ascii_strncasecmp(*name, "Subject: ", strlen("Subject: ")) != 0 &&
            strpbrk(*name, ":, \t"))
            section_error(lab, key, "\"%s\" is not one header's name, without the colon", *name);
    return names;
}

static void copy_settings_read(struct section *lab, settings_t *settings)
{
    settings->addresses = section_texts(lab, "addresses");
    settings->drop_headers = field_names_read(lab, "drop_headers");
    settings->keep_headers = field_names_read(lab, "keep_headers");
    settings->unhide = section_texts(lab, "unhide");
    settings->renew_date = section_bool(lab, "renew_date", false);
    settings->seed = section_int(lab, "seed", 1, 0, INT64_MAX);
    check_addresses(lab, settings);

    GPtrArray *shape = settings->shape = section_list(lab, g_free);
    shape_add(shape, "domain", "%s", settings->domain);
    shape_add(shape, "hostname", "%s", settings->hostname);
    shape_add(shape, "seed", "%" PRIu64, settings->seed);
    shape_add_bool(shape, "renew_date", settings->renew_date);
    shape_add_nets(shape, "trusted_relays", settings->trusted_relays);
    shape_add_texts(shape, "addresses", settings->addresses);
    shape_add_texts(shape, "drop_headers", settings->drop_headers);
    shape_add_texts(shape, "keep_headers", settings->keep_headers);
}

static GArray *nets_read(struct section *section, const char *key)
{
    GArray *nets = section_nets(section, key);

    return nets ? nets : section_array(section, sizeof(struct ip_net));
}

static void lab_read(struct section *lab, settings_t *settings)
{
    settings->domain = host_name_read(lab, "domain", "lab.test");
    g_autofree char *usual_hostname = g_strconcat("mx.", settings->domain, NULL);
    settings->hostname = host_name_read(lab, "hostname", usual_hostname);
    settings->note = section_text(lab, "note", NULL);
    settings->identity = identity_read(lab);
    settings->resolvers = section_endpoints(lab, "resolvers", 53);
    settings->trusted_relays = nets_read(lab, "trusted_relays");
    settings->not_relays = nets_read(lab, "not_relays");
    settings->deadline = section_duration(lab, "deadline", HOUR);
    if (settings->deadline == 0)
        section_error(lab, "deadline", "must be more than 0");
    settings->retries = section_int(lab, "retries", 5, 0, MAX_RETRIES);
    settings->retry_delay = section_duration(lab, "retry_delay", 20 * MINUTE);
    settings->max_size = section_size(lab, "max_size", SMTP_MAX_SIZE, LARGEST_MAX_SIZE);
    settings->local = site_read(lab, settings, DEFAULT_BACKEND);
    settings->hosted = site_read(section_group(lab, "hosted"), settings, NULL);
    if (!settings->hosted.source.version)
        settings->hosted.source = settings->local.source;
    copy_settings_read(lab, settings);
    settings->facts = section_list(lab, g_free);
    section_list_facts(lab, "lab", settings->facts);

    settings->plain_feed =
        (struct feed){ .conditions = section_array(lab, sizeof(struct label_condition)),
                       .trusted_relays = settings->trusted_relays,
                       .sample = 1 };
}

static void list_facts(const struct section *section, const char *kind, const char *name,
                       settings_t *settings)
{
    g_autofree char *owner = g_strconcat(kind, " ", name, NULL);

    section_list_facts(section, owner, settings->facts);
}

static void feeds_read(struct section *root, settings_t *settings)
{
    for (struct section *const *each = section_groups(root, "feeds"); *each; each++) {
        const struct feed *feed = feed_read(*each, settings);

        if (*feed->name && settings_feed(settings, feed->name)->name)
            section_error(*each, "name", "there is already a feed \"%s\"", feed->name);
        g_ptr_array_add(settings->feeds, (void *)feed);
        list_facts(*each, "feed", feed->name, settings);
    }
}

static void products_read(struct section *root, settings_t *settings)
{
    for (struct section *const *each = section_groups(root, "products"); *each; each++) {
        const struct product *product = product_read(*each, settings);

        if (*product->name && settings_product(settings, product->name, NULL))
            section_error(*each, "name", "there is already a product \"%s\"", product->name);
        g_ptr_array_add(settings->products, (void *)product);
        list_facts(*each, "product", product->name, settings);
    }
}

settings_t *settings_load(const char *lab, GError **error)
{
    g_autofree char *path = g_str_equal(lab, ".") ? g_strdup(SETTINGS_FILE)
                                                  : g_build_filename(lab, SETTINGS_FILE, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail_usage(error, "there is no %s: make a lab with spamlab init, or name one with -C",
                   path);
        return NULL;
    }
    reader_t *reader = reader_open(path, error);
    if (!reader)
        return NULL;

    g_autoptr(settings_t) settings = g_atomic_rc_box_new0(settings_t);
    struct section *root = reader_root(reader);
    settings->reader = reader;
    settings->folder = section_keep(root, g_strdup(lab), g_free);
    settings->digest = section_digest(root);
    settings->feeds = section_list(root, NULL);
    settings->products = section_list(root, NULL);
    lab_read(section_group(root, "lab"), settings);
    feeds_read(root, settings);
    products_read(root, settings);
    settings->calendar = calendar_read(root);
    return reader_finish(reader, error) ? g_steal_pointer(&settings) : NULL;
}

settings_t *settings_ref(settings_t *settings)
{
    return g_atomic_rc_box_acquire(settings);
}

static void settings_clear(void *settings)
{
    reader_free(((settings_t *)settings)->reader);
}

void settings_unref(settings_t *settings)
{
    if (settings)
        g_atomic_rc_box_release_full(settings, settings_clear);
}

const struct feed *settings_feed(const settings_t *settings, const char *name)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (g_ascii_strcasecmp(feed->name, name) == 0)
            return feed;
    }
    return &settings->plain_feed;
}

bool settings_has_real_users_at(const settings_t *settings, const char *domain)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (!feed_is_trap(feed) && feed->domains && words_find(feed->domains, domain) >= 0)
            return true;
    }
    return g_ascii_strcasecmp(domain, settings->domain) == 0;
}

char **settings_traps(const settings_t *settings)
{
    g_autoptr(GStrvBuilder) traps = g_strv_builder_new();

    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->hide)
            g_strv_builder_addv(traps, (const char **)feed->hide);
        for (const char *const *domain = feed->domains; feed_is_trap(feed) && domain && *domain;
             domain++)
            if (!settings_has_real_users_at(settings, *domain))
                g_strv_builder_add(traps, *domain);
    }
    return g_strv_builder_end(traps);
}

const struct product *settings_product(const settings_t *settings, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, settings->products->len + 1);

    for (guint i = 0; i < settings->products->len; i++)
        names[i] = ((const struct product *)settings->products->pdata[i])->name;
    int index = words_choose(names, name, "product", error);
    return index < 0 ? NULL : settings->products->pdata[index];
}
