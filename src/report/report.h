/* report.h - one track's report, in any format. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "page/page.h"
#include "score/results/diff.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_CSV,
    REPORT_HTML,
    REPORT_MARKDOWN,
};

extern const char *const report_format_words[];

struct report_options {
    enum report_format format;
    bool summary;        /* as text or HTML: only the ranking, the warnings and the essentials */
    bool one_screen;     /* as text: the finding, the ranking, its limits and the next step */
    bool no_items;       /* spares reading every lookup, which counting distinct items takes */
    bool colour;         /* text may hold a terminal's escape codes */
    double spam_share;   /* in percent, for precision; 0 for that of the mail */
    const char *console; /* for HTML inside the console, as page_begin_in_console takes it */

    /* For one screen: what was asked, which the command of the next step repeats. */
    const struct query *query;

    /* For a period that has been closed: a sentence on that, and whether its figures have changed
     * since, which makes it a warning. */
    const char *closing;
    bool closing_changed;
};

static inline page_t *report_page_begin(GString *out, const struct report_options *options)
{
    return options->console ? page_begin_in_console(out, options->console)
                            : page_begin(out, options->format == REPORT_HTML       ? PAGE_HTML
                                              : options->format == REPORT_MARKDOWN ? PAGE_MARKDOWN
                                              : options->colour                    ? PAGE_COLOUR
                                                                                   : PAGE_TEXT);
}

/* Appends the report. The same store, settings and method give the same bytes. */
bool report_write(GString *out, const scope_t *scope, const struct report_options *options,
                  GError **error);

/* Text and HTML list only the first changes of each pair, unless all is set. */
void diff_write(GString *out, const diff_t *diff, const struct report_options *options, bool all);

#endif
