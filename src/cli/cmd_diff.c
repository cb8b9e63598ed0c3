/* cmd_diff.c - spamlab diff. */
#include "cli/commands.h"

#include "cli/reporting.h"
#include "lab/reading/diff.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(reporting_t) reporting = { 0 };
    g_auto(document_t) document = { 0 };
    g_autofree char *track = NULL;
    g_auto(GStrv) products = NULL;
    gboolean fail_if_worse = FALSE, all = FALSE;
    gint64 new_fp = G_MININT64, new_misses = G_MININT64;
    const GOptionEntry options[] = {
        { "track", 0, 0, G_OPTION_ARG_FILENAME, &track, "The track, if the runs have both",
          "full|partial" },
        { "product", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &products,
          "Only this product; given twice, that of A and that of B", "NAME" },
        { "all", 0, 0, G_OPTION_ARG_NONE, &all, "List every mail that changed", NULL },
        { "fail-if-worse", 0, 0, G_OPTION_ARG_NONE, &fail_if_worse,
          "Exit 1 if B is significantly worse, unfinished or unreliable", NULL },
        { "max-new-fp", 0, 0, G_OPTION_ARG_INT64, &new_fp,
          "Exit 1 if B blocks more than N legitimate mails that A passed", "N" },
        { "max-new-misses", 0, 0, G_OPTION_ARG_INT64, &new_misses,
          "Exit 1 if B misses more than N spams that A caught", "N" },
        { 0 },
    };

    if (!reporting_parse(&reporting, call, options, 0, 2, error))
        return false;

    if ((new_fp < 0 && new_fp != G_MININT64) || (new_misses < 0 && new_misses != G_MININT64))
        return fail_usage(error,
                          "--max-new-fp and --max-new-misses take a number of mails, from 0");

    g_autoptr(lab_t) lab = lab_open(call->lab, STORE_READ, error);
    const struct diff_request request = {
        .scoring = reporting.scoring,
        .names = { call->count > 0 ? call->args[0] : NULL, call->count > 1 ? call->args[1] : NULL },
        .products = products,
        .track = track,
        .options = reporting.options,
        .all = all,
        .fail_if_worse = fail_if_worse,
        .most_new = { [SIDE_SPAM] = new_misses, [SIDE_LEGITIMATE] = new_fp },
    };

    return lab && lab_diff(lab, &request, &document, error) && document_print(&document);
}

const struct command cmd_diff = {
    .name = "diff",
    .operands = "A B",
    .summary = "compare two runs, or two products of one track",
    .description =
        "  spamlab diff before after --track full --fail-if-worse\n"
        "  spamlab diff rspamd spamassassin\n"
        "\n"
        "Shows which mails changed verdict from A to B, and whether the change is significant.\n"
        "A and B are two runs, in which each product is compared with itself, or two products.",
    .run = run,
};
