/* cmd_tune.c - spamlab tune. */
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/advice/advice.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(reporting_t) reporting = { 0 };
    g_auto(document_t) document = { 0 };
    g_autofree char *product = NULL, *typed_fp = NULL, *typed_threshold = NULL;
    g_auto(GStrv) without = NULL, scores = NULL;
    double most_fp, threshold;
    const GOptionEntry options[] = {
        { "product", 0, 0, G_OPTION_ARG_FILENAME, &product,
          "The product, unless the run has one filter", "NAME" },
        { "max-fp", 0, 0, G_OPTION_ARG_FILENAME, &typed_fp,
          "Choose only among thresholds with no more false positives", "PERCENT" },
        { "threshold", 0, 0, G_OPTION_ARG_FILENAME, &typed_threshold,
          "Show what this threshold would do", "N" },
        { "without", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &without,
          "Show what turning this rule off would do; may be repeated", "RULE" },
        { "score", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scores,
          "Show what other points for a rule would do; may be repeated", "RULE=N" },
        { 0 },
    };

    if (!reporting_parse(&reporting, call, options, 0, 0, error) ||
        (typed_fp && !option_number("max-fp", typed_fp, &most_fp, error)) ||
        (typed_threshold && !option_number("threshold", typed_threshold, &threshold, error)))
        return false;

    g_autoptr(lab_t) lab = lab_open(call->lab, STORE_READ, error);
    const struct tune_request request = {
        .scoring = reporting.scoring,
        .options = reporting.options,
        .product = product,
        .most_fp = typed_fp ? &most_fp : NULL,
        .threshold = typed_threshold ? &threshold : NULL,
        .without = without,
        .scores = scores,
    };
    return lab && lab_tune(lab, &request, &document, error) && document_print(&document);
}

const struct command cmd_tune = {
    .name = "tune",
    .summary = "choose a filter's threshold, or try other points for its rules",
    .description =
        "  spamlab tune --product spamassassin --max-fp 0.1%\n"
        "  spamlab tune --product rspamd --without MISSING_MID --score R_SUSPICIOUS_URL=2\n"
        "\n"
        "Shows what other thresholds would have done with the scores that a product gave. It\n"
        "chooses one on the earlier half of the mail, and judges it on the later half. The\n"
        "output ends with the lines for the filter's own settings. Nothing is sent.",
    .run = run,
};
