/* cmd_setup.c - spamlab init, presets and check: setting up a lab. */
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "conf/settings.h"
#include "lab/presets.h"
#include "lab/testing/testing.h"
#include "lab/upkeep.h"

#include <stdio.h>

static bool run_init(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 1, error))
        return false;

    const char *lab = call->count ? call->args[0] : call->folder;
    g_autofree char *path = g_build_filename(lab, SETTINGS_FILE, NULL);
    g_auto(GStrv) found = NULL;
    if (!lab_init(lab, &found, error))
        return false;

    g_autofree char *names = g_strjoinv(", ", found);
    if (*names)
        log_note("wrote %s with the filters that are installed here: %s", path, names);
    else
        log_note("wrote %s; name your products in it, then import mail and run", path);
    return true;
}

const struct command cmd_init = {
    .name = "init",
    .operands = "[FOLDER]",
    .summary = "make a lab: write a commented spamlab.conf",
    .description =
        "  spamlab -C mylab init\n"
        "\n"
        "Writes spamlab.conf in the lab's folder, which is made if need be, with a product\n"
        "for each filter that is installed: SpamAssassin, rspamd, bogofilter and SpamProbe.\n"
        "It connects to nothing. The store appears beside it when it is first used.",
    .run = run_init,
};

static bool run_presets(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 1, error))
        return false;
    if (call->count == 0)
        return lab_presets(command_listing(call), error);

    g_autofree char *text = lab_preset_text(call->args[0], error);

    if (text)
        fputs(text, stdout);
    return text != NULL;
}

const struct command cmd_presets = {
    .name = "presets",
    .operands = "[NAME]",
    .summary = "list the ready-made settings for filters, lists and APIs",
    .description =
        "  spamlab presets\n"
        "  spamlab presets spamhaus-zen\n"
        "\n"
        "Lists the presets, or prints the settings in one. It needs no lab. A product that\n"
        "names a preset gets all its settings, except those that it gives itself:\n"
        "\n"
        "  products = ( { name = \"zen\"; preset = \"spamhaus-zen\"; } );",
    .run = run_presets,
    .formats = LISTING_FORMATS,
};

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

static bool run_check(struct invocation *call, GError **error)
{
    struct check_request request = { 0 };
    const char *wait = NULL;
    const struct own_option entries[] = {
        { "product", "NAME", "Only this one; may be repeated", .list = &request.products },
        { "wait", "TIME", "For each reply and each returned mail (default: 30s)", .text = &wait },
        { "from", "ADDRESS", "The mails' sender (default: robin@ and the lab's host name)",
          .text = &request.sender },
        { "verbose", NULL, "Show each dialogue, and the headers that were added", 'v',
          .flag = &request.details },
        { 0 },
    };

    if (!command_parse(call, entries, 0, 0, error) ||
        (wait && !duration_parse(wait, &request.wait, error)))
        return false;
    if (wait && request.wait == 0)
        return fail_usage(error, "--wait must be more than 0");

    g_autoptr(settings_t) settings = settings_load(call->folder, error);
    g_autoptr(GPtrArray) results = NULL;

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
    .run = run_check,
};
