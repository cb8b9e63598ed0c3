/* cmd_upkeep.c - spamlab backup, verify, prune and rescore: looking after the lab. */
#include "base/log.h"
#include "cli/commands.h"
#include "lab/testing/testing.h"
#include "lab/upkeep.h"

#include <signal.h>
#include <unistd.h>

static bool run_backup(struct invocation *call, GError **error)
{
    g_autofree char *lacking = NULL;

    if (!command_parse(call, NULL, 1, 1, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error) ||
        !lab_backup(call->lab, call->args[0], &lacking, error))
        return false;
    log_note("copied the settings and the store to %s", call->args[0]);
    if (lacking)
        log_warning("also copy the files that the settings name: %s", lacking);
    return true;
}

const struct command cmd_backup = {
    .name = "backup",
    .operands = "DIR",
    .summary = "copy the lab, compacted, even while it runs",
    .description =
        "  spamlab backup /srv/backups/monday && spamlab -C /srv/backups/monday verify\n"
        "\n"
        "Copies spamlab.conf and the store, as it is at one moment, to the new folder DIR. The\n"
        "copy is a lab of its own, so there is nothing to restore: just use it. Other files,\n"
        "such as certificates, are not copied.",
    .run = run_backup,
};

/* LMDB trusts its pages, and follows a damaged one wherever it points. */
static void on_crash(G_GNUC_UNUSED int number)
{
    static const char message[] = "spamlab: the store is damaged: reading it caused a crash\n";

    G_GNUC_UNUSED ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(ERROR_FAILED);
}

static bool run_verify(struct invocation *call, GError **error)
{
    if (!command_parse(call, NULL, 0, 0, error))
        return false;
    signal(SIGSEGV, on_crash);
    signal(SIGABRT, on_crash);
    return command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_verify(call->lab, &call->result, error);
}

const struct command cmd_verify = {
    .name = "verify",
    .summary = "check the store for damage",
    .description =
        "  spamlab verify\n"
        "\n"
        "Checks each mail against its digest, each index against its table, and that each\n"
        "outcome has its evidence. It changes nothing, may be used during a run, and exits 1\n"
        "on damage.",
    .run = run_verify,
};

static bool read_limit(const char *before, const char *older_than, usec_t *limit, GError **error)
{
    usec_t age;

    if (!before == !older_than)
        return fail_usage(
            error, "prune needs either --before DATE or --older-than AGE, or else --mail ID");
    if (before)
        return time_parse(before, limit, NULL, error);
    if (!duration_parse(older_than, &age, error))
        return false;
    *limit = MAX(wall_now() - age, 0);
    return true;
}

static bool run_prune(struct invocation *call, GError **error)
{
    const char *before = NULL, *older_than = NULL, *mail = NULL;
    struct prune_request request = { 0 };
    const struct own_option options[] = {
        { "before", "DATE", "Mail that arrived before this", .text = &before },
        { "older-than", "AGE", "Or that is older, such as 90d", .text = &older_than },
        { "dry-run", NULL, "Only count", .flag = &request.dry_run },
        { "mail", "ID", "Erase this one mail, header too, even in a period", .text = &mail },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (mail && (before || older_than || request.dry_run))
        return fail_usage(error, "--mail goes with no date, and has no dry run");
    if (mail)
        return command_open(call, LAB_WRITE, error) &&
               lab_erase(call->lab, mail, command_signature(call), &call->result, error);
    return read_limit(before, older_than, &request.before, error) &&
           command_open(call, request.dry_run ? LAB_READ | LAB_AS_IS : LAB_WRITE, error) &&
           lab_prune(call->lab, &request, &call->result, error);
}

const struct command cmd_prune = {
    .name = "prune",
    .summary = "drop the bodies of old mail, and keep the scores",
    .description =
        "  spamlab prune --older-than 90d\n"
        "  spamlab prune --mail 4711 --reason \"its sender asked for it\"\n"
        "\n"
        "Drops the bodies of old mail for good. Headers, labels, evidence and scores stay. Mail\n"
        "is spared if it belongs to an official period, an open dispute or a pending trial.\n"
        "Later runs leave pruned mail out. The store reuses the room but does not shrink; a\n"
        "copy made by backup is smaller.",
    .run = run_prune,
    .decides = true,
};

static bool run_rescore(struct invocation *call, GError **error)
{
    bool dry_run = false;
    const struct own_option options[] = {
        { "dry-run", NULL, "Only say what would change", .flag = &dry_run },
        { 0 },
    };

    return command_parse(call, options, 0, 0, error) &&
           command_open(call, (dry_run ? LAB_READ : LAB_WRITE) | LAB_AS_IS, error) &&
           lab_rescore(call->lab, &call->query, dry_run, &call->result, error);
}

const struct command cmd_rescore = {
    .name = "rescore",
    .summary = "derive the verdicts again, sending nothing",
    .description =
        "  spamlab rescore --dry-run\n"
        "\n"
        "Judges the stored evidence of a run by today's settings, and says what changes. You\n"
        "seldom need it, since reports do the same by themselves. Only rescore also works out\n"
        "again the labels that came from a feed's default or rules. --product leaves those alone.\n"
        "Closed periods stay as they are.",
    .run = run_rescore,
    .fields = QUERY_RUN | QUERY_PRODUCT,
};
