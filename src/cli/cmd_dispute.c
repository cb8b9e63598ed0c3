/* cmd_dispute.c - spamlab dispute: a vendor contests a result, and the lab decides. */
#include "cli/commands.h"
#include "lab/lab.h"
#include "lab/official/official.h"

#define ATTACH_OPTION(paths)                                                                       \
    {                                                                                              \
        "attach", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (paths),                                      \
            "Keep a copy of a log; may be repeated", "FILE"                                        \
    }

static bool open_dispute(struct invocation *call, GError **error)
{
    g_auto(GStrv) logs = NULL;
    g_autofree char *product = NULL, *run_name = NULL;
    gboolean late = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("product", &product, "Whose result is contested", "NAME"),
        TEXT_OPTION("run", &run_name, "The run (default: the official one)", "RUN"),
        FLAG_OPTION("late", &late, "Admit it after the time limit"),
        ATTACH_OPTION(&logs),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 1, 1, error))
        return false;
    if (!product)
        return fail_usage(error, "dispute open needs --product NAME");
    return command_open(call, LAB_WRITE, error) &&
           lab_dispute_open(call->lab,
                            &(struct complaint){ run_name, product, call->args[0], late, logs },
                            command_signature(call), &call->result, error);
}

static bool attach(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 2, ANY_NUMBER, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_dispute_attach(call->lab, call->args[0], call->args + 1, command_signature(call),
                              &call->result, error);
}

static bool decide(struct invocation *call, struct decision decision, GError **error)
{
    decision.number = call->args[0];
    return command_open(call, LAB_WRITE, error) &&
           lab_dispute_decide(call->lab, &decision, command_signature(call), &call->result, error);
}

static bool accept_dispute(struct invocation *call, GError **error)
{
    g_auto(GStrv) logs = NULL;
    g_autofree char *category = NULL, *verdict = NULL;
    gboolean exclude = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("category", &category, "Correct the mail's label, for all products",
                    "CAT[,CAT]"),
        FLAG_OPTION("exclude", &exclude, "Leave the mail out, for all products"),
        TEXT_OPTION("verdict", &verdict, "Correct this product's trial alone",
                    "passed|blocked|left-out"),
        ATTACH_OPTION(&logs),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 1, 1, error) &&
           decide(call, (struct decision){ NULL, true, category, exclude, verdict, logs }, error);
}

static bool reject_dispute(struct invocation *call, GError **error)
{
    g_auto(GStrv) logs = NULL;
    const GOptionEntry options[] = { ATTACH_OPTION(&logs), G_OPTION_ENTRY_NULL };

    return command_parse(call, options, 1, 1, error) &&
           decide(call, (struct decision){ .logs = logs }, error);
}

static bool show(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_dispute_show(call->lab, call->args[0], &call->result, error);
}

static bool list(struct invocation *call, GError **error)
{
    gboolean only_open = FALSE;
    const GOptionEntry options[] = {
        FLAG_OPTION("open", &only_open, "Only those not yet decided"),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_disputes(call->lab, only_open, command_listing(call), error);
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "dispute open", "ID", NULL, "Contests one product's result on the mail ID.",
          .run = open_dispute, .decides = true },
        { "dispute list", NULL, NULL, "Lists the disputes, one a line.", .run = list,
          .formats = LISTING_FORMATS },
        { "dispute show", "NUMBER", NULL, "Shows a dispute with its logs.", .run = show },
        { "dispute attach", "NUMBER FILE...", NULL, "Adds logs to a dispute.", .run = attach,
          .decides = true },
        { "dispute accept", "NUMBER", NULL, "Corrects the label, or the one trial.",
          .run = accept_dispute, .decides = true },
        { "dispute reject", "NUMBER", NULL, "Lets the result stand.", .run = reject_dispute,
          .decides = true },
        { 0 },
    };

    return command_run_action(call, actions, error);
}

const struct command cmd_dispute = {
    .name = "dispute",
    .operands = "open|list|show|attach|accept|reject",
    .summary = "record and decide a vendor's objection to a result",
    .description =
        "  spamlab dispute open 4711 --product acme --reason \"this is spam\" --attach acme.log\n"
        "  spamlab dispute accept 1 --category spam --reason \"the sender is forged\"\n"
        "\n"
        "A result of an official period can be contested for seven days after the period's end\n"
        "or the vendor's feedback on it, whichever is later. Each action has its own --help.",
    .run = run,
};
