/* daemon.c - the settings of a server that the lab starts for a product. */
#include "conf/daemon.h"

#include "base/text.h"
#include "conf/parts.h"
#include "conf/shape.h"

static const char *const usual_sites[] = {
    [TRANSPORT_SPAMD] = "/etc/spamassassin",
    [TRANSPORT_RSPAMD] = "/etc/rspamd",
};

static const char *folder_read(struct section *section, const char *key)
{
    const char *path = section_path(section, key);

    return path ? section_keep(section, g_canonicalize_filename(path, NULL), g_free) : NULL;
}

static void own_read(struct section *section, struct full_product *full)
{
    struct daemon_settings *daemon = &full->daemon;
    const char *site = folder_read(section, "site");

    daemon->kind = DAEMON_OWN;
    daemon->config = folder_read(section, "config");
    daemon->site = site ? site : usual_sites[full->transport];
    if (section_has(section, "network"))
        daemon->network = section_bool(section, "network", false) ? NETWORK_ON : NETWORK_OFF;
    full->learns = section_bool(section, "trainable", true);
}

static void start_read(struct section *section, struct full_product *full)
{
    struct daemon_settings *daemon = &full->daemon;

    daemon->start = program_read(section, "start");
    daemon->kind = daemon->start ? DAEMON_STARTED : DAEMON_NONE;
    if (words_mention(daemon->start, PORT_PLACEHOLDER) ==
        words_mention(daemon->start, SOCKET_PLACEHOLDER))
        section_error(section, "start",
                      "must tell the server where to listen, by either " PORT_PLACEHOLDER
                      " or " SOCKET_PLACEHOLDER);
    if (section_has(section, "server"))
        section_error(section, "server", "has no use beside start: the lab chooses the address");
}

void daemon_read(struct section *section, struct full_product *full)
{
    static const char *const own_keys[] = { "config", "site", "network", NULL };

    full->server.host = "";
    if (full->transport != TRANSPORT_COMMAND && !transport_is_given(full->transport) &&
        section_has(section, "start"))
        start_read(section, full);
    else if (full_gives_own_verdict(full) && !section_has(section, "server"))
        own_read(section, full);

    for (const char *const *key = own_keys; full->daemon.kind != DAEMON_OWN && *key; key++)
        if (section_has(section, *key))
            section_error(section, *key,
                          "is only for the lab's own spamd or rspamd, which has neither server "
                          "nor start");
}

struct daemon_shape daemon_shape_read(const GPtrArray *shape)
{
    g_autoptr(GHashTable) values = shape_by_key(shape);
    const char *network = g_hash_table_lookup(values, SHAPE_NETWORK);

    return (struct daemon_shape){ g_hash_table_lookup(values, SHAPE_DAEMON),
                                  g_hash_table_lookup(values, SHAPE_DAEMON_DIGEST), network != NULL,
                                  g_strcmp0(network, "true") == 0 };
}

char *daemon_shape_describe(const GPtrArray *shape)
{
    struct daemon_shape daemon = daemon_shape_read(shape);
    const char *tests = daemon.has_network ? ", outside tests on" : ", outside tests off";

    if (!daemon.program)
        return NULL;
    return g_strdup_printf("%s, settings %s%s", daemon.program, daemon.digest,
                           daemon.is_own ? tests : "");
}
