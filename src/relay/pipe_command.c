/* pipe_command.c - spawns a command, and collects its output on the loop. */
#include "relay/pipe_command.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ERRORS_KEPT_BYTES = 2 << 10,
    ERRORS_MAX_BYTES = 16 << 20,
};

struct pipe_command {
    pid_t pid; /* also its process group's; it is reaped last, so that nobody else gets it */
    int pipe;
    int error_pipe; /* or -1 */
    struct event *readable, *complaining, *exited, *timer;
    GString *output, *errors; /* of the second, only the end */
    size_t error_bytes;
    size_t max_output;
    usec_t timeout;
    pipe_done_fn *done;
    void *context;
};

/* Returns whether there may be more. */
static bool read_errors(struct pipe_command *command)
{
    char buffer[64 << 10];
    GString *errors = command->errors;
    ssize_t len = command->error_pipe < 0 ? 0 : read(command->error_pipe, buffer, sizeof buffer);

    if (len <= 0)
        return false;
    command->error_bytes += (size_t)len;
    g_string_append_len(errors, buffer, len);
    g_string_erase(errors, 0, (gssize)(errors->len - MIN(errors->len, ERRORS_KEPT_BYTES)));
    return true;
}

static void finish(struct pipe_command *command, const char *failure, int status)
{
    read_errors(command); /* what a pipe holds fits the buffer */

    struct pipe_result result = { failure, status, span_of_string(command->output),
                                  span_of_string(command->errors) };

    event_del(command->complaining);
    event_del(command->readable);
    event_del(command->exited);
    event_del(command->timer);
    command->done(&result, command->context);
}

static bool has_exited(const struct pipe_command *command, siginfo_t *child)
{
    *child = (siginfo_t){ 0 };
    return waitid(P_PID, (id_t)command->pid, child, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           child->si_pid;
}

static void on_child(G_GNUC_UNUSED int number, G_GNUC_UNUSED short what, void *context)
{
    struct pipe_command *command = context;
    siginfo_t child;

    if (event_pending(command->readable, EV_READ, NULL) || !has_exited(command, &child))
        return;

    g_autofree char *failure = NULL;

    if (child.si_code != CLD_EXITED)
        failure = g_strdup_printf("was killed by signal %d", child.si_status);
    finish(command, failure, child.si_status);
}

static void on_output(int pipe, G_GNUC_UNUSED short what, void *context)
{
    struct pipe_command *command = context;
    char buffer[64 << 10];
    ssize_t len = read(pipe, buffer, sizeof buffer);

    if (len == 0) {
        event_del(command->readable);
        event_active(command->exited, EV_SIGNAL, 1);
    } else if (len > 0 && command->output->len + (size_t)len > command->max_output) {
        finish(command, "printed too much", 0);
    } else if (len > 0) {
        g_string_append_len(command->output, buffer, len);
    }
}

static void on_errors(G_GNUC_UNUSED int pipe, G_GNUC_UNUSED short what, void *context)
{
    struct pipe_command *command = context;

    if (!read_errors(command))
        event_del(command->complaining);
    else if (command->error_bytes > ERRORS_MAX_BYTES)
        finish(command, "printed too much to standard error", 0);
}

static void on_timeout(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *context)
{
    struct pipe_command *command = context;
    g_autofree char *time = duration_format(command->timeout);
    g_autofree char *failure = g_strconcat("timed out after ", time, NULL);

    finish(command, failure, 0);
}

/* Like posix_spawn, these two return an error number. */
static int spawn(pid_t *pid, const struct pipe_request *request, int input, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;

    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

    if (errors >= 0)
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (request->bequest > 0)
        posix_spawn_file_actions_adddup2(&actions, request->bequest, request->bequest);
    if (request->folder)
        posix_spawn_file_actions_addchdir_np(&actions, request->folder);
    int problem = posix_spawnp(pid, request->argv[0], &actions, &attributes, request->argv,
                               request->environment ? request->environment : environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return problem;
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* The input is a file in memory, so a command that stops reading blocks nobody. */
static int spawn_with_files(struct pipe_command *command, const struct pipe_request *request)
{
    int input = memfd_create("mail", MFD_CLOEXEC), problem;
    int output[] = { -1, -1 }, errors[] = { -1, -1 };

    if (input < 0)
        return errno;
    if (pwrite(input, request->input.data, request->input.len, 0) != (ssize_t)request->input.len)
        problem = ENOMEM;
    else if (pipe2(output, O_CLOEXEC) < 0 ||
             (request->keep_errors &&
              (pipe2(errors, O_CLOEXEC) < 0 || fcntl(errors[0], F_SETFL, O_NONBLOCK) < 0)))
        problem = errno;
    else
        problem = spawn(&command->pid, request, input, output[1], errors[1]);
    command->pipe = output[0];
    command->error_pipe = errors[0];
    close_if_open(output[1]);
    close_if_open(errors[1]);
    close(input);
    return problem;
}

static void close_files(const struct pipe_command *command)
{
    close_if_open(command->pipe);
    close_if_open(command->error_pipe);
}

struct pipe_command *pipe_command_start(struct event_base *base, const struct pipe_request *request,
                                        pipe_done_fn *done, void *context, GError **error)
{
    struct timeval delay = timeval_of(request->timeout);
    struct pipe_command *command = g_new(struct pipe_command, 1);

    *command = (struct pipe_command){ .pipe = -1,
                                      .error_pipe = -1,
                                      .max_output = request->max_output,
                                      .timeout = request->timeout,
                                      .done = done,
                                      .context = context };
    int problem = spawn_with_files(command, request);
    if (problem) {
        close_files(command);
        g_free(command);
        fail(error, "could not be started: %s", g_strerror(problem));
        errno = problem;
        return NULL;
    }
    command->output = g_string_new(NULL);
    command->readable = event_new(base, command->pipe, EV_READ | EV_PERSIST, on_output, command);
    command->errors = g_string_new(NULL);
    command->complaining =
        event_new(base, command->error_pipe, EV_READ | EV_PERSIST, on_errors, command);
    command->exited = evsignal_new(base, SIGCHLD, on_child, command);
    command->timer = evtimer_new(base, on_timeout, command);
    event_add(command->readable, NULL);
    if (request->keep_errors)
        event_add(command->complaining, NULL);
    event_add(command->exited, NULL);
    event_add(command->timer, &delay);
    return command;
}

void pipe_command_wait(const struct pipe_command *command, usec_t patience)
{
    siginfo_t child;

    for (usec_t end = steady_now() + patience; !has_exited(command, &child) && steady_now() < end;)
        g_usleep(MILLISECOND);
}

void pipe_append_mail(GString *input, struct span mail)
{
    for (const char *end; mail.len > 0 && (end = memmem(mail.data, mail.len, "\r\n", 2));) {
        g_string_append_c(g_string_append_len(input, mail.data, end - mail.data), '\n');
        span_advance(&mail, (size_t)(end + 2 - mail.data));
    }
    span_append(input, mail);
}

void pipe_command_free(struct pipe_command *command)
{
    if (!command)
        return;
    kill(-command->pid, SIGKILL);
    kill(command->pid, SIGKILL); /* It may have left its group. */
    waitpid(command->pid, NULL, 0);
    event_free(command->readable);
    event_free(command->complaining);
    event_free(command->exited);
    event_free(command->timer);
    close_files(command);
    g_string_free(command->output, TRUE);
    g_string_free(command->errors, TRUE);
    g_free(command);
}
