/* cmd_prune.c - spamlab prune. */
#include "cli/commands.h"
#include "lab/upkeep.h"

static bool read_limit(const char *before, const char *older_than, usec_t *limit, GError **error)
{
    usec_t age;

    if (!before == !older_than)
        return fail_usage(error, "prune needs either --before DATE or --older-than AGE");
    if (before)
        return time_parse(before, limit, NULL, error);
    if (!duration_parse(older_than, &age, error))
        return false;
    *limit = MAX(wall_now() - age, 0);
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *before = NULL;
    g_autofree char *older_than = NULL;
    gboolean dry_run = FALSE;
    usec_t limit = 0;
    const GOptionEntry options[] = {
        TEXT_OPTION("before", &before, "Mail that arrived before this", "DATE"),
        TEXT_OPTION("older-than", &older_than, "Or that is older, such as 90d", "AGE"),
        FLAG_OPTION("dry-run", &dry_run, "Only count"),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 0, 0, error) &&
           read_limit(before, older_than, &limit, error) &&
           command_open(call, dry_run ? LAB_READ | LAB_AS_IS : LAB_WRITE, error) &&
           lab_prune(call->lab, &(struct prune_request){ limit, dry_run }, &call->result, error);
}

const struct command cmd_prune = {
    .name = "prune",
    .summary = "drop the bodies of old mail, and keep the scores",
    .description =
        "  spamlab prune --older-than 90d\n"
        "\n"
        "Drops the bodies of old mail for good. Headers, labels, evidence and scores stay. Mail\n"
        "is spared if it belongs to an official period, an open dispute or a pending trial.\n"
        "Later runs leave pruned mail out. The store reuses the room but does not shrink; a\n"
        "copy made by backup is smaller.",
    .run = run,
};
