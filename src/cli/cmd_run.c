/* cmd_run.c - spamlab run: put the stored mail to the products. */
#include "cli/commands.h"

#include "base/log.h"
#include "lab/import.h"
#include "lab/testing/enrol.h"
#include "lab/testing/run.h"

#include <inttypes.h>
#include <stdio.h>

static bool replay(lab_t *lab, const struct run_request *request, GError **error)
{
    struct run_summary summary;

    if (!lab_run(lab, request, &summary, error))
        return false;

    g_autofree char *took = duration_format(summary.took);
    if (summary.settled == 0)
        log_note(
            "run %s has nothing left to do; to test the mail afresh, give a new name with --name",
            request->name);
    else
        log_note("run %s: %" PRIu64 " trials settled in %s", request->name, summary.settled, took);
    return lab_warn_of_forwarders(lab, "and run again under a new --name", error);
}

static bool print_costs(lab_t *lab, const struct run_request *request, GError **error)
{
    g_autofree char *text = NULL;

    if (!lab_dry_run(lab, request, &text, error))
        return false;
    fputs(text, stdout);
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *name = NULL, *redo = NULL, *limit = NULL, *train = NULL, *before = NULL;
    g_auto(GStrv) products = NULL, feeds = NULL;
    gboolean is_dry = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("name", &name, "The run to begin or resume", "RUN"),
        LIST_OPTION("product", &products, "Only this product; may be repeated", "NAME"),
        LIST_OPTION("feed", &feeds, "Only this feed; may be repeated", "NAME"),
        TEXT_OPTION("limit", &limit, "Only the first N mails of the run's order", "N"),
        TEXT_OPTION(
            "redo", &redo,
            "Reopen the flagged trials that are unscanned, rejected, undelivered or unanswered",
            "OUTCOME"),
        TEXT_OPTION("train", &train,
                    "Teach the earliest N% and test on the rest; or online: teach each mail after "
                    "its trial",
                    "N%|online"),
        TEXT_OPTION("train-before", &before,
                    "Teach the mail that arrived before this, and test on the rest", "DATE"),
        FLAG_OPTION("dry-run", &is_dry, "Only say how many mails and lookups it would cost"),
        G_OPTION_ENTRY_NULL,
    };
    guint64 most = 0;
    struct training_request training;

    if (!command_parse(call, options, 0, 0, error) ||
        !training_parse(train, before, &training, error))
        return false;
    if (limit && !g_ascii_string_to_unsigned(limit, 10, 1, G_MAXUINT32, &most, NULL))
        return fail_usage(error, "--limit takes a number of mails, from 1");
    if (is_dry && (limit || redo))
        return fail_usage(error, "--dry-run counts all that is pending; leave out --%s",
                          limit ? "limit" : "redo");
    if (limit && redo)
        return fail_usage(error, "--redo reopens all that is flagged; leave out --limit");

    struct run_request request = {
        name ? name : RUN_DEFAULT, false, products, feeds, most, redo, training
    };
    if (!command_open(call, (is_dry ? LAB_READ : LAB_WRITE) | LAB_AS_IS, error))
        return false;
    return is_dry ? print_costs(call->lab, &request, error) : replay(call->lab, &request, error);
}

const struct command cmd_run = {
    .name = "run",
    .summary = "put the stored mail to the products",
    .description =
        "  spamlab run --limit 20\n"
        "  spamlab run --name trained --train 50%\n"
        "  spamlab run --name tuned --product rspamd\n"
        "\n"
        "Gives each stored mail to each filter, and asks each list and API about it. It ends\n"
        "when every trial has an outcome. You can stop it at any time: started again, it does\n"
        "only what is left. The run is called \"default\" unless you name it.",
    .run = run,
};
