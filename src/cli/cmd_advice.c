/* cmd_advice.c - spamlab hits, tune and combine. */
#include "cli/commands.h"
#include "lab/advice/advice.h"

static bool run_hits(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 0, error) || !command_open(call, LAB_READ, error))
        return false;

    struct report_options options = command_report_options(call);

    return lab_hits(call->lab, &call->query, &options, &call->result, error);
}

const struct command cmd_hits = {
    .name = "hits",
    .summary = "show what each of a filter's rules hit and decided",
    .description =
        "  spamlab hits --product spamassassin\n"
        "  spamlab list --rule RDNS_NONE --misjudged\n"
        "\n"
        "Shows for each of a filter's rules how much spam and ham it hit, which false positives\n"
        "and catches it decided, and which other rule it overlaps most. The rules behind false\n"
        "positives come first. JSON is one line for each rule.",
    .run = run_hits,
    .fields = QUERY_SCOPE | QUERY_PRODUCT,
    .formats = REPORT_FORMATS,
};

static bool run_tune(struct invocation *call, GError **error)
{
    g_autofree char *typed_fp = NULL, *typed_threshold = NULL, *typed_changes = NULL, *out = NULL;
    g_auto(GStrv) without = NULL, scores = NULL;
    gboolean fit = FALSE;
    double most_fp, threshold, changes;
    const GOptionEntry options[] = {
        TEXT_OPTION("max-fp", &typed_fp,
                    "Choose only among thresholds with no more false positives", "PERCENT"),
        TEXT_OPTION("threshold", &typed_threshold, "Show what this threshold would do", "N"),
        LIST_OPTION("without", &without,
                    "Show what turning this rule off would do; may be repeated", "RULE"),
        LIST_OPTION("score", &scores, "Show what other points for a rule would do; may be repeated",
                    "RULE=N"),
        FLAG_OPTION("fit", &fit, "Find the few changes of points that help most"),
        TEXT_OPTION("changes", &typed_changes, "How many rules --fit may change (default: 5)", "N"),
        TEXT_OPTION("out", &out, "Write the settings into this new folder", "FOLDER"),
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error) ||
        (typed_fp && !option_number("max-fp", typed_fp, &most_fp, error)) ||
        (typed_changes && !option_number("changes", typed_changes, &changes, error)) ||
        (typed_threshold && !option_number("threshold", typed_threshold, &threshold, error)))
        return false;

    const struct tune_request request = {
        .options = command_report_options(call),
        .most_fp = typed_fp ? &most_fp : NULL,
        .threshold = typed_threshold ? &threshold : NULL,
        .without = without,
        .scores = scores,
        .fit = fit,
        .changes = typed_changes ? &changes : NULL,
        .out = out,
    };
    return command_open(call, LAB_READ, error) &&
           lab_tune(call->lab, &call->query, &request, &call->result, error);
}

const struct command cmd_tune = {
    .name = "tune",
    .summary = "choose a filter's threshold, and the points of its rules",
    .description =
        "  spamlab tune --product spamassassin --max-fp 0.1%\n"
        "  spamlab tune --product spamassassin --fit --out tuned\n"
        "  spamlab tune --product rspamd --without MISSING_MID --score R_SUSPICIOUS_URL=2\n"
        "\n"
        "Shows what other thresholds would have done with the scores that a product gave. It\n"
        "chooses one on the earlier half of the mail, and judges it on the later half. --fit\n"
        "does the same for the points of a few rules. The output ends with the lines for the\n"
        "filter's own settings, if any are a gain. Nothing is sent.",
    .run = run_tune,
    .fields = QUERY_SCOPE | QUERY_PRODUCT,
    .formats = REPORT_FORMATS,
};

static bool run_combine(struct invocation *call, GError **error)
{
    g_autofree char *typed = NULL;
    gboolean fit = FALSE;
    double threshold;
    const GOptionEntry options[] = {
        TEXT_OPTION("threshold", &typed,
                    "The sum of weights that blocks a mail (default: 1, or as fitted)", "N"),
        FLAG_OPTION("fit", &fit, "Find the weights on earlier mail, and judge them on later mail"),
        { 0 },
    };

    if (!command_parse(call, options, 0, ANY_NUMBER, error) ||
        (typed && !option_number("threshold", typed, &threshold, error)))
        return false;

    g_autofree char *vote = g_strjoinv(" ", call->args);
    const struct combine_request request = {
        .options = command_report_options(call),
        .vote = vote,
        .threshold = typed ? &threshold : NULL,
        .fit = fit,
    };
    return command_open(call, LAB_READ, error) &&
           lab_combine(call->lab, &call->query, &request, &call->result, error);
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
        "the output ends with the settings for Postfix's postscreen. Without names, --fit takes\n"
        "all the products of --track, which is partial by default.",
    .run = run_combine,
    .fields = QUERY_SCOPE | QUERY_TRACK,
    .formats = REPORT_FORMATS,
};
