/* cmd_label.c - spamlab label: say what a mail really is. */
#include "cli/action.h"
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/lab.h"
#include "lab/labels/relabel.h"
#include "lab/labels/vote.h"

#include <stdio.h>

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

static bool run(struct invocation *call, GError **error)
{
    g_auto(signer_t) signer = { 0 };
    g_autofree char *run_name = NULL, *period = NULL, *campaign = NULL;
    gboolean by_vote = FALSE, undo = FALSE;
    const GOptionEntry options[] = {
        SIGNER_OPTIONS(&signer),
        { "campaign", 0, 0, G_OPTION_ARG_FILENAME, &campaign, "Label all the mail of this campaign",
          "ID" },
        { "undo", 0, 0, G_OPTION_ARG_NONE, &undo, "Take back your latest label or exclusion",
          NULL },
        { "vote", 0, 0, G_OPTION_ARG_NONE, &by_vote,
          "Record each verdict that all full solutions share", NULL },
        { "run", 0, 0, G_OPTION_ARG_FILENAME, &run_name, "The run that votes", "RUN" },
        { "period", 0, 0, G_OPTION_ARG_FILENAME, &period, "The period that is voted on", "NAME" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };
    unsigned named = 0;

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if ((by_vote || undo) && (call->count > 0 || campaign))
        return fail_usage(error, "--%s takes no id and no category", undo ? "undo" : "vote");
    if (!by_vote && (run_name || period))
        return fail_usage(error, "--run and --period belong to --vote; a label holds in every run");
    if ((!by_vote && !undo && !take_categories(call, campaign != NULL, &named, error)) ||
        !(lab = lab_open(call->lab, STORE_WRITE, error)))
        return false;

    struct relabel_request request = { RELABEL_SET, named, call->args,
                                       .search = campaign ? &(struct search){ .campaign = campaign }
                                                          : NULL };
    struct signature who = signer_sign(&signer);

    return (undo      ? lab_relabel_undo(lab, 0, who, &result, error)
            : by_vote ? lab_label_by_vote(lab, run_name, period, who, &result, error)
                      : lab_relabel(lab, &request, who, &result, error)) &&
           document_print(&result);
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
        "it. An excluded mail then counts again. \"- CAT\" reads ids from standard input. \"-\" "
        "alone\n"
        "reads lines of ID CAT [REASON], or CSV with the columns id, category and reason. If any\n"
        "line is wrong, nothing changes. \"explain\" shows who changed what, when and why.",
    .run = run,
};
