/* cmd_verify.c - spamlab verify. */
#include "cli/commands.h"
#include "lab/upkeep.h"

#include <signal.h>
#include <unistd.h>

/* LMDB trusts its pages, and follows a damaged one wherever it points. */
static void on_crash(G_GNUC_UNUSED int number)
{
    static const char message[] = "spamlab: the store is damaged: reading it caused a crash\n";

    G_GNUC_UNUSED ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(ERROR_FAILED);
}

static bool run(struct invocation *call, GError **error)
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
    .run = run,
};
