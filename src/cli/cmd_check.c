/* cmd_check.c - spamlab check. */
#include "base/text.h"
#include "cli/commands.h"
#include "lab/testing/check.h"

#include <stdio.h>

static bool print_results(const GPtrArray *results, GError **error)
{
    unsigned unfit = 0;

    for (guint i = 0; i < results->len; i++) {
        const struct check_result *result = results->pdata[i];
        g_autofree char *lines = text_printable_lines(span_of_string(result->notes), "  ");

        printf("%s (%s): %s\n%s\n", result->product->name, result->product->type,
               result->fit ? "fit" : "NOT FIT", lines);
        unfit += !result->fit;
    }
    if (unfit > 0)
        return fail(error, "not fit to be tested: %u of %u", unfit, results->len);
    puts(results->len > 0 ? "The settings are valid, and every product checked is fit to be tested."
                          : "The settings are valid, and name no product yet.");
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    g_auto(GStrv) names = NULL;
    g_autofree char *from = NULL;
    g_autofree char *wait = NULL;
    gboolean details = FALSE;
    const GOptionEntry entries[] = {
        LIST_OPTION("product", &names, "Only this one; may be repeated", "NAME"),
        TEXT_OPTION("wait", &wait, "For each reply and each returned mail (default: 30s)", "TIME"),
        TEXT_OPTION("from", &from, "The mails' sender (default: robin@ and the lab's host name)",
                    "ADDRESS"),
        { "verbose", 'v', 0, G_OPTION_ARG_NONE, &details,
          "Show each dialogue, and the headers that were added", NULL },
        G_OPTION_ENTRY_NULL,
    };
    usec_t patience = 0;

    if (!command_parse(call, entries, 0, 0, error) ||
        (wait && !duration_parse(wait, &patience, error)))
        return false;
    if (wait && patience == 0)
        return fail_usage(error, "--wait must be more than 0");

    g_autoptr(settings_t) settings = settings_load(call->folder, error);
    g_autoptr(GPtrArray) results = NULL;
    struct check_request request = { names, from, patience, details, .store = NULL };

    return settings && lab_check(settings, &request, &results, error) &&
           print_results(results, error);
}

const struct command cmd_check = {
    .name = "check",
    .summary = "test the settings and each product",
    .description =
        "  spamlab check\n"
        "  spamlab check --product rspamd --verbose\n"
        "\n"
        "Sends each filter a harmless mail, the standard GTUBE test spam and a plainly spammy\n"
        "mail, and asks each list and API about its test items. It says what came back, and\n"
        "proposes a spam_if rule where none fits. It stores nothing, and exits 1 if a product\n"
        "is not fit.",
    .run = run,
};
