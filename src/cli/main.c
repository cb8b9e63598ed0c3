/* main.c - the options before the command, and the choice of command. */
#include "config.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "relay/daemon/keeper.h"

#include <errno.h>
#include <locale.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdio.h>

#define COMMANDS(...) ((const struct command *const[]){ __VA_ARGS__, NULL })

/* In the order of --help, which leaves out the job without a title. */
static const struct job {
    const char *title;
    const struct command *const *commands;
} jobs[] = {
    { "Set up a lab", COMMANDS(&cmd_init, &cmd_import, &cmd_presets, &cmd_check, &cmd_wrap) },
    { "Test the products", COMMANDS(&cmd_run, &cmd_serve, &cmd_status, &cmd_runs) },
    { "Read the results", COMMANDS(&cmd_web, &cmd_report, &cmd_diff) },
    { "Get advice", COMMANDS(&cmd_tune, &cmd_hits, &cmd_combine) },
    { "Look into the mail",
      COMMANDS(&cmd_list, &cmd_campaigns, &cmd_explain, &cmd_extract, &cmd_lookup, &cmd_export) },
    { "Correct the labels", COMMANDS(&cmd_review, &cmd_label, &cmd_exclude) },
    { "Hold official tests", COMMANDS(&cmd_period, &cmd_publish, &cmd_feedback, &cmd_dispute,
                                      &cmd_outage, &cmd_withdraw) },
    { "Look after the lab", COMMANDS(&cmd_backup, &cmd_verify, &cmd_prune, &cmd_rescore) },
    { NULL, COMMANDS(&cmd_parser) },
};

static void print_help(void)
{
    puts("Usage: spamlab [-C LAB] COMMAND [ARGUMENTS]\n\n"
         "Tests mail filters, blocklists and reputation services on the same mail.\n"
         "Begin with init, import and run; then open the results with web.\n"
         "Filters are the \"full\" track, and lists and APIs the \"partial\" one.");
    for (const struct job *job = jobs; job->title; job++) {
        printf("\n%s:\n", job->title);
        for (const struct command *const *command = job->commands; *command; command++)
            printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    }
    puts("\nOptions:\n"
         "  -C LAB      the lab's folder (default: the current one)\n"
         "  --help      this text; after a command, that command's\n"
         "  --version   the version\n\n"
         "Exit status: 0 done, 1 failed, 2 bad usage or settings.");
}

static const struct command *find_command(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (const struct job *job = jobs; job < jobs + G_N_ELEMENTS(jobs); job++) {
        for (const struct command *const *command = job->commands; *command; command++) {
            if (g_str_equal((*command)->name, name))
                return *command;
            if (job->title)
                g_ptr_array_add(names, (char *)(*command)->name);
        }
    }
    fail_usage(error, "unknown %s \"%s\"; did you mean \"%s\"? See spamlab --help",
               *name == '-' ? "option" : "command", name,
               *name == '-' ? "-C" : words_nearest((const char *const *)names->pdata, name));
    return NULL;
}

static bool dispatch(char **args, GError **error)
{
    struct invocation call = { .folder = "." };
    char help_option[] = "--help";

    for (; *args && g_str_has_prefix(*args, "-C"); args++) {
        call.folder = (*args)[2] ? *args + 2 : *++args;
        if (!call.folder)
            return fail_usage(error, "-C needs the lab's folder");
    }
    if (!*args)
        return fail_usage(error, "no command given; see spamlab --help");
    if (g_str_equal(*args, "--version")) {
        puts(PACKAGE_STRING);
        return true;
    }
    if (g_str_equal(*args, "help")) {
        args[0] = args[1] ? args[1] : help_option;
        args[1] = args[1] ? help_option : NULL;
    }
    if (g_str_equal(*args, "--help") || g_str_equal(*args, "-h")) {
        print_help();
        return true;
    }
    call.command = find_command(*args, error);
    if (!call.command)
        return false;
    call.args = args + 1;
    call.count = (int)g_strv_length(call.args);

    g_autofree char *usage_name = g_strconcat("spamlab [-C LAB] ", call.command->name, NULL);
    g_set_prgname(usage_name);
    return command_finish(&call, call.command->run(&call, error));
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc > 0 && g_str_equal(*argv, KEEPER_NAME))
        return keeper_main(argv);
    output_init();
    /* Results must not depend on the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A file that may not grow is a full disk, to be reported as such. */
    signal(SIGXFSZ, SIG_IGN);
    /* GLib's pooled threads may still be ending at exit, and would race with its clean-up. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);

    bool done = dispatch(argv + (argc > 0), &error);

    progress_clear();
    /* A reader that has had enough, such as head, is no fault to tell of. */
    if (done && !output_flush())
        done = errno != EPIPE && fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (error)
        log_note("%s", error->message);
    if (done)
        return 0;
    return error && error->domain == SPAMLAB_ERROR ? error->code : ERROR_FAILED;
}
