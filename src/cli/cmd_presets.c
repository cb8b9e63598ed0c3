/* cmd_presets.c - lists the presets, or prints one. */
#include "cli/commands.h"
#include "lab/presets.h"

static bool run(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 1, error))
        return false;
    if (call->count == 0)
        return lab_presets(command_listing(call), error);

    g_autofree char *text = lab_preset_text(call->args[0], error);

    if (text)
        fputs(text, stdout);
    return text != NULL;
}

const struct command cmd_presets = {
    .name = "presets",
    .operands = "[NAME]",
    .summary = "list the ready-made settings for filters, lists and APIs",
    .description =
        "  spamlab presets\n"
        "  spamlab presets spamhaus-zen\n"
        "\n"
        "Lists the presets, or prints the settings in one. It needs no lab. A product that\n"
        "names a preset gets all its settings, except those that it gives itself:\n"
        "\n"
        "  products = ( { name = \"zen\"; preset = \"spamhaus-zen\"; } );",
    .run = run,
    .formats = LISTING_FORMATS,
};
