/* cmd_backup.c - spamlab backup. */
#include "base/log.h"
#include "cli/commands.h"
#include "lab/upkeep.h"

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *lacking = NULL;

    if (!command_parse(call, NULL, 1, 1, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error) ||
        !lab_backup(call->lab, call->args[0], &lacking, error))
        return false;
    log_note("copied the settings and the store to %s", call->args[0]);
    if (lacking)
        log_warning("also copy the files that the settings name: %s", lacking);
    return true;
}

const struct command cmd_backup = {
    .name = "backup",
    .operands = "DIR",
    .summary = "copy the lab, compacted, even while it runs",
    .description =
        "  spamlab backup /srv/backups/monday && spamlab -C /srv/backups/monday verify\n"
        "\n"
        "Copies spamlab.conf and the store, as it is at one moment, to the new folder DIR. The\n"
        "copy is a lab of its own, so there is nothing to restore: just use it. Other files,\n"
        "such as certificates, are not copied.",
    .run = run,
};
