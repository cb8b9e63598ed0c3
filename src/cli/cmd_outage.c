/* cmd_outage.c - spamlab outage: times in which one product is not scored. */
#include "cli/commands.h"
#include "lab/official/outage.h"

static bool add(struct invocation *call, GError **error)
{
    g_autofree char *product = NULL, *from = NULL, *to = NULL;
    gboolean all = FALSE;
    const GOptionEntry options[] = {
        FLAG_OPTION("all", &all, "All products were, as when the lab's own line is down"),
        TEXT_OPTION("product", &product, "The product that was down", "NAME"),
        TEXT_OPTION("from", &from, "When it began, in UTC", "TIME"),
        TEXT_OPTION("to", &to, "When it ended", "TIME"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!product == !all || !from || !to)
        return fail_usage(error, "outage add needs --product or --all, and --from and --to");
    return command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_outage_add(call->lab, &(struct outage_request){ product, from, to },
                          command_signature(call), &call->result, error);
}

static bool revoke_outage(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_outage_revoke(call->lab, call->args[0], command_signature(call), &call->result,
                             error);
}

static bool list(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_outages(call->lab, command_listing(call), NULL, error);
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "outage add", NULL, NULL, "Accepts an outage of one product.", .run = add,
          .decides = true },
        { "outage list", NULL, NULL, "Lists every outage, also those that were revoked.",
          .run = list, .formats = LISTING_FORMATS },
        { "outage revoke", "NUMBER", NULL, "Lets an outage's trials count again.",
          .run = revoke_outage, .decides = true },
        { 0 },
    };

    return command_run_action(call, actions, error);
}

const struct command cmd_outage = {
    .name = "outage",
    .operands = "add|list|revoke",
    .summary = "leave out a time in which one product was down",
    .description =
        "  spamlab outage add --product acme --from \"2026-02-10 08:00\" --to \"2026-02-10 11:30\" "
        "\\\n"
        "      --reason \"power cut in the lab's rack\"\n"
        "\n"
        "The mail that arrived during an accepted outage is left out of that product's score,\n"
        "whether the product got it right or wrong. Reports show the time and the reason.",
    .run = run,
};
