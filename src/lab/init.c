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
    "products = (\n"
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

struct filter {
    const char *name, *comment, *keys;
};

#define OWN_DAEMON "The lab starts one of its own. config = \"FOLDER\" adds settings."
#define LEARNER "It starts each run with an empty memory: see spamlab run --train."
#define COMMAND(preset) "type = \"command\"; preset = \"" preset "\"; retry_delay = \"5s\";"

/* Each is found by the program of its name, but spamd, which takes the place of the first. */
static const struct filter spamd = { "spamassassin", OWN_DAEMON, "type = \"spamd\";" };
static const struct filter filters[] = {
    { "spamassassin", "It is started for each mail; spamd would be many times faster.",
      COMMAND("spamassassin") },
    { "rspamd", OWN_DAEMON, "type = \"rspamd\";" },
    { "bogofilter", LEARNER, COMMAND("bogofilter") },
    { "spamprobe", LEARNER, COMMAND("spamprobe") },
};

static bool is_in_path(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);

    return path != NULL;
}

static bool has_spamd(void)
{
    g_autofree char *program = daemon_find_program("spamd");

    return is_in_path("spamd") || (program && is_in_path("spamassassin"));
}

bool lab_init(const char *folder, char ***found, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    g_autoptr(GString) text = g_string_new(opening);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GError) problem = NULL;

    if (access(path, F_OK) == 0)
        return fail(error, "%s exists already, and is left as it is", path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot make %s: %s", folder, g_strerror(errno));
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        const struct filter *filter = i == 0 && has_spamd() ? &spamd : &filters[i];

        if (filter != &spamd && !is_in_path(filter->name))
            continue;
        g_string_append_printf(text, ",\n\n  # %s\n  { name = \"%s\"; %s }", filter->comment,
                               filter->name, filter->keys);
        g_strv_builder_add(names, filter->name);
    }
    if (!g_file_set_contents(path, g_string_append(text, "\n);\n")->str, -1, &problem))
        return fail(error, "%s", problem->message);
    *found = g_strv_builder_end(names);
    return true;
}
