/* cmd_explain.c - spamlab explain: all the evidence on one mail. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/reporting.h"
#include "lab/reading/explain.h"

#include <stdio.h>
#include <unistd.h>

static bool print_evidence(lab_t *lab, const struct explain_request *request, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    page_t *page = page_begin(text, terminal_format());
    bool explained = lab_explain(lab, request, page, error);

    page_end(page);
    fputs(text->str, stdout);
    return explained;
}

/* Exact for a file or a pipe, harmless for a terminal. */
static bool print_bytes(lab_t *lab, const struct explain_request *request, const char *product,
                        GError **error)
{
    bool pruned;
    g_autoptr(GBytes) bytes = lab_mail_bytes(lab, request, product, &pruned, error);

    if (!bytes)
        return false;

    struct span mail = span_of_bytes(bytes);
    g_autofree char *safe = isatty(STDOUT_FILENO) ? text_printable_lines(mail, "") : NULL;

    if (pruned)
        log_warning("the body of mail %s has been pruned", request->mail);
    if (safe)
        mail = span_of(safe);
    fwrite(mail.data, 1, mail.len, stdout);
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *name = NULL, *sent_to = NULL;
    gboolean whole = FALSE, stored = FALSE, unmatched = FALSE;
    const GOptionEntry options[] = {
        { "run", 0, 0, G_OPTION_ARG_FILENAME, &name, "The run (default: the one created last)",
          "RUN" },
        { "whole", 0, 0, G_OPTION_ARG_NONE, &whole, "All that came back, not only its new headers",
          NULL },
        { "sent", 0, 0, G_OPTION_ARG_FILENAME, &sent_to, "Only the bytes sent to this product",
          "PRODUCT" },
        { "stored", 0, 0, G_OPTION_ARG_NONE, &stored, "Only the bytes as they were stored", NULL },
        { "unmatched", 0, 0, G_OPTION_ARG_NONE, &unmatched,
          "Without an ID: the returns that matched no trial", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;

    if (!command_parse(call, options, 0, 1, error))
        return false;
    if (call->count + unmatched != 1 || stored + unmatched + (sent_to != NULL) > 1)
        return fail_usage(error, "explain takes an ID, perhaps with --sent or --stored, or else "
                                 "--unmatched; see spamlab explain --help");
    if (!(lab = lab_open(call->lab, STORE_READ, error)))
        return false;

    struct explain_request request = { unmatched ? NULL : call->args[0], name, whole };

    return stored || sent_to ? print_bytes(lab, &request, sent_to, error)
                             : print_evidence(lab, &request, error);
}

const struct command cmd_explain = {
    .name = "explain",
    .operands = "ID",
    .summary = "show all the evidence on one mail",
    .description =
        "  spamlab explain 1234\n"
        "  spamlab explain 1234 --sent rspamd > 1234.eml\n"
        "\n"
        "Shows where a mail came from, its labels, how it was changed for the filters, and for "
        "each\n"
        "product what was said and why the trial ended as it did. spamlab list gives the ids.",
    .run = run,
};
