/* cmd_testing.c - spamlab run, serve, status and runs: putting mail to the products. */
#include "base/log.h"
#include "cli/commands.h"
#include "lab/import.h"
#include "lab/status.h"
#include "lab/testing/enrol.h"
#include "lab/testing/testing.h"

#include <inttypes.h>
#include <stdio.h>

static bool replay(lab_t *lab, const struct run_request *request, GError **error)
{
    struct run_summary summary;

    if (!lab_run(lab, request, &summary, error))
        return false;

    g_autofree char *took = duration_format(summary.took);
    if (summary.settled == 0)
        log_note("run %s has nothing left to do; --redo puts failed trials again, and a new --name "
                 "tests the mail afresh",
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

static bool run_run(struct invocation *call, GError **error)
{
    struct run_request request = { .name = RUN_DEFAULT };
    const char *limit = NULL, *train = NULL, *before = NULL;
    bool is_dry = false;
    const struct own_option options[] = {
        { "name", "RUN", "The run to begin or resume", .text = &request.name },
        { "product", "NAME", "Only this product; may be repeated", .list = &request.products },
        { "feed", "NAME", "Only this feed; may be repeated", .list = &request.feeds },
        { "limit", "N", "Only the first N mails of the run's order", .text = &limit },
        { "redo", "OUTCOME",
          "Reopen the flagged trials that are unscanned, rejected, undelivered or unanswered",
          .text = &request.redo },
        { "train", "N%|online",
          "Teach the earliest N% and test on the rest; or online: teach each mail after "
          "its trial",
          .text = &train },
        { "train-before", "DATE", "Teach the mail that arrived before this, and test on the rest",
          .text = &before },
        { "dry-run", NULL, "Only say how many mails and lookups it would cost", .flag = &is_dry },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error) ||
        !training_parse(train, before, &request.training, error))
        return false;
    if (limit && !g_ascii_string_to_unsigned(limit, 10, 1, G_MAXUINT32, &request.limit, NULL))
        return fail_usage(error, "--limit takes a number of mails, from 1");
    if (is_dry && (limit || request.redo))
        return fail_usage(error, "--dry-run counts all that is pending; leave out --%s",
                          limit ? "limit" : "redo");
    if (limit && request.redo)
        return fail_usage(error, "--redo reopens all that is flagged; leave out --limit");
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
    .run = run_run,
};

static bool run_serve(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) && lab_serve(call->lab, error);
}

const struct command cmd_serve = {
    .name = "serve",
    .summary = "test live mail as it arrives",
    .description =
        "  spamlab -C /var/lib/spamlab serve\n"
        "\n"
        "Takes mail from the feeds that have \"listen\" or \"maildir\", stores it, and puts it\n"
        "to all products at once, as the run \"live\". SIGHUP reloads the settings; bad ones are\n"
        "refused and the old ones stay. SIGTERM ends it cleanly.",
    .run = run_serve,
};

static bool run_status(struct invocation *call, GError **error)
{
    static void (*const writers[])(FILE *, const lab_status_t *) = {
        status_write_text,
        status_write_json,
        status_write_prometheus,
    };
    const char *name = NULL;
    const struct own_option options[] = {
        { "run", "RUN", "Only this run (default: all)", .text = &name },
        { 0 },
    };
    g_auto(lab_status_t) status = { 0 };

    if (!command_parse(call, options, 0, 0, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error) ||
        !lab_status(call->lab, name, &status, error))
        return false;
    if (writers[call->format] == status_write_prometheus &&
        !lab_status_add_rates(call->lab, &status, error))
        return false;
    writers[call->format](stdout, &status);
    return true;
}

const struct command cmd_status = {
    .name = "status",
    .summary = "show each feed's flow and each product's backlog and health",
    .description =
        "  spamlab status\n"
        "  spamlab status --run live --format prometheus\n"
        "\n"
        "Shows how much mail each feed has brought, and for each product how many trials wait\n"
        "and whether it answers. It works while run or serve is going, and is then at most a\n"
        "second old.",
    .run = run_status,
    .formats = "text|json|prometheus",
};

static bool list(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_runs(call->lab, command_listing(call), error);
}

static bool abandon(struct invocation *call, GError **error)
{
    char **products = NULL;
    const struct own_option options[] = {
        { "product", "NAME", "Only this product; may be repeated", .list = &products },
        { 0 },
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

static bool run_runs(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "runs list", NULL, NULL,
          "Lists each product of each run, with its settled and pending trials.", .run = list,
          .formats = LISTING_FORMATS },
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
        "Lists each product of each run. prune spares all mail that a run has yet to test, so\n"
        "give up a run that you will not finish. Its results stay, and resuming it takes that\n"
        "back. A run that a closed period rests on can be neither abandoned nor deleted.",
    .run = run_runs,
    .formats = LISTING_FORMATS,
};
