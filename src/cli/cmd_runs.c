/* cmd_runs.c - spamlab runs: list, abandon and delete. */
#include "cli/commands.h"
#include "lab/testing/runs.h"

static bool list(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_runs(call->lab, command_listing(call), error);
}

static bool abandon(struct invocation *call, GError **error)
{
    g_auto(GStrv) products = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("product", &products, "Only this product; may be repeated", "NAME"),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_run_abandon(call->lab, call->args[0], products, &call->result, error);
}

static bool delete_run(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_run_delete(call->lab, call->args[0], &call->result, error);
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "runs list", NULL, NULL,
          "Lists each product of each run, with its settled and pending trials.", .run = list,
          .formats = LISTING_FORMATS },
        { "runs abandon", "RUN", NULL,
          "Gives up a run's pending trials, so that prune no longer spares their mail.",
          .run = abandon },
        { "runs delete", "RUN", NULL,
          "Deletes a run with its trials and evidence, for good. Mail and labels stay.",
          .run = delete_run },
        { 0 },
    };

    if (call->count == 0 || call->args[0][0] == '-')
        return list(call, error);
    return command_run_action(call, actions, error);
}

const struct command cmd_runs = {
    .name = "runs",
    .operands = "[list|abandon|delete]",
    .summary = "list the runs, give one up, or delete one",
    .description =
        "  spamlab runs\n"
        "  spamlab runs abandon try\n"
        "  spamlab runs abandon live --product acme    # once acme has left the settings\n"
        "  spamlab runs delete try\n"
        "\n"
        "Lists each product of each run. prune spares all mail that a run has yet to test, so "
        "give\n"
        "up a run that you will not finish. Its results stay, and resuming it takes that back. A\n"
        "run that a closed period rests on can be neither abandoned nor deleted.",
    .run = run,
    .formats = LISTING_FORMATS,
};
