/* report.c - one track's report, in any format. */
#include "report/report.h"

#include "report/formats.h"

const char *const report_format_words[] = { "text", "json", "csv", "html", NULL };

static void write_full(GString *out, const scope_t *scope, const struct report_options *options)
{
    g_autoptr(full_report_t) report = full_report_new(scope, options);

    if (options->format == REPORT_JSON)
        full_json(out, report, options);
    else if (options->format == REPORT_CSV)
        full_csv(out, report);
    else
        full_page(out, report, options);
}

static void write_partial(GString *out, const scope_t *scope, const struct report_options *options)
{
    g_autoptr(partial_report_t) report = partial_report_new(scope, options);

    if (options->format == REPORT_JSON)
        partial_json(out, report, options);
    else if (options->format == REPORT_CSV)
        partial_csv(out, report);
    else
        partial_page(out, report, options);
}

bool report_write(GString *out, const scope_t *scope, const struct report_options *options,
                  GError **error)
{
    if (scope->request.track == TRACK_FULL)
        write_full(out, scope, options);
    else
        write_partial(out, scope, options);
    return txn_check(scope->txn, error);
}
