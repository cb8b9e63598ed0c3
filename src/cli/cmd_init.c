/* cmd_init.c - spamlab init: a new lab's settings. */
#include "cli/commands.h"

#include "base/log.h"
#include "conf/settings.h"
#include "lab/upkeep.h"

static bool run(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 1, error))
        return false;

    const char *lab = call->count ? call->args[0] : call->folder;
    g_autofree char *path = g_build_filename(lab, SETTINGS_FILE, NULL);
    g_auto(GStrv) found = NULL;
    if (!lab_init(lab, &found, error))
        return false;

    g_autofree char *names = g_strjoinv(", ", found);
    if (*names)
        log_note("wrote %s with the filters that are installed here: %s", path, names);
    else
        log_note("wrote %s; name your products in it, then import mail and run", path);
    return true;
}

const struct command cmd_init = {
    .name = "init",
    .operands = "[FOLDER]",
    .summary = "make a lab: write a commented spamlab.conf",
    .description =
        "  spamlab -C mylab init\n"
        "\n"
        "Writes spamlab.conf in the lab's folder, which is made if need be, with a product\n"
        "for each filter that is installed: SpamAssassin, rspamd, bogofilter and SpamProbe.\n"
        "It connects to nothing. The store appears beside it when it is first used.",
    .run = run,
};
