/* cmd_withdraw.c - spamlab withdraw: take a product out of the public results. */
#include "cli/commands.h"
#include "lab/official/withdrawal.h"

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *method = NULL, *from = NULL;
    gboolean technical = FALSE, undo = FALSE, listing = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("from", &from, "When it leaves (default: now)", "DATE"),
        TEXT_OPTION("rules", &method, "2010 needs 21 days' notice", "2.0|2010"),
        FLAG_OPTION("technical", &technical, "Trouble has stopped its test"),
        FLAG_OPTION("undo", &undo, "Take the withdrawal back"),
        FLAG_OPTION("list", &listing, "Show all withdrawals"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 0, 1, error) ||
        !command_open(call, (listing ? LAB_READ : LAB_WRITE) | LAB_AS_IS, error))
        return false;
    if (listing)
        return lab_withdrawals(call->lab, command_listing(call), error);
    if (call->count == 0)
        return fail_usage(error, "withdraw needs PRODUCT; see spamlab withdraw --help");
    return lab_withdraw(
        call->lab, &(struct withdrawal_request){ call->args[0], from, method, technical, undo },
        command_signature(call), &call->result, error);
}

const struct command cmd_withdraw = {
    .name = "withdraw",
    .operands = "PRODUCT",
    .summary = "take a product out of the public results",
    .description =
        "  spamlab withdraw acme --reason \"the vendor's letter of 2 March\"\n"
        "\n"
        "Takes a public product out of every public report that ends after the withdrawal. It is\n"
        "still tested, privately, until you remove it from the settings. Once an official period\n"
        "has begun the product stays in, unless technical trouble stops its test.",
    .run = run,
    .decides = true,
};
