/* reporting.c - what report and diff have in common: their options, and their output. */
#include "cli/reporting.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "score/method_file.h"

void reporting_clear(reporting_t *reporting)
{
    const struct scoring_request *typed = &reporting->scoring;
    const char *texts[] = { typed->run,  typed->method, typed->period,
                            typed->from, typed->to,     typed->feed };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free((char *)texts[i]);
}

enum page_format terminal_format(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool wanted = isatty(STDOUT_FILENO) && (no_colour == NULL || *no_colour == '\0') &&
                  g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    return wanted ? PAGE_COLOUR : PAGE_TEXT;
}

bool reporting_parse(reporting_t *reporting, struct invocation *call, const GOptionEntry *more,
                     int least, int most, GError **error)
{
    struct scoring_request *typed = &reporting->scoring;
    g_autofree char *format_name = NULL;
    const GOptionEntry common[] = {
        { "run", 0, 0, G_OPTION_ARG_FILENAME, &typed->run,
          "The run (default: for a period the official one, else the latest)", "RUN" },
        { "period", 0, 0, G_OPTION_ARG_FILENAME, &typed->period,
          "Only the mail of this official period", "NAME" },
        { "from", 0, 0, G_OPTION_ARG_FILENAME, &typed->from,
          "Only mail that arrived then or later (UTC)", "DATE" },
        { "to", 0, 0, G_OPTION_ARG_FILENAME, &typed->to,
          "Only mail up to and including that day, or before that time", "DATE" },
        { "feed", 0, 0, G_OPTION_ARG_FILENAME, &typed->feed, "Only this feed's mail", "NAME" },
        { "items", 0, 0, G_OPTION_ARG_NONE, &typed->items,
          "What import --items stored, in place of mail", NULL },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &typed->method,
          "The rules to score by (default: " METHOD_DEFAULT ")", "2.0|2010|FILE" },
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
          "text (the default), json, csv or html", "FORMAT" },
    };
    g_autoptr(GArray) options = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));

    g_array_append_vals(options, common, G_N_ELEMENTS(common));
    for (; more->long_name != NULL; more++)
        g_array_append_vals(options, more, 1);
    if (!command_parse(call, (const GOptionEntry *)(void *)options->data, least, most, error))
        return false;

    int format =
        words_choose(report_format_words, format_name ? format_name : "text", "format", error);

    reporting->options.format = format;
    reporting->options.colour = terminal_format() == PAGE_COLOUR;
    return format >= 0;
}

bool document_print(const document_t *document)
{
    for (guint i = 0; i < document->warnings->len; i++)
        log_warning("%s", (const char *)document->warnings->pdata[i]);
    fwrite(document->text->str, 1, document->text->len, stdout);
    for (guint i = 0; i < document->failures->len; i++)
        log_note("%s", (const char *)document->failures->pdata[i]);
    return document->failures->len == 0;
}
