/* cmd_dispute.c - spamlab dispute: a vendor contests a result, and the lab decides. */
#include "cli/commands.h"
#include "lab/official/official.h"

static struct own_option attach_option(char *const **logs)
{
    return (struct own_option){ "attach", "FILE", "Keep a copy of a log; may be repeated",
                                .list = logs };
}

static bool open_dispute(struct invocation *call, GError **error)
{
    struct complaint complaint = { 0 };
    const struct own_option options[] = {
        { "product", "NAME", "Whose result is contested", .text = &complaint.product },
        { "run", "RUN", "The run (default: the official one)", .text = &complaint.run },
        { "late", NULL, "Admit it after the time limit", .flag = &complaint.admit_late },
        attach_option(&complaint.logs),
        { 0 },
    };

    if (!command_parse(call, options, 1, 1, error))
        return false;
    if (!complaint.product)
        return fail_usage(error, "dispute open needs --product NAME");
    complaint.mail = call->args[0];
    return command_open(call, LAB_WRITE, error) &&
           lab_dispute_open(call->lab, &complaint, command_signature(call), &call->result, error);
}

static bool attach(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 2, ANY_NUMBER, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_dispute_attach(call->lab, call->args[0], call->args + 1, command_signature(call),
                              &call->result, error);
}

static bool decide(struct invocation *call, const struct own_option *options,
                   struct decision *decision, GError **error)
{
    if (!command_parse(call, options, 1, 1, error))
        return false;
    decision->number = call->args[0];
    return command_open(call, LAB_WRITE, error) &&
           lab_dispute_decide(call->lab, decision, command_signature(call), &call->result, error);
}

static bool accept_dispute(struct invocation *call, GError **error)
{
    struct decision decision = { .accepts = true };
    const struct own_option options[] = {
        { "category", "CAT[,CAT]", "Correct the mail's label, for all products",
          .text = &decision.categories },
        { "exclude", NULL, "Leave the mail out, for all products", .flag = &decision.exclude },
        { "verdict", "passed|blocked|left-out", "Correct this product's trial alone",
          .text = &decision.verdict },
        attach_option(&decision.logs),
        { 0 },
    };

    return decide(call, options, &decision, error);
}

static bool reject_dispute(struct invocation *call, GError **error)
{
    struct decision decision = { 0 };
    const struct own_option options[] = { attach_option(&decision.logs), { 0 } };

    return decide(call, options, &decision, error);
}

static bool show(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_dispute_show(call->lab, call->args[0], &call->result, error);
}

static bool list(struct invocation *call, GError **error)
{
    bool only_open = false;
    const struct own_option options[] = {
        { "open", NULL, "Only those not yet decided", .flag = &only_open },
        { 0 },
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
