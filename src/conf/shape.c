/* shape.c - the settings that shape what a run sends, as lines that can be stored and compared. */
#include "conf/shape.h"

#include "base/fingerprints.h"
#include "base/text.h"
#include "conf/parts.h"

#define EQUALS " = "
#define FEED_PREFIX "feed "
#define DIGEST_PREFIX "(digest "

void shape_add(GPtrArray *shape, const char *key, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(shape, g_strdup_printf("%s" EQUALS "%s", key, value));
}

void shape_add_bool(GPtrArray *shape, const char *key, bool value)
{
    shape_add(shape, key, "%s", value ? "true" : "false");
}

/* Someone may have typed a key into the text, so the run keeps only a digest. */
void shape_add_digest(GPtrArray *shape, const char *key, const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    shape_add(shape, key, DIGEST_PREFIX "%.12s)", digest);
}

char *fact_as_kept(const char *key, const char *value)
{
    static const char *const may_be_secret[] = { "url",        "base_url",  "body",    "headers",
                                                 "proxy",      "zone",      "zone6",   "command",
                                                 "learn_spam", "learn_ham", "prepare", "start",
                                                 NULL };
    const char *space = strrchr(key, ' ');

    if (!value || g_str_has_prefix(value, DIGEST_PREFIX) ||
        words_find(may_be_secret, space ? space + 1 : key) < 0)
        return g_strdup(value);
    return g_strdup_printf(DIGEST_PREFIX "%08x)", (unsigned)fingerprint(span_of(value)));
}

/* NULL if the line has another key. */
static const char *value_of(const char *line, const char *key)
{
    return g_str_has_prefix(line, key) && g_str_has_prefix(line + strlen(key), EQUALS)
               ? line + strlen(key) + strlen(EQUALS)
               : NULL;
}

static const char *first_value(const GPtrArray *shape, const char *key)
{
    for (guint i = 0; i < shape->len; i++)
        if (value_of(shape->pdata[i], key))
            return value_of(shape->pdata[i], key);
    return "unknown";
}

/* Lists of hosts and of domains are shown the same links, and so are rivals. */
static const char *joined_group(const char *group)
{
    if (!g_str_has_prefix(group, "host"))
        return group;

    g_autofree char *joined = g_strconcat("domain", group + strlen("host"), NULL);
    return g_intern_string(joined);
}

struct product_shape product_shape_read(const GPtrArray *shape)
{
    const char *type = first_value(shape, "type"), *group = first_value(shape, "group");

    return (struct product_shape){
        .type = type,
        .group = joined_group(group),
        .first_group = group,
        .is_command = g_str_equal(type, "command"),
        .learns = g_str_equal(first_value(shape, "learns"), "true"),
        .is_allowlist = g_str_equal(group, "allowlist"),
        .judges_senders = g_str_equal(first_value(shape, "input"), "ip"),
    };
}

bool shape_renews_dates(const GPtrArray *shape)
{
    return g_str_equal(first_value(shape, "renew_date"), "true");
}

GArray *shape_trusted_relays(const GPtrArray *shape, const char *feed)
{
    g_autofree char *of_feed = shape_feed_key(feed, "trusted_relays");
    GArray *nets = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    struct ip_net net;

    for (guint i = 0; i < shape->len; i++) {
        const char *own = value_of(shape->pdata[i], of_feed);
        const char *value = own ? own : value_of(shape->pdata[i], "trusted_relays");

        if (value && ip_net_parse(value, &net))
            g_array_append_val(nets, net);
    }
    return nets;
}

char *shape_key(const char *line)
{
    const char *equals = strstr(line, EQUALS);

    return g_strndup(line, equals ? (size_t)(equals - line) : 0);
}

GHashTable *shape_by_key(const GPtrArray *lines)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < lines->len; i++) {
        char *key = shape_key(lines->pdata[i]);

        g_hash_table_insert(values, key, (void *)value_of(lines->pdata[i], key));
    }
    return values;
}

char *shape_feed_key(const char *feed, const char *key)
{
    g_autofree char *folded = g_ascii_strdown(feed, -1);

    return g_strconcat(FEED_PREFIX, folded, ": ", key, NULL);
}

bool shape_is_of_feed(const char *line, const char *feed)
{
    g_autofree char *prefix = feed ? shape_feed_key(feed, "") : g_strdup(FEED_PREFIX);

    return g_str_has_prefix(line, prefix);
}

/* An empty list adds no line, so that a release with more settings finds an older run unchanged. */
void shape_add_texts(GPtrArray *shape, const char *key, const char *const *texts)
{
    for (; texts && *texts; texts++) {
        g_autofree char *folded = g_ascii_strdown(*texts, -1);

        shape_add(shape, key, "%s", folded);
    }
}

void shape_add_nets(GPtrArray *shape, const char *key, const GArray *nets)
{
    for (guint i = 0; nets && i < nets->len; i++) {
        const struct ip_net *net = &g_array_index(nets, struct ip_net, i);

        shape_add(shape, key, "%s/%u", ip_text(&net->base).str, net->prefix);
    }
}
