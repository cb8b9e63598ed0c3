/* cmd_hits.c - spamlab hits. */
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/advice/advice.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(reporting_t) reporting = { 0 };
    g_auto(document_t) document = { 0 };
    g_autofree char *product = NULL;
    const GOptionEntry options[] = {
        { "product", 0, 0, G_OPTION_ARG_FILENAME, &product, "The filter, if the run has several",
          "NAME" },
        { 0 },
    };

    if (!reporting_parse(&reporting, call, options, 0, 0, error))
        return false;

    g_autoptr(lab_t) lab = lab_open(call->lab, STORE_READ, error);
    const struct hits_request request = { reporting.scoring, reporting.options, product };
    return lab && lab_hits(lab, &request, &document, error) && document_print(&document);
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
    .run = run,
};
