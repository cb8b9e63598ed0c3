/* cmd_publish.c - spamlab publish: the closed periods as a web site. */
#include "cli/commands.h"
#include "lab/official/official.h"

static bool run(struct invocation *call, GError **error)
{
    const char *folder = NULL;
    const struct own_option options[] = {
        { "out", "DIR", "A new or empty folder, or that of an earlier site", .text = &folder },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!folder || !*folder)
        return fail_usage(error, "name the site's folder with --out DIR");
    return command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_publish(call->lab, folder, &call->result, error);
}

const struct command cmd_publish = {
    .name = "publish",
    .summary = "write the public results of the closed periods as a web site",
    .description =
        "  spamlab publish --out /srv/www/results\n"
        "\n"
        "Writes a review of each closed period, a page for each public product, a badge for each\n"
        "award, and the figures as CSV and JSON. All come from the frozen public reports. The\n"
        "reason for which a period was closed again is published too.",
    .run = run,
};
