/* cmd_results.c - spamlab report and diff. */
#include "cli/commands.h"
#include "lab/reading/results.h"

/* Below 1, a bare number could be a fraction as well as a percentage. */
static bool read_share(const char *typed, double *share, GError **error)
{
    return option_number("spam-share", typed, share, error) &&
           ((*share > 0 && *share < 100 && (*share >= 1 || strchr(typed, '%'))) ||
            fail_usage(error, "--spam-share takes a percentage below 100, such as 10%% or 0.5%%"));
}

static bool run_report(struct invocation *call, GError **error)
{
    g_autofree char *fail_under = NULL, *spam_share = NULL;
    double least = 0, share = 0;
    gboolean all = FALSE, public_only = FALSE, summary = FALSE, no_items = FALSE;
    const GOptionEntry options[] = {
        FLAG_OPTION("all", &all, "Give every section, where text is otherwise one screen"),
        FLAG_OPTION("public", &public_only, "Leave out private products, and all text from mail"),
        FLAG_OPTION("summary", &summary, "The short public summary: ranking, warnings and rules"),
        FLAG_OPTION("no-items", &no_items,
                    "Do not count distinct items: far faster on a large partial run"),
        TEXT_OPTION("fail-under", &fail_under,
                    "Exit 1 unless every product reaches this final score", "SCORE"),
        TEXT_OPTION("spam-share", &spam_share, "Give precision and F1 at this share of spam",
                    "PERCENT"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 1, 1, error) ||
        (fail_under && !option_number("fail-under", fail_under, &least, error)) ||
        (spam_share && !read_share(spam_share, &share, error)))
        return false;

    struct report_options wanted = command_report_options(call);

    wanted.summary = summary;
    wanted.one_screen = wanted.format == REPORT_TEXT && !all && !summary && !spam_share;
    wanted.no_items = no_items;
    wanted.spam_share = share;
    call->query.track = g_strdup(call->args[0]);
    call->query.public_only = public_only;
    return command_open(call, LAB_READ, error) &&
           lab_report(call->lab, &call->query, wanted, fail_under ? &least : NULL, &call->result,
                      error);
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
    gboolean fail_if_worse = FALSE, all = FALSE;
    g_autofree char *allow_drop = NULL;
    double drop = 0;
    gint64 new_fp = G_MININT64, new_misses = G_MININT64;
    const GOptionEntry options[] = {
        FLAG_OPTION("all", &all, "List every mail that changed"),
        FLAG_OPTION("fail-if-worse", &fail_if_worse,
                    "Exit 1 if B is worse, unfinished or unreliable"),
        TEXT_OPTION("allow-drop", &allow_drop, "Let a final score fall so far between two runs (1)",
                    "POINTS"),
        { "max-new-fp", 0, 0, G_OPTION_ARG_INT64, &new_fp,
          "Exit 1 if B blocks more than N legitimate mails that A passed", "N" },
        { "max-new-misses", 0, 0, G_OPTION_ARG_INT64, &new_misses,
          "Exit 1 if B misses more than N spams that A caught", "N" },
        { 0 },
    };

    if (!command_parse(call, options, 0, 2, error) ||
        (allow_drop && !option_number("allow-drop", allow_drop, &drop, error)))
        return false;
    if (allow_drop && (drop < 0 || !fail_if_worse))
        return fail_usage(error,
                          "--allow-drop takes points, from 0, and goes with --fail-if-worse");
    if ((new_fp < 0 && new_fp != G_MININT64) || (new_misses < 0 && new_misses != G_MININT64))
        return fail_usage(error,
                          "--max-new-fp and --max-new-misses take a number of mails, from 0");

    const struct diff_request request = {
        .names = { call->count > 0 ? call->args[0] : NULL, call->count > 1 ? call->args[1] : NULL },
        .options = command_report_options(call),
        .all = all,
        .fail_if_worse = fail_if_worse,
        .most_drop = allow_drop ? &drop : NULL,
        .most_new = { [SIDE_SPAM] = new_misses, [SIDE_LEGITIMATE] = new_fp },
    };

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
