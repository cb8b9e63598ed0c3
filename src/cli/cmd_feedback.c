/* cmd_feedback.c - spamlab feedback: vendors' private bundles. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/official/feedback.h"

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *product = NULL, *out = NULL, *run_name = NULL, *method = NULL;
    g_autofree char *period = NULL, *from = NULL, *to = NULL;
    gboolean all = FALSE, with_ham = FALSE;
    const GOptionEntry options[] = {
        { "product", 0, 0, G_OPTION_ARG_FILENAME, &product, "The vendor's product", "NAME" },
        { "all", 0, 0, G_OPTION_ARG_NONE, &all,
          "Every product, each on the mail since its last bundle", NULL },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "A new or empty folder", "DIR" },
        { "period", 0, 0, G_OPTION_ARG_FILENAME, &period, "On an official period", "NAME" },
        { "from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Since (default: a week before the end)",
          "DATE" },
        { "to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Up to (default: now)", "DATE" },
        { "run", 0, 0, G_OPTION_ARG_FILENAME, &run_name,
          "The run (default: the live one, else the latest)", "RUN" },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &method, "The rules (default: 2.0)",
          "2.0|2010|FILE" },
        { "with-ham", 0, 0, G_OPTION_ARG_NONE, &with_ham,
          "Give a list or an API whole legitimate mails too", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!product == !all || !out)
        return fail_usage(error, "feedback needs --product NAME or --all, and --out DIR");

    struct feedback_request request = {
        { run_name, method, period, from, .to = to }, product, out, with_ham
    };

    return (lab = lab_open(call->lab, STORE_WRITE, error)) &&
           lab_feedback(lab, &request, &result, error) && document_print(&result);
}

const struct command cmd_feedback = {
    .name = "feedback",
    .summary = "write vendors' private bundles of misjudged mail",
    .description =
        "  spamlab feedback --all --out week-12\n"
        "  spamlab feedback --product acme --period 2026-Q1 --out acme-q1\n"
        "\n"
        "A bundle holds a product's results and the mail that it misjudged, with the evidence,\n"
        "up to 400 mails of each category. It names no other product and no trap. No feedback is\n"
        "given during an official period, a holiday or maintenance.",
    .run = run,
};
