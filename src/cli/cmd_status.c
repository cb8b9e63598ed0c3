/* cmd_status.c - spamlab status: feeds and products at a glance. */
#include "cli/commands.h"
#include "lab/status.h"

static bool run(struct invocation *call, GError **error)
{
    static void (*const writers[])(FILE *, const lab_status_t *) = {
        status_write_text,
        status_write_json,
        status_write_prometheus,
    };
    g_autofree char *name = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("run", &name, "Only this run (default: all)", "RUN"),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(lab_status_t) status = { 0 };

    if (!command_parse(call, options, 0, 0, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error) ||
        !lab_status(call->lab, name, &status, error))
        return false;
    writers[call->format](stdout, &status);
    return true;
}

const struct command cmd_status = {
    .name = "status",
    .summary = "show each feed's flow and each product's backlog and health",
    .description =
        "  spamlab status\n"
        "  spamlab status --run live --format prometheus\n"
        "\n"
        "Shows how much mail each feed has brought, and for each product how many trials wait\n"
        "and whether it answers. It works while run or serve is going, and is then at most a\n"
        "second old.",
    .run = run,
    .formats = "text|json|prometheus",
};
