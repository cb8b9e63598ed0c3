/* cmd_exclude.c - spamlab exclude: leave mail out of every score. */
#include "cli/action.h"
#include "cli/commands.h"
#include "cli/reporting.h"
#include "lab/lab.h"
#include "lab/labels/relabel.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(signer_t) signer = { 0 };
    g_autofree char *feed = NULL, *campaign = NULL;
    gboolean undo = FALSE;
    const GOptionEntry options[] = {
        SIGNER_OPTIONS(&signer),
        { "feed", 0, 0, G_OPTION_ARG_FILENAME, &feed, "All the mail of this feed", "NAME" },
        { "campaign", 0, 0, G_OPTION_ARG_FILENAME, &campaign, "All the mail of this campaign",
          "ID" },
        { "undo", 0, 0, G_OPTION_ARG_NONE, &undo, "Let the mail count again", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if ((call->count > 0) == (feed || campaign))
        return fail_usage(
            error,
            "exclude needs either ID..., or --feed or --campaign; see spamlab exclude --help");

    struct relabel_request request = {
        undo ? RELABEL_INCLUDE : RELABEL_EXCLUDE, 0, call->args,
        .search = call->count > 0 ? NULL : &(struct search){ feed, .campaign = campaign }
    };

    return (lab = lab_open(call->lab, STORE_WRITE, error)) &&
           lab_relabel(lab, &request, signer_sign(&signer), &result, error) &&
           document_print(&result);
}

const struct command cmd_exclude = {
    .name = "exclude",
    .operands = "ID...",
    .summary = "leave doubtful mail out of the scores",
    .description =
        "  spamlab exclude 4711 --reason \"could be a real order\"\n"
        "  spamlab exclude --feed broken --reason \"its labels are wrong\"\n"
        "\n"
        "Leaves mail out of every product's score, and keeps who decided that, when and why.\n"
        "\"-\" reads ids from standard input, one at the start of each line. If any id is wrong,\n"
        "nothing changes.",
    .run = run,
};
