/* cmd_rescore.c - spamlab rescore: the verdicts again, from the evidence and today's settings. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/text.h"
#include "intake/intake.h"
#include "lab/lab.h"
#include "lab/testing/rescore.h"
#include "partial/offline.h"
#include "relay/revise.h"

#include <inttypes.h>
#include <stdio.h>

static bool run(struct invocation *call, GError **error)
{
    gboolean dry_run = FALSE;
    const GOptionEntry options[] = {
        FLAG_OPTION("dry-run", &dry_run, "Only say what would change"),
        G_OPTION_ENTRY_NULL,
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
    .run = run,
    .fields = QUERY_RUN | QUERY_PRODUCT,
};
