/* cmd_feedback.c - spamlab feedback: vendors' private bundles. */
#include "base/error.h"
#include "cli/commands.h"
#include "lab/official/feedback.h"

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *out = NULL;
    gboolean all = FALSE, with_ham = FALSE;
    const GOptionEntry options[] = {
        FLAG_OPTION("all", &all, "Every product, each on the mail since its last bundle"),
        TEXT_OPTION("out", &out, "A new or empty folder", "DIR"),
        FLAG_OPTION("with-ham", &with_ham, "Give a list or an API whole legitimate mails too"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!call->query.products == !all || !out)
        return fail_usage(error, "feedback needs --product NAME or --all, and --out DIR");
    return command_open(call, LAB_WRITE, error) &&
           lab_feedback(call->lab, &call->query, &(struct feedback_request){ out, with_ham },
                        &call->result, error);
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
        "given during an official period, a holiday or maintenance. It is on the live run if "
        "there\n"
        "is one, and without dates on its last week.",
    .run = run,
    .fields = QUERY_RUN | QUERY_PERIOD | QUERY_DATES | QUERY_METHOD | QUERY_PRODUCT,
};
