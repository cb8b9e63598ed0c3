/* cmd_labels.c - spamlab label and exclude. */
#include "base/category.h"
#include "cli/commands.h"
#include "lab/labels/labels.h"

/* Takes the categories off the end of the operands, unless those are "-" alone. */
static bool take_categories(struct invocation *call, bool by_campaign, unsigned *named,
                            GError **error)
{
    const char *last = call->count > 0 ? call->args[call->count - 1] : "";

    if (call->count == 1 && g_str_equal(last, "-") && !by_campaign)
        return true;
    if (by_campaign ? call->count != 1 : call->count < 2)
        return fail_usage(
            error, "label needs an id or --campaign, and a category; see spamlab label --help");
    call->args[--call->count] = NULL;
    return categories_parse_named(last, named, error);
}

static bool run_label(struct invocation *call, GError **error)
{
    const struct query *query = &call->query;
    struct relabel_request request = { RELABEL_SET, .ids = call->args };
    bool by_vote = false, undo = false;
    const struct own_option options[] = {
        { "undo", NULL, "Take back your latest label or exclusion", .flag = &undo },
        { "overrule", NULL, "With --campaign: also what a person decided, and both ham and spam",
          .flag = &request.overrules },
        { "dry-run", NULL, "Only say what would change", .flag = &request.dry_run },
        { "vote", NULL, "Record each verdict that all full solutions share", .flag = &by_vote },
        { 0 },
    };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if ((by_vote || undo) && (call->count > 0 || query->campaign || request.dry_run))
        return fail_usage(error, "--%s takes no id, no category and no --dry-run",
                          undo ? "undo" : "vote");
    if (request.overrules && !query->campaign)
        return fail_usage(error, "--overrule belongs to --campaign");
    if (!by_vote && (query->run || query->period))
        return fail_usage(error, "--run and --period belong to --vote; a label holds in every run");
    if ((!by_vote && !undo &&
         !take_categories(call, query->campaign != NULL, &request.named, error)) ||
        !command_open(call, LAB_WRITE, error))
        return false;

    struct signature who = command_signature(call);

    request.query = query->campaign ? query : NULL;
    return (undo      ? lab_relabel_undo(call->lab, 0, who, &call->result, error)
            : by_vote ? lab_label_by_vote(call->lab, query, who, &call->result, error)
                      : lab_relabel(call->lab, &request, who, &call->result, error));
}

const struct command cmd_label = {
    .name = "label",
    .operands = "ID... CAT[,CAT]",
    .summary = "set the label of one mail, or of many",
    .description =
        "  spamlab label 4711 phishing --reason \"asks for a password\"\n"
        "  spamlab label --campaign 4711 spam\n"
        "  spamlab label - < corrections.csv\n"
        "\n"
        "Ham, newsletter and spam replace the label; unwanted, phishing and malware are added to\n"
        "it. An excluded mail then counts again. \"- CAT\" reads ids from standard input. \"-\"\n"
        "alone reads lines of ID CAT [REASON], or CSV with the columns id, category and reason.\n"
        "If any line is wrong, nothing changes. \"explain\" shows who changed what, when and\n"
        "why.",
    .run = run_label,
    .fields = QUERY_RUN | QUERY_PERIOD | QUERY_CAMPAIGN,
    .decides = true,
};

static bool run_exclude(struct invocation *call, GError **error)
{
    bool undo = false;
    const struct own_option options[] = {
        { "undo", NULL, "Let the mail count again", .flag = &undo },
        { 0 },
    };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if ((call->count > 0) == (call->query.feed || call->query.campaign))
        return fail_usage(
            error,
            "exclude needs either ID..., or --feed or --campaign; see spamlab exclude --help");

    struct relabel_request request = { undo ? RELABEL_INCLUDE : RELABEL_EXCLUDE, 0, call->args,
                                       .query = call->count > 0 ? NULL : &call->query };

    return command_open(call, LAB_WRITE, error) &&
           lab_relabel(call->lab, &request, command_signature(call), &call->result, error);
}

const struct command cmd_exclude = {
    .name = "exclude",
    .operands = "ID...",
    .summary = "leave doubtful mail out of the scores",
    .description =
        "  spamlab exclude 4711 --reason \"could be a real order\"\n"
        "  spamlab exclude --feed broken --reason \"its labels are wrong\"\n"
        "\n"
        "Leaves mail out of every product's score, and keeps who decided that, when and why.\n"
        "\"-\" reads ids from standard input, one at the start of each line. If any id is wrong,\n"
        "nothing changes.",
    .run = run_exclude,
    .fields = QUERY_FEED | QUERY_CAMPAIGN,
    .decides = true,
};
