/* cmd_serve.c - spamlab serve: the continuous test. */
#include "cli/commands.h"

#include "base/log.h"
#include "run/runner.h"

static bool has_live_feed(const settings_t *settings)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->listen || feed->maildir)
            return true;
    }
    return false;
}

static bool run(struct invocation *call, GError **error)
{
    struct run_request request = { .lab = call->lab, .name = RUN_LIVE, .live = true };

    if (!command_parse(call, NULL, 0, 0, error))
        return false;
    g_autoptr(settings_t) settings = settings_load(call->lab, error);
    if (!settings)
        return false;
    if (!has_live_feed(settings))
        log_warning("no feed has \"listen\" or \"maildir\", so no new mail can arrive");
    return runner_execute(&request, settings, error);
}

const struct command cmd_serve = {
    .name = "serve",
    .summary = "test live mail as it arrives",
    .description =
        "Takes mail from the feeds that have \"listen\" or \"maildir\", stores it, and puts it to "
        "all\n"
        "products at once, as the run \"live\". SIGHUP reloads the settings; bad ones are refused\n"
        "and the old ones stay. SIGTERM ends it cleanly.\n"
        "\n"
        "  spamlab -C /var/lib/spamlab serve",
    .run = run,
};
