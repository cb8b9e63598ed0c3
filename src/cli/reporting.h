/* reporting.h - what report and diff have in common: their options, and their output. */
#ifndef CLI_REPORTING_H
#define CLI_REPORTING_H

#include "cli/command.h"
#include "lab/reading/scoring.h"
#include "report/report.h"

/* Declare it as g_auto(reporting_t) reporting = { 0 }. */
typedef struct reporting {
    struct scoring_request scoring; /* owns its strings */
    struct report_options options;
} reporting_t;

void reporting_clear(reporting_t *reporting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reporting_t, reporting_clear)

/* Like command_parse, with the common options in front of the command's own. */
bool reporting_parse(reporting_t *reporting, struct invocation *call, const GOptionEntry *more,
                     int least, int most, GError **error);

/* Text, in colour if the standard output is a terminal that wants it. */
enum page_format terminal_format(void);

/* False if it has failures. */
bool document_print(const document_t *document);

#endif
