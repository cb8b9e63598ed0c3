/* cmd_period.c - spamlab period: the calendar, and the closing of official periods. */
#include "cli/action.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/reporting.h"
#include "lab/lab.h"
#include "lab/official/period.h"
#include "report/report.h"

static bool close_period(struct invocation *call, GError **error)
{
    g_auto(signer_t) signer = { 0 };
    g_autofree char *run_name = NULL, *method = NULL;
    gboolean again = FALSE, force = FALSE;
    const GOptionEntry options[] = {
        { "run", 0, 0, G_OPTION_ARG_FILENAME, &run_name,
          "The run (default: the live one, else the latest)", "RUN" },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &method, "The rules (default: 2.0)",
          "2.0|2010|FILE" },
        { "force", 0, 0, G_OPTION_ARG_NONE, &force, "Despite pending trials or open disputes",
          NULL },
        { "again", 0, 0, G_OPTION_ARG_NONE, &again, "Freeze a closed period anew", NULL },
        SIGNER_OPTIONS(&signer),
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };

    return command_parse(call, options, 1, 1, error) &&
           (lab = lab_open(call->lab, STORE_WRITE, error)) &&
           lab_period_close(
               lab, &(struct close_request){ call->args[0], run_name, method, again, force },
               signer_sign(&signer), &result, error) &&
           document_print(&result);
}

static bool show(struct invocation *call, GError **error)
{
    g_autofree char *format_name = NULL;
    gboolean is_public = FALSE;
    int which = 0, track, format;
    const GOptionEntry options[] = {
        { "public", 0, 0, G_OPTION_ARG_NONE, &is_public, "The report for the public", NULL },
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "Its format", "text|json|csv|html" },
        { "closing", 0, 0, G_OPTION_ARG_INT, &which, "That of an earlier closing", "N" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;

    g_auto(document_t) result = { 0 };

    if (!command_parse(call, options, 1, 2, error) ||
        !(lab = lab_open_as_is(call->lab, STORE_READ, error)))
        return false;
    if (call->count == 1 && (is_public || format_name || which))
        return fail_usage(error, "name the track whose report you want: full or partial");
    if (call->count == 1)
        return lab_period_closings(lab, call->args[0], &result, error) && document_print(&result);
    if ((track = words_choose(track_words, call->args[1], "track", error)) < 0 ||
        (format = words_choose(report_format_words, format_name ? format_name : "text", "format",
                               error)) < 0)
        return false;
    return lab_period_show(
               lab, &(struct frozen_request){ call->args[0], which, track, is_public, format },
               &result, error) &&
           document_print(&result);
}

static bool verify(struct invocation *call, GError **error)
{
    g_autoptr(lab_t) lab = NULL;
    g_auto(document_t) result = { 0 };

    return command_parse(call, NULL, 1, 1, error) &&
           (lab = lab_open(call->lab, STORE_READ, error)) &&
           lab_period_verify(lab, call->args[0], &result, error) && document_print(&result);
}

static void print_period(records_t *records, const struct period *period, const char *state)
{
    g_autofree char *from = time_format(period->from), *to = time_format(period->to);

    if (!records) {
        printf("%s to %s  %-7s  %-15s  %s\n", from, to, state, period_kind_name(period->kind),
               period->name);
        return;
    }
    record_text(records, period->name);
    record_text(records, period_kind_name(period->kind));
    record_text(records, from);
    record_text(records, to);
    record_text(records, state);
}

static bool list(struct invocation *call, GError **error)
{
    static const char *const columns[] = { "name", "kind", "from", "to", "state", NULL };
    g_autofree char *format = NULL;
    const GOptionEntry options[] = { LISTING_OPTION(&format), G_OPTION_ENTRY_NULL };
    g_autoptr(lab_t) lab = NULL;

    g_autoptr(records_t) records = NULL;
    const struct period *period;

    if (!command_parse(call, options, 0, 0, error) ||
        !(lab = lab_open_as_is(call->lab, STORE_READ, error)) ||
        !listing_open(format, columns, &records, error))
        return false;
    for (size_t i = 0; (period = calendar_entry(lab_settings(lab)->calendar, i)); i++) {
        const char *state = lab_period_state(lab, period, error);

        if (!state)
            return false;
        print_period(records, period, state);
    }
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "period list", NULL, NULL, "Lists official periods, holidays and maintenance.", list },
        { "period close", "NAME", NULL, "Freezes the reports of a period that has ended.",
          close_period },
        { "period show", "NAME [full|partial]", NULL,
          "Prints a closed period's digests, or one track's report exactly as it was frozen.",
          show },
        { "period verify", "NAME", NULL,
          "Works out a closed period again, says what has changed, and then exits 1.", verify },
        { 0 },
    };

    return action_run(call, actions, error);
}

const struct command cmd_period = {
    .name = "period",
    .operands = "list|close|show|verify",
    .summary = "list official periods, freeze their results, and check them later",
    .description =
        "  spamlab period close 2026-Q1\n"
        "  spamlab period show 2026-Q1 full --public --format html > full.html\n"
        "\n"
        "Closing a period stores its reports, with digests of its mail, evidence, verdicts,\n"
        "labels and rules. Labels can still be corrected; \"report --period\" and \"period "
        "verify\"\n"
        "then say so, while \"period show\" prints what was frozen. Each action has its own "
        "--help.",
    .run = run,
};
