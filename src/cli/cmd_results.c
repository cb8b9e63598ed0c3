/* cmd_results.c - spamlab report and diff. */
#include "base/text.h"
#include "cli/commands.h"
#include "lab/reading/results.h"

/* Below 1, a bare number could be a fraction as well as a percentage. */
static bool read_share(const char *typed, double *share, GError **error)
{
    return (number_parse(typed, share) && *share > 0 && *share < 100 &&
            (*share >= 1 || strchr(typed, '%'))) ||
           fail_usage(error, "--spam-share takes a percentage below 100, such as 10%% or 0.5%%");
}

static bool run_report(struct invocation *call, GError **error)
{
    const char *spam_share = NULL;
    const double *least = NULL;
    bool all = false;
    struct report_options wanted = { 0 };
    const struct own_option options[] = {
        { "all", NULL, "Give every section, where text is otherwise one screen", .flag = &all },
        { "public", NULL, "Leave out private products, and all text from mail",
          .flag = &call->query.public_only },
        { "summary", NULL, "The short public summary: ranking, warnings and rules",
          .flag = &wanted.summary },
        { "no-items", NULL, "Do not count distinct items: far faster on a large partial run",
          .flag = &wanted.no_items },
        { "fail-under", "SCORE", "Exit 1 unless every product reaches this final score",
          .number = &least },
        { "spam-share", "PERCENT", "Give precision and F1 at this share of spam",
          .text = &spam_share },
        { 0 },
    };

    if (!command_parse(call, options, 1, 1, error) ||
        (spam_share && !read_share(spam_share, &wanted.spam_share, error)))
        return false;
    wanted.format = call->format;
    wanted.colour = terminal_format() == PAGE_COLOUR;
    wanted.one_screen = wanted.format == REPORT_TEXT && !all && !wanted.summary && !spam_share;
    call->query.track = g_strdup(call->args[0]);
    return command_open(call, LAB_READ, error) &&
           lab_report(call->lab, &call->query, wanted, least, &call->result, error);
}

const struct command cmd_report = {
    .name = "report",
    .operands = "full|partial",
    .summary = "score one track's products",
    .description =
        "  spamlab report full\n"
        "  spamlab report full --all\n"
        "  spamlab report partial --period 2026-Q1 --public --format html > lists.html\n"
        "\n"
        "Scores the full solutions (mail filters) or the partial ones (lists and APIs) of a run,\n"
        "by today's labels. The two tracks never share a report. As text it is one screen: the\n"
        "finding, the ranking, what limits it, and the next step. With --product it is a vendor's\n"
        "own report, which names no other product.",
    .run = run_report,
    .fields = QUERY_SCOPE | QUERY_PRODUCT,
    .formats = REPORT_FORMATS "|markdown",
};

static bool run_diff(struct invocation *call, GError **error)
{
    struct diff_request request = { .most_new = { G_MININT64, G_MININT64 } };
    int64_t *new_fp = &request.most_new[SIDE_LEGITIMATE],
            *new_misses = &request.most_new[SIDE_SPAM];
    const struct own_option options[] = {
        { "all", NULL, "List every mail that changed", .flag = &request.all },
        { "fail-if-worse", NULL, "Exit 1 if B is worse, unfinished or unreliable",
          .flag = &request.fail_if_worse },
        { "allow-drop", "POINTS", "Let a final score fall so far between two runs (1)",
          .number = &request.most_drop },
        { "max-new-fp", "N", "Exit 1 if B blocks more than N legitimate mails that A passed",
          .count = new_fp },
        { "max-new-misses", "N", "Exit 1 if B misses more than N spams that A caught",
          .count = new_misses },
        { 0 },
    };

    if (!command_parse(call, options, 0, 2, error))
        return false;
    if (request.most_drop && (*request.most_drop < 0 || !request.fail_if_worse))
        return fail_usage(error,
                          "--allow-drop takes points, from 0, and goes with --fail-if-worse");
    if ((*new_fp < 0 && *new_fp != G_MININT64) || (*new_misses < 0 && *new_misses != G_MININT64))
        return fail_usage(error,
                          "--max-new-fp and --max-new-misses take a number of mails, from 0");
    for (int i = 0; i < call->count; i++)
        request.names[i] = call->args[i];
    request.options = command_report_options(call);
    return command_open(call, LAB_READ, error) &&
           lab_diff(call->lab, &call->query, &request, &call->result, error);
}

const struct command cmd_diff = {
    .name = "diff",
    .operands = "A B",
    .summary = "compare two runs, two periods, or two products of one track",
    .description =
        "  spamlab diff before after --track full --fail-if-worse\n"
        "  spamlab diff rspamd spamassassin\n"
        "  spamlab diff 2026-Q1 2026-Q2\n"
        "\n"
        "Shows which mails changed verdict from A to B, and whether the change is significant.\n"
        "A and B are two runs, in which each product is compared with itself, or two products.\n"
        "Given twice, --product names that of A and that of B. A gate judges each run by the\n"
        "settings that it was made with. Two periods have different mail, so only their scores\n"
        "are set side by side.",
    .run = run_diff,
    .fields = QUERY_SCOPE | QUERY_TRACK | QUERY_PRODUCT,
    .formats = REPORT_FORMATS "|markdown",
};
