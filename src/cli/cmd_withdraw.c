/* cmd_withdraw.c - spamlab withdraw: take a product out of the public results. */
#include "base/log.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/commands.h"
#include "cli/reporting.h"
#include "conf/calendar.h"
#include "lab/lab.h"
#include "lab/official/withdrawal.h"
#include "store/official/ruling.h"

#include <stdio.h>

static bool run(struct invocation *call, GError **error)
{
    g_auto(signer_t) signer = { 0 };
    g_autofree char *method = NULL, *from = NULL;
    gboolean technical = FALSE, undo = FALSE, listing = FALSE;
    const GOptionEntry options[] = {
        SIGNER_OPTIONS(&signer),
        { "from", 0, 0, G_OPTION_ARG_FILENAME, &from, "When it leaves (default: now)", "DATE" },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &method, "2010 needs 21 days' notice", "2.0|2010" },
        { "technical", 0, 0, G_OPTION_ARG_NONE, &technical, "Trouble has stopped its test", NULL },
        { "undo", 0, 0, G_OPTION_ARG_NONE, &undo, "Take the withdrawal back", NULL },
        { "list", 0, 0, G_OPTION_ARG_NONE, &listing, "Show all withdrawals", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };

    if (!command_parse(call, options, 0, 1, error) ||
        !(lab = lab_open_as_is(call->lab, listing ? STORE_READ : STORE_WRITE, error)))
        return false;
    if (listing)
        return lab_withdrawals(lab, &result, error) && document_print(&result);
    if (call->count == 0)
        return fail_usage(error, "withdraw needs PRODUCT; see spamlab withdraw --help");
    return lab_withdraw(
               lab, &(struct withdrawal_request){ call->args[0], from, method, technical, undo },
               signer_sign(&signer), &result, error) &&
           document_print(&result);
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
};
