/* init.c - the commented settings of a new lab, and the filters that can go in them at once. */
#include "lab/upkeep.h"

#include "conf/settings.h"
#include "relay/daemon/recipe.h"

#include <errno.h>
#include <unistd.h>

static const char opening[] =
    "# The settings of a spamlab lab. spamlab.conf(5) has every key; \"spamlab check\" tests "
    "them.\n"
    "\n"
    "lab = {\n"
    "  domain   = \"lab.test\";              # mail is sent to users at this domain\n"
    "  hostname = \"mx.lab.test\";           # for HELO and the lab's Received header\n"
    "  backend  = [ \"127.0.0.1:2526\" ];    # where filters must deliver the mail\n"
    "\n"
    "  # resolvers      = [ \"127.0.0.1:53\" ];   # for blocklists; default: the system's\n"
    "  # trusted_relays = [ \"192.0.2.0/28\" ];   # your own hosts, which are not a mail's origin\n"
    "\n"
    "  deadline    = \"1h\";                 # mail that is not back by then counts as blocked\n"
    "  retries     = 5;                    # after a failed delivery\n"
    "  retry_delay = \"20m\";\n"
    "};\n"
    "\n"
    "# Only a live feed, or one with settings of its own, needs an entry.\n"
    "feeds = (\n"
    "  # { name = \"traps\"; listen = \"127.0.0.1:2525\"; category = \"spam\";\n"
    "  #   hide = [ \"trap.example\" ]; }\n"
    ");\n"
    "\n"
    "# Put a comma between two products.\n"
    "# \"spamlab presets\" lists the filters and services that need only preset = \"NAME\".\n"
    "products = (\n";

static const char examples[] =
    "  # A filter that takes mail by SMTP and relays it to the back end:\n"
    "  # { name = \"myfilter\"; type = \"smtp\"; server = \"127.0.0.1:10025\";\n"
    "  #   spam_if    = ( { header = \"X-Spam-Flag\"; match = \"^yes\"; } );\n"
    "  #   scanned_if = ( { header = \"X-Spam-Status\"; } ); },\n"
    "\n"
    "  # A program that reads a mail and prints a score; other types are spamd, rspamd and "
    "milter:\n"
    "  # { name = \"mine\"; type = \"command\"; command = [ \"./classify\" ];\n"
    "  #   score_from = { match = \"([0-9.]+)\"; }; threshold = 0.5; },\n"
    "\n"
    "  # A DNS blocklist; input is ip, domain or host:\n"
    "  # { name = \"mylist\"; type = \"dns\"; input = \"ip\"; zone = \"bl.example\"; },\n"
    "\n"
    "  # A reputation API; input is ip, domain, host or url:\n"
    "  # { name = \"myapi\"; type = \"http\"; input = \"ip\";\n"
    "  #   url = \"https://api.example/check?ip={item}\";\n"
    "  #   headers = [ \"Key: {key}\" ]; key_env = \"MYAPI_KEY\";\n"
    "  #   listed_if = { pointer = \"/data/score\"; at_least = 50; }; }";

struct findings {
    GString *products;
    GStrvBuilder *names;
};

static bool is_in_path(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);

    return path != NULL;
}

static void add(struct findings *findings, const char *name, const char *comment, const char *keys)
{
    g_string_append_printf(findings->products, ",\n\n  # %s\n  { name = \"%s\"; %s }", comment,
                           name, keys);
    g_strv_builder_add(findings->names, name);
}

#define OWN_DAEMON "The lab starts one of its own. config = \"FOLDER\" adds settings."

static void find_spamassassin(struct findings *findings)
{
    g_autofree char *spamd = daemon_find_program("spamd");

    if (is_in_path("spamd") || (spamd && is_in_path("spamassassin")))
        add(findings, "spamassassin", OWN_DAEMON, "type = \"spamd\";");
    else if (is_in_path("spamassassin"))
        add(findings, "spamassassin",
            "It is started for each mail; spamd would be many times faster.",
            "type = \"command\"; preset = \"spamassassin\"; retry_delay = \"5s\";");
}

static void find_learner(struct findings *findings, const char *name)
{
    g_autofree char *keys =
        g_strdup_printf("type = \"command\"; preset = \"%s\"; retry_delay = \"5s\";", name);

    if (is_in_path(name))
        add(findings, name, "It starts each run with an empty memory: see spamlab run --train.",
            keys);
}

bool lab_init(const char *folder, char ***found, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    g_autoptr(GString) products = g_string_new(NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GError) problem = NULL;
    struct findings findings = { products, names };

    if (access(path, F_OK) == 0)
        return fail(error, "%s exists already, and is left as it is", path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot make %s: %s", folder, g_strerror(errno));

    find_spamassassin(&findings);
    if (is_in_path("rspamd"))
        add(&findings, "rspamd", OWN_DAEMON, "type = \"rspamd\";");
    find_learner(&findings, "bogofilter");
    find_learner(&findings, "spamprobe");
    g_autofree char *text = g_strconcat(opening, examples, products->str, "\n);\n", NULL);
    if (!g_file_set_contents(path, text, -1, &problem))
        return fail(error, "%s", problem->message);
    *found = g_strv_builder_end(names);
    return true;
}
