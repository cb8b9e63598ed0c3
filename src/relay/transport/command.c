/* command.c - a program that is started for each mail, and reads it from its standard input. */
#include "relay/transport/exchange.h"

#include "base/lookup.h"
#include "mail/scan.h"
#include "relay/answer.h"
#include "relay/pipe_command.h"
#include "relay/program.h"
#include "relay/training/memory.h"

#include <errno.h>
#include <unistd.h>

/* A learner that is killed in the middle of a lesson may be left with a broken memory. */
#define LESSON_GRACE (10 * SECOND)

struct commander {
    struct calls calls;
    struct event_base *base;
    const char *folder; /* the lab's, in which commands run */
    const char *state;  /* NULL if nothing will be run */
    char **environment;
    usec_t timeout;
    int hold; /* on the state, for each lesson to inherit */
};

struct job {
    struct call call;
    bool is_lesson;
    struct pipe_command *command;
    struct event *failed; /* in place of a command that could not be started */
};

static void release(struct call *call)
{
    struct job *job = (struct job *)call;

    if (job->is_lesson && !call->ended && job->command)
        pipe_command_wait(job->command, LESSON_GRACE);
    pipe_command_free(job->command);
    g_clear_pointer(&job->failed, event_free);
}

static char **environment_for(const struct commander *commander, const struct transport_mail *mail)
{
    char **variables = g_strdupv(commander->environment);

    variables = g_environ_setenv(variables, "SPAMLAB_ID", mail->id, TRUE);
    variables = g_environ_setenv(variables, "SENDER", mail->sender, TRUE);
    variables = g_environ_setenv(variables, "RECIPIENT", mail->recipient, TRUE);
    variables = g_environ_setenv(variables, "CLIENT_ADDRESS", ip_text(&mail->origin->ip).str, TRUE);
    variables = g_environ_setenv(variables, "CLIENT_HOSTNAME", client_name(mail->origin), TRUE);
    return g_environ_setenv(variables, "CLIENT_HELO", mail->origin->helo, TRUE);
}

static struct span last_line(struct span text)
{
    return span_after_last(span_trim(text), '\n');
}

static GString *without_key(const struct call *call, struct span printed)
{
    const char *variable = call->calls->product->password_env;
    const char *key = variable ? g_getenv(variable) : NULL;
    GString *text = g_string_new_len(printed.data, (gssize)printed.len);

    if (key && *key)
        key_mask(text->str, text->len, key);
    return text;
}

static void on_ended(const struct pipe_result *result, void *context)
{
    struct job *job = context;
    struct call *call = &job->call;
    g_autoptr(GString) output = without_key(call, result->output);
    g_autoptr(GString) errors = without_key(call, result->errors);
    struct span said = last_line(span_of_string(errors));
    g_autofree char *exited = g_strdup_printf("exited with %d", result->status);
    bool failed = result->failure || (job->is_lesson && result->status != 0);

    call->end.step = SMTP_STEP_END_OF_DATA;
    call_log(call, '*', span_of_string(errors));
    if (!job->is_lesson) {
        g_string_printf(call->answer, "exit %d\n", result->status);
        call_keep_output(call, span_of_string(output));
    }
    call_end(call, failed ? SMTP_NO_REPLY : SMTP_ACCEPTED, "%s%s%.*s",
             result->failure ? result->failure : exited, said.len ? ": " : "",
             (int)MIN(said.len, 120), said.len ? said.data : "");
    call_finish(call);
}

static void on_failed(G_GNUC_UNUSED int none, G_GNUC_UNUSED short what, void *call)
{
    call_finish(call);
}

static void start(struct commander *commander, struct job *job, const char *const *words)
{
    const struct transport_mail *mail = job->call.mail;
    g_auto(GStrv) argv = program_expand(words, STATE_PLACEHOLDER, commander->state),
                  variables = environment_for(commander, mail);
    g_autoptr(GString) input = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    pipe_append_mail(input, mail->stamp);
    pipe_append_mail(input, span_of_bytes(mail->content));
    struct pipe_request request = { argv,
                                    span_of_string(input),
                                    commander->timeout,
                                    2 * input->len + ANSWER_MAX_BYTES,
                                    variables,
                                    commander->folder,
                                    .keep_errors = true,
                                    .bequest = job->is_lesson ? commander->hold : 0 };
    job->command = pipe_command_start(commander->base, &request, on_ended, job, &error);
    if (job->command)
        return;
    bool is_ours = errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EAGAIN;
    call_end(&job->call, is_ours ? SMTP_OUR_FAULT : SMTP_NO_REPLY, "%s %s", argv[0],
             error->message);
    job->failed = evtimer_new(commander->base, on_failed, job);
    event_active(job->failed, EV_TIMEOUT, 1);
}

static void command_send(void *self, const struct transport_mail *mail, transport_done_fn *done,
                         void *context)
{
    struct commander *commander = self;
    struct job *job = call_new(&commander->calls, sizeof *job, mail, done, context);

    start(commander, job, commander->calls.product->command.judge);
}

static void command_learn(void *self, const struct transport_mail *mail, bool spam,
                          transport_done_fn *done, void *context)
{
    struct commander *commander = self;
    const struct filter_command *command = &commander->calls.product->command;
    struct job *job = call_new(&commander->calls, sizeof *job, mail, done, context);

    job->is_lesson = true;
    if (commander->hold < 0)
        commander->hold = memory_hold(commander->state);
    start(commander, job, spam ? command->learn_spam : command->learn_ham);
}

static bool prepare_state(const struct commander *commander, GError **error)
{
    const char *const *words = commander->calls.product->command.prepare;

    if (g_mkdir_with_parents(commander->state, 0700) != 0)
        return fail(error, "cannot make %s: %s", commander->state, g_strerror(errno));
    g_autoptr(GDir) folder = g_dir_open(commander->state, 0, NULL);
    if (!words || (folder && g_dir_read_name(folder)))
        return true;

    g_auto(GStrv) argv = program_expand(words, STATE_PLACEHOLDER, commander->state);
    g_autoptr(GError) problem = NULL;
    int status;
    if (g_spawn_sync(commander->folder, argv, commander->environment,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                     &status, &problem) &&
        g_spawn_check_wait_status(status, &problem))
        return true;
    memory_remove(commander->state); /* half a memory must not pass for a whole one */
    return fail(error, "prepare: %s: %s", argv[0], problem->message);
}

static void command_close(void *self)
{
    g_autofree struct commander *commander = self;

    calls_drop(&commander->calls);
    if (commander->hold >= 0)
        close(commander->hold);
    g_strfreev(commander->environment);
}

static void *command_open(const struct transport_options *options, GError **error)
{
    const struct full_product *product = options->product->full;
    const struct filter_command *command = &product->command;
    const char *folder = options->settings->folder;

    if (!program_check(options->settings, command->judge, error) ||
        !program_check(options->settings, command->learn_spam, error) ||
        !program_check(options->settings, command->learn_ham, error) ||
        !program_check(options->settings, command->prepare, error))
        return NULL;
    struct commander *commander = g_new(struct commander, 1);
    *commander = (struct commander){
        { product, .release = release },
        options->base,
        folder,
        options->state,
        options->state ? program_environment(options->settings, product, options->state) : NULL,
        options->timeout ? options->timeout : CALL_TIMEOUT,
        .hold = -1
    };
    if (!options->state || prepare_state(commander, error))
        return commander;
    command_close(commander);
    return NULL;
}

const struct transport_ops command_transport = {
    .open = command_open,
    .send = command_send,
    .learn = command_learn,
    .close = command_close,
};
