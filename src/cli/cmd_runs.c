/* cmd_runs.c - spamlab runs: list, abandon and delete. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "lab/testing/runs.h"

static void print_table(const GPtrArray *standings)
{
    int run_width = strlen("run"), product_width = strlen("product");

    for (guint i = 0; i < standings->len; i++) {
        const struct run_standing *each = standings->pdata[i];

        run_width = MAX(run_width, (int)strlen(each->run));
        product_width = MAX(product_width, (int)strlen(each->product));
    }
    printf("%-*s  %-10s  %-*s  %-7s  %9s  %9s  %s\n", run_width, "run", "begun", product_width,
           "product", "track", "settled", "pending", "state");
    for (guint i = 0; i < standings->len; i++) {
        const struct run_standing *each = standings->pdata[i];
        g_autofree char *begun = time_format(each->created);

        printf("%-*s  %.10s  %-*s  %-7s  %9" PRIu64 "  %9" PRIu64 "  %s\n", run_width, each->run,
               begun, product_width, each->product, track_words[each->track], each->settled,
               each->pending, each->state);
    }
}

static void print_record(records_t *records, const struct run_standing *standing)
{
    record_text(records, standing->run);
    record_time(records, standing->created);
    record_text(records, standing->product);
    record_text(records, track_words[standing->track]);
    record_count(records, standing->settled);
    record_count(records, standing->pending);
    record_text(records, standing->state);
}

static bool list(struct invocation *call, GError **error)
{
    static const char *const columns[] = { "run",     "begun",   "product", "track",
                                           "settled", "pending", "state",   NULL };
    g_autofree char *format = NULL;
    const GOptionEntry options[] = { LISTING_OPTION(&format), G_OPTION_ENTRY_NULL };
    g_autoptr(GPtrArray) standings = NULL;
    g_autoptr(records_t) records = NULL;

    if (!command_parse(call, options, 0, 0, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error) ||
        !(standings = lab_runs(call->lab, error)) ||
        !listing_open(format, columns, &records, error))
        return false;
    for (guint i = 0; records && i < standings->len; i++)
        print_record(records, standings->pdata[i]);
    if (!records && standings->len > 0)
        print_table(standings);
    else if (!records)
        puts("There is no run yet; start one with spamlab run.");
    return true;
}

static bool abandon(struct invocation *call, GError **error)
{
    g_auto(GStrv) products = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("product", &products, "Only this product; may be repeated", "NAME"),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_run_abandon(call->lab, call->args[0], products, &call->result, error);
}

static bool delete_run(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_run_delete(call->lab, call->args[0], &call->result, error);
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "runs list", NULL, NULL,
          "Lists each product of each run, with its settled and pending trials.", .run = list },
        { "runs abandon", "RUN", NULL,
          "Gives up a run's pending trials, so that prune no longer spares their mail.",
          .run = abandon },
        { "runs delete", "RUN", NULL,
          "Deletes a run with its trials and evidence, for good. Mail and labels stay.",
          .run = delete_run },
        { 0 },
    };

    if (call->count == 0 || call->args[0][0] == '-')
        return list(call, error);
    return command_run_action(call, actions, error);
}

const struct command cmd_runs = {
    .name = "runs",
    .operands = "[list|abandon|delete]",
    .summary = "list the runs, give one up, or delete one",
    .description =
        "  spamlab runs\n"
        "  spamlab runs abandon try\n"
        "  spamlab runs abandon live --product acme    # once acme has left the settings\n"
        "  spamlab runs delete try\n"
        "\n"
        "Lists each product of each run. prune spares all mail that a run has yet to test, so "
        "give\n"
        "up a run that you will not finish. Its results stay, and resuming it takes that back. A\n"
        "run that a closed period rests on can be neither abandoned nor deleted.",
    .run = run,
};
