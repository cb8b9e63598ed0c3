/* cmd_status.c - spamlab status: feeds and products at a glance. */
#include "cli/commands.h"

#include "base/text.h"
#include "lab/lab.h"
#include "report/status.h"
#include "store/official/closing.h"

static bool run(struct invocation *call, GError **error)
{
    static const char *const formats[] = { "text", "json", "prometheus", NULL };
    static void (*const writers[])(FILE *, const lab_status_t *) = {
        status_write_text,
        status_write_json,
        status_write_prometheus,
    };
    g_autofree char *name = NULL, *format = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("run", &name, "The run (default: the live one, else the latest)", "RUN"),
        TEXT_OPTION("format", &format, "text, json or prometheus", "FORMAT"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    int writer = format ? words_choose(formats, format, "format", error) : 0;
    if (writer < 0 || !command_open(call, LAB_READ | LAB_AS_IS, error))
        return false;

    g_autoptr(txn_t) txn = store_read(lab_store(call->lab));
    g_autoptr(run_t) chosen = run_official(txn, name, NULL, name ? error : NULL);
    if (name && !chosen)
        return false;
    g_auto(lab_status_t) status = lab_status_read(txn, lab_settings(call->lab), chosen,
                                                  store_has_runner(lab_store(call->lab)));
    if (!txn_check(txn, error))
        return false;
    writers[writer](stdout, &status);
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
    .run = run,
};
