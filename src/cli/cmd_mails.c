/* cmd_mails.c - spamlab list, campaigns, explain and export: looking into the mail. */
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "lab/reading/mails.h"

#include <unistd.h>

static bool run_listing(struct invocation *call, GError **error)
{
    bool only_mails = false;
    const struct own_option options[] = {
        { "mails", NULL, "One line for each mail, and no trials", .flag = &only_mails },
        { 0 },
    };

    return command_parse(call, options, 0, 0, error) && command_open(call, LAB_READ, error) &&
           lab_list(call->lab, &call->query, only_mails, command_listing(call), error);
}

const struct command cmd_list = {
    .name = "list",
    .summary = "find mails or trials, one a line",
    .description =
        "  spamlab list --subject invoice --mails\n"
        "  spamlab list --product rspamd --category ham --misjudged\n"
        "  spamlab list --track partial --outcome unanswered --format json\n"
        "\n"
        "Prints a line for each trial, which is one mail put to one product: the mail's id, the\n"
        "product and the outcome, then the mail's label, sender, subject and source. With\n"
        "--mails, and before the first run, it prints a line for each mail. Unless you give\n"
        "--scored or --misjudged, it also shows mail that a report leaves out.",
    .run = run_listing,
    .fields = QUERY_TRIALS,
    .formats = LISTING_FORMATS,
};

static bool run_campaigns(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) && command_open(call, LAB_READ, error) &&
           lab_list_campaigns(call->lab, &call->query, &(struct excerpt){ 0 },
                              command_listing(call), error);
}

const struct command cmd_campaigns = {
    .name = "campaigns",
    .summary = "list the campaigns, and how much of each was caught",
    .description =
        "  spamlab campaigns --category spam | head\n"
        "  spamlab label --campaign 4711 phishing\n"
        "\n"
        "A campaign is mail that says nearly the same, whoever sent it. It has the id of its\n"
        "first mail. The largest come first, each with the share that every product blocked.\n"
        "The products are those of the full track, unless you choose others.",
    .run = run_campaigns,
    .fields = QUERY_TRIALS,
    .formats = "text|json",
};

/* A mail of 0 stands for the returns that matched no trial. */
static bool print_evidence(struct invocation *call, mail_id mail, bool whole, GError **error)
{
    document_init(&call->result);

    page_t *page = page_begin(call->result.text, terminal_format());
    bool explained = mail ? lab_explain(call->lab, &call->query, mail, whole, page, error)
                          : lab_explain_unmatched(call->lab, &call->query, whole, page, error);

    page_end(page);
    return explained;
}

/* As they were sent to the product or, without one, as they are stored. They are exact for a file
 * or a pipe, and harmless for a terminal. */
static bool print_bytes(struct invocation *call, const mail_view_t *mail, const char *product,
                        GError **error)
{
    struct query query = { call->query.run, call->query.period,
                           .products = (char *[]){ (char *)product, NULL } };
    g_autoptr(GBytes) bytes =
        product ? lab_mail_as_sent(call->lab, &query, mail->id, error) : g_bytes_ref(mail->content);

    if (!bytes)
        return false;

    g_autofree char *safe =
        isatty(STDOUT_FILENO) ? text_printable_lines(span_of_bytes(bytes), "") : NULL;
    struct span shown = safe ? span_of(safe) : span_of_bytes(bytes);

    if (mail->is_pruned)
        log_warning("the body of mail %u has been pruned", mail->id);
    fwrite(shown.data, 1, shown.len, stdout);
    return true;
}

static bool run_explain(struct invocation *call, GError **error)
{
    const char *sent_to = NULL;
    bool whole = false, stored = false, unmatched = false;
    g_auto(mail_view_t) mail = { 0 };
    const struct own_option options[] = {
        { "whole", NULL, "All that came back, not only its new headers", .flag = &whole },
        { "sent", "PRODUCT", "Only the bytes sent to this product", .text = &sent_to },
        { "stored", NULL, "Only the bytes as they were stored", .flag = &stored },
        { "unmatched", NULL, "Without an ID: the returns that matched no trial",
          .flag = &unmatched },
        { 0 },
    };

    if (!command_parse(call, options, 0, 1, error))
        return false;
    if (call->count + unmatched != 1 || stored + unmatched + (sent_to != NULL) > 1)
        return fail_usage(error, "explain takes an ID, perhaps with --sent or --stored, or else "
                                 "--unmatched; see spamlab explain --help");
    if (!command_open(call, LAB_READ, error) ||
        (!unmatched && !lab_mail(call->lab, call->args[0], &mail, error)))
        return false;
    return stored || sent_to ? print_bytes(call, &mail, sent_to, error)
                             : print_evidence(call, mail.id, whole, error);
}

const struct command cmd_explain = {
    .name = "explain",
    .operands = "ID",
    .summary = "show all the evidence on one mail",
    .description =
        "  spamlab explain 1234\n"
        "  spamlab explain 1234 --sent rspamd > 1234.eml\n"
        "\n"
        "Shows where a mail came from, its labels, how it was changed for the filters, and for\n"
        "each product what was said and why the trial ended as it did. spamlab list gives the\n"
        "ids.",
    .run = run_explain,
    .fields = QUERY_RUN | QUERY_VERSUS | QUERY_PERIOD,
};

/* An export is CSV unless it is JSON. */
static bool open_export(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 0, error))
        return false;
    call->format = call->format == 0 ? LISTING_CSV : LISTING_JSON;
    return command_open(call, LAB_READ, error);
}

static bool export_trials(struct invocation *call, GError **error)
{
    return open_export(call, error) &&
           lab_list_trials(call->lab, &call->query, command_listing(call), error);
}

static bool export_lookups(struct invocation *call, GError **error)
{
    return open_export(call, error) &&
           lab_list_lookups(call->lab, &call->query, command_listing(call), error);
}

static bool export_mail(struct invocation *call, GError **error)
{
    struct export_request request = { .stream = stdout };
    const struct own_option own[] = {
        { "fair", NULL, "As filters get it, with its id, for scoring elsewhere",
          .flag = &request.fair },
        { "out", "PATH", "A new file or folder (default: standard output)", .text = &request.path },
        { "labels", "FILE", "Also write a CSV file for import --labels", .text = &request.labels },
        { 0 },
    };
    uint64_t written = 0, pruned = 0;

    if (!command_parse(call, own, 0, 0, error))
        return false;
    request.format = call->format;
    if (g_strcmp0(request.path, "-") == 0)
        request.path = NULL;
    if (!request.path && (request.labels || call->format == EXPORT_MAILDIR))
        return fail_usage(error, "%s needs --out PATH", request.labels ? "--labels" : "a Maildir");
    if (!command_open(call, request.fair ? LAB_WRITE : LAB_READ, error) ||
        !lab_export_mail(call->lab, &call->query, &request, &written, &pruned, error))
        return false;
    if (pruned > 0)
        log_warning("mails left out, because their bodies were pruned: %" PRIu64, pruned);
    log_note("mails exported: %" PRIu64, written);
    return true;
}

static bool run_export(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "export trials", NULL, NULL, "Writes one track's trials, one a line.",
          .run = export_trials, .fields = QUERY_TRIALS, .formats = "csv|json" },
        { "export lookups", NULL, NULL,
          "Writes each question to a partial solution, with its reply, one a line.",
          .run = export_lookups, .fields = QUERY_TRIALS, .formats = "csv|json" },
        { "export mail", NULL, NULL, "Writes the mail as it was stored, or its fair copy.",
          .run = export_mail, .fields = QUERY_MAIL, .formats = "mbox|maildir|json" },
        { 0 },
    };

    return command_run_action(call, actions, error);
}

const struct command cmd_export = {
    .name = "export",
    .operands = "trials|lookups|mail",
    .summary = "write trials, lookups or mail for other programs",
    .description =
        "  spamlab export trials --track full > trials.csv\n"
        "  spamlab export lookups --format json > lookups.jsonl\n"
        "  spamlab export mail --feed traps --out traps.mbox --labels traps.csv\n"
        "\n"
        "Writes one track's trials, or the partial track's lookups, as CSV or JSON lines; or\n"
        "the mail as an mbox, a Maildir or JSON lines. Each has its own --help.",
    .run = run_export,
};
