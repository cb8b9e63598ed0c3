/* cmd_report.c - spamlab report. */
#include "cli/commands.h"

#include "base/text.h"
#include "cli/reporting.h"
#include "lab/reading/report.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(reporting_t) reporting = { 0 };
    g_auto(document_t) document = { 0 };
    g_autofree char *product = NULL, *fail_under = NULL;
    double least = 0;
    gboolean public_only = FALSE, summary = FALSE, no_items = FALSE;
    const GOptionEntry options[] = {
        { "public", 0, 0, G_OPTION_ARG_NONE, &public_only,
          "Leave out private products, and all text from mail", NULL },
        { "summary", 0, 0, G_OPTION_ARG_NONE, &summary,
          "The short public summary: ranking, warnings and rules", NULL },
        { "product", 0, 0, G_OPTION_ARG_FILENAME, &product,
          "A vendor's own report, which names no other product", "NAME" },
        { "no-items", 0, 0, G_OPTION_ARG_NONE, &no_items,
          "Do not count distinct items: far faster on a large partial run", NULL },
        { "fail-under", 0, 0, G_OPTION_ARG_FILENAME, &fail_under,
          "Exit 1 unless every product reaches this final score", "SCORE" },
        { 0 },
    };

    if (!reporting_parse(&reporting, call, options, 1, 1, error) ||
        (fail_under && !option_number("fail-under", fail_under, &least, error)))
        return false;

    int track = words_choose(track_words, call->args[0], "track", error);
    g_autoptr(lab_t) lab = track < 0 ? NULL : lab_open(call->lab, STORE_READ, error);
    struct report_request request = { reporting.scoring, track,
                                      public_only,       product,
                                      reporting.options, fail_under ? &least : NULL };

    request.options.summary = summary;
    request.options.no_items = no_items;
    return lab && lab_report(lab, &request, &document, error) && document_print(&document);
}

const struct command cmd_report = {
    .name = "report",
    .operands = "full|partial",
    .summary = "score one track's products",
    .description =
        "  spamlab report full\n"
        "  spamlab report partial --period 2026-Q1 --public --format html > lists.html\n"
        "\n"
        "Scores the full solutions (mail filters) or the partial ones (lists and APIs) of a run,\n"
        "by today's labels. The two tracks never share a report.",
    .run = run,
};
