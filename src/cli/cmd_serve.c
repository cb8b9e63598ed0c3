/* cmd_serve.c - spamlab serve: the continuous test. */
#include "cli/commands.h"

#include "lab/testing/run.h"

static bool run(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) && lab_serve(call->lab, error);
}

const struct command cmd_serve = {
    .name = "serve",
    .summary = "test live mail as it arrives",
    .description =
        "  spamlab -C /var/lib/spamlab serve\n"
        "\n"
        "Takes mail from the feeds that have \"listen\" or \"maildir\", stores it, and puts it to "
        "all\n"
        "products at once, as the run \"live\". SIGHUP reloads the settings; bad ones are refused\n"
        "and the old ones stay. SIGTERM ends it cleanly.",
    .run = run,
};
