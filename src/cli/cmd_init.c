/* cmd_init.c - spamlab init: a new lab's settings. */
#include "cli/commands.h"

#include "base/log.h"
#include "conf/settings.h"

#include <errno.h>
#include <unistd.h>

static const char template[] =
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
    "  # A DNS blocklist; input is ip, domain or host:\n"
    "  # { name = \"mylist\"; type = \"dns\"; input = \"ip\"; zone = \"bl.example\"; },\n"
    "\n"
    "  # A reputation API; input is ip, domain, host or url:\n"
    "  # { name = \"myapi\"; type = \"http\"; input = \"ip\";\n"
    "  #   url = \"https://api.example/check?ip={item}\";\n"
    "  #   headers = [ \"Key: {key}\" ]; key_env = \"MYAPI_KEY\";\n"
    "  #   listed_if = { pointer = \"/data/score\"; at_least = 50; }; }\n"
    ");\n";

static bool run(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 1, error))
        return false;

    const char *lab = call->count ? call->args[0] : call->lab;
    g_autofree char *path = g_build_filename(lab, SETTINGS_FILE, NULL);
    if (access(path, F_OK) == 0)
        return fail(error, "%s exists already, and is left as it is", path);
    if (g_mkdir_with_parents(lab, 0777) != 0)
        return fail(error, "cannot make %s: %s", lab, g_strerror(errno));

    g_autoptr(GError) problem = NULL;
    if (!g_file_set_contents(path, template, -1, &problem))
        return fail(error, "%s", problem->message);
    log_note("wrote %s; name your products in it, then import mail and run", path);
    return true;
}

const struct command cmd_init = {
    .name = "init",
    .operands = "[FOLDER]",
    .summary = "make a lab: write a commented spamlab.conf",
    .description = "Writes spamlab.conf in the lab's folder, which is made if need be. The store\n"
                   "appears beside it when it is first used.\n"
                   "\n"
                   "  spamlab -C mylab init",
    .run = run,
};
