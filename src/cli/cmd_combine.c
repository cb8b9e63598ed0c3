/* cmd_combine.c - spamlab combine. */
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/advice/combine.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(reporting_t) reporting = { 0 };
    g_auto(document_t) document = { 0 };
    g_autofree char *typed = NULL, *track = NULL;
    gboolean fit = FALSE;
    double threshold;
    const GOptionEntry options[] = {
        { "threshold", 0, 0, G_OPTION_ARG_FILENAME, &typed,
          "The sum of weights that blocks a mail (default: 1, or as fitted)", "N" },
        { "fit", 0, 0, G_OPTION_ARG_NONE, &fit,
          "Find the weights on earlier mail, and judge them on later mail", NULL },
        { "track", 0, 0, G_OPTION_ARG_FILENAME, &track,
          "For --fit without names: all products of this track (default: partial)",
          "full|partial" },
        { 0 },
    };

    if (!reporting_parse(&reporting, call, options, 0, ANY_NUMBER, error) ||
        (typed && !option_number("threshold", typed, &threshold, error)))
        return false;

    g_autofree char *vote = g_strjoinv(" ", call->args);
    g_autoptr(lab_t) lab = lab_open(call->lab, STORE_READ, error);
    const struct combine_request request = {
        .scoring = reporting.scoring,
        .options = reporting.options,
        .vote = vote,
        .track = track,
        .threshold = typed ? &threshold : NULL,
        .fit = fit,
    };
    return lab && lab_combine(lab, &request, &document, error) && document_print(&document);
}

const struct command cmd_combine = {
    .name = "combine",
    .operands = "[VOTE]",
    .summary = "score a weighted vote of lists or filters, or find its weights",
    .description =
        "  spamlab combine \"zen*2 spamcop psbl dnswl*-1\" --threshold 2\n"
        "  spamlab combine --fit zen:xbl zen:pbl spamcop dnswl\n"
        "\n"
        "Shows what several products would do together. Each product that blocks a mail adds\n"
        "its weight, a whole number, and the mail is blocked if the sum reaches the threshold.\n"
        "Name products of one track, or a sub-list as LIST:NAME. For DNS lists of addresses,\n"
        "the output ends with the settings for Postfix's postscreen.",
    .run = run,
};
