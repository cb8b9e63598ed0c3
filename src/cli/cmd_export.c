/* cmd_export.c - spamlab export: trials, lookups and mail, for other programs. */
#include "base/category.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/commands.h"
#include "cli/searching.h"
#include "lab/reading/mail_export.h"
#include "report/trial_records.h"

#include <inttypes.h>

static void write_records(txn_t *txn, selection_t *selection, enum record_format format,
                          bool lookups)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    g_autoptr(records_t) records = records_new(
        stdout, format, lookups ? lookup_columns : trial_columns(selection_track(selection)));

    for (const struct trial_view *view; !ferror(stdout) && (view = selection_next(selection));
         txn_yield(txn)) {
        if (lookups)
            record_lookups(records, txn, reader, view);
        else
            record_trial(records, txn, view);
    }
}

static bool export_records(struct invocation *call, bool lookups, GError **error)
{
    static const char *const formats[] = { [RECORDS_CSV] = "csv", [RECORDS_JSON] = "json", NULL };
    g_auto(searching_t) search = { 0 };
    g_autofree char *format_name = NULL;
    const GOptionEntry own[] = {
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "CSV, or JSON lines", "csv|json" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    int format;

    if (!searching_parse(&search, TERMS_OF_TRIALS, call, own, error))
        return false;
    format = words_choose(formats, format_name ? format_name : "csv", "format", error);
    if (format < 0 || !(lab = lab_open(call->lab, STORE_READ, error)))
        return false;
    if (lookups && !search.track && !search.products)
        search.track = g_strdup(track_words[TRACK_PARTIAL]);

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(selection_t) selection = selection_of_trials(lab, txn, &search, error);

    if (!selection)
        return false;
    if (lookups && selection_track(selection) != TRACK_PARTIAL)
        return fail_usage(error, "only partial solutions have lookups");
    write_records(txn, selection, format, lookups);
    return txn_finish(txn, error);
}

static bool export_trials(struct invocation *call, GError **error)
{
    return export_records(call, false, error);
}

static bool export_lookups(struct invocation *call, GError **error)
{
    return export_records(call, true, error);
}

static bool export_mail(struct invocation *call, GError **error)
{
    static const char *const formats[] = {
        [EXPORT_MBOX] = "mbox", [EXPORT_MAILDIR] = "maildir", NULL
    };
    g_auto(searching_t) search = { 0 };
    g_autofree char *format_name = NULL, *out = NULL, *labels = NULL;
    const GOptionEntry own[] = {
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "The kind of mailbox",
          "mbox|maildir" },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out,
          "A new file or folder (default: standard output)", "PATH" },
        { "labels", 0, 0, G_OPTION_ARG_FILENAME, &labels,
          "Also write a CSV file for import --labels", "FILE" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    uint64_t written = 0, pruned = 0;
    int format;

    if (!searching_parse(&search, TERMS_OF_MAIL, call, own, error))
        return false;
    format = words_choose(formats, format_name ? format_name : "mbox", "format", error);
    if (format < 0)
        return false;
    if (g_strcmp0(out, "-") == 0)
        g_clear_pointer(&out, g_free);
    if (!out && (labels || format == EXPORT_MAILDIR))
        return fail_usage(error, "%s needs --out PATH", labels ? "--labels" : "a Maildir");
    if (!(lab = lab_open(call->lab, STORE_READ, error)) ||
        !lab_export_mail(lab, &(struct export_request){ &search, format, out, stdout, labels },
                         &written, &pruned, error))
        return false;
    if (pruned > 0)
        log_warning("mails left out, because their bodies were pruned: %" PRIu64, pruned);
    log_note("mails exported: %" PRIu64, written);
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "export trials", NULL, NULL, "Writes one track's trials, one a line.", export_trials },
        { "export lookups", NULL, NULL,
          "Writes each question to a partial solution, with its reply, one a line.",
          export_lookups },
        { "export mail", NULL, NULL, "Writes the mail as it was stored.", export_mail },
        { 0 },
    };

    return action_run(call, actions, error);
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
        "the mail as an mbox or a Maildir. Each has its own --help.",
    .run = run,
};
