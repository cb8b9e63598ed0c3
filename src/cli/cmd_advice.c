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
    struct tune_request request = { 0 };
    const struct own_option options[] = {
        { "max-fp", "PERCENT", "Choose only among thresholds with no more false positives",
          .number = &request.most_fp },
        { "threshold", "N", "Show what this threshold would do", .number = &request.threshold },
        { "without", "RULE", "Show what turning this rule off would do; may be repeated",
          .list = &request.without },
        { "score", "RULE=N", "Show what other points for a rule would do; may be repeated",
          .list = &request.scores },
        { "fit", NULL, "Find the few changes of points that help most", .flag = &request.fit },
        { "changes", "N", "How many rules --fit may change (default: 5)",
          .number = &request.changes },
        { "out", "FOLDER", "Write the settings into this new folder", .text = &request.out },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    request.options = command_report_options(call);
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
    struct combine_request request = { 0 };
    const struct own_option options[] = {
        { "threshold", "N", "The sum of weights that blocks a mail (default: 1, or as fitted)",
          .number = &request.threshold },
        { "fit", NULL, "Find the weights on earlier mail, and judge them on later mail",
          .flag = &request.fit },
        { 0 },
    };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;

    g_autofree char *vote = g_strjoinv(" ", call->args);

    request.options = command_report_options(call);
    request.vote = vote;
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
