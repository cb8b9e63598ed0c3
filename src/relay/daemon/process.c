/* process.c - the lab's end of a keeper's lifeline, and of the pipe for its server's output. */
#include "relay/daemon/process.h"

#include "base/clock.h"
#include "base/lookup.h"
#include "relay/daemon/keeper.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_START (10 * MINUTE)
#define KNOCK_INTERVAL (25 * MILLISECOND)

enum {
    OUTPUT_KEPT_BYTES = 8 << 10
};

struct process {
    struct process_options options;
    pid_t keeper;
    int lifeline; /* readable once the keeper has ended */
    int output;
    GString *said;
    struct event *readable, *ended, *timer;

    int knock; /* a connection that waits for the reply to a ping, or -1 */
    usec_t awaited_since;
};

/* Returns false at the end of the output. That comes with the keeper's end, even if a worker that
 * has outlived a killed keeper holds the pipe open. */
static bool read_output(struct process *process)
{
    struct pollfd sources[] = { { process->output, POLLIN, 0 }, { process->lifeline, POLLIN, 0 } };
    char buffer[OUTPUT_KEPT_BYTES];

    if (poll(sources, G_N_ELEMENTS(sources), -1) < 0)
        return errno == EINTR;
    ssize_t len = sources[0].revents ? read(process->output, buffer, sizeof buffer) : 0;

    for (ssize_t i = 0; i < len; i++)
        g_string_append_c(process->said, buffer[i] ? buffer[i] : '?');
    key_mask(process->said->str, process->said->len, process->options.key);
    if (process->said->len > OUTPUT_KEPT_BYTES)
        g_string_erase(process->said, 0, (gssize)(process->said->len - OUTPUT_KEPT_BYTES));
    return len > 0 || (len < 0 && errno == EINTR);
}

static void report_end(struct process *process)
{
    event_del(process->readable);
    event_del(process->ended);
    event_del(process->timer);
    process->options.changed(false, process->options.context);
}

static void on_output(G_GNUC_UNUSED int pipe, G_GNUC_UNUSED short what, void *process)
{
    if (!read_output(process))
        report_end(process);
}

static int connect_to(const struct process_options *options)
{
    struct sockaddr_un path = { AF_UNIX, "" };
    struct sockaddr_in port = { AF_INET, htons(options->port),
                                .sin_addr = { htonl(INADDR_LOOPBACK) } };
    struct timeval patience = timeval_of(KNOCK_INTERVAL);
    int fd = socket(options->socket ? AF_UNIX : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    g_strlcpy(path.sun_path, options->socket ? options->socket : "", sizeof path.sun_path);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if ((options->socket ? connect(fd, (struct sockaddr *)&path, sizeof path)
                         : connect(fd, (struct sockaddr *)&port, sizeof port)) == 0)
        return fd;
    close(fd);
    return -1;
}

static void hang_up(struct process *process)
{
    if (process->knock >= 0)
        close(process->knock);
    process->knock = -1;
}

/* spamd and rspamd listen long before they have read their rules. */
static bool answers(struct process *process)
{
    const char *ping = process->options.ping;
    char reply[1 << 10];

    if (process->knock < 0) {
        process->knock = connect_to(&process->options);
        if (process->knock < 0)
            return false;
        if (ping)
            send(process->knock, ping, strlen(ping), MSG_NOSIGNAL);
    }
    ssize_t len = ping ? recv(process->knock, reply, sizeof reply, MSG_DONTWAIT) : 1;
    if (len >= 0 || errno != EAGAIN)
        hang_up(process);
    return len > 0;
}

static void on_timer(G_GNUC_UNUSED int none, G_GNUC_UNUSED short what, void *context)
{
    struct process *process = context;

    if (answers(process)) {
        event_del(process->timer);
        process->options.changed(true, process->options.context);
    } else if (steady_now() - process->awaited_since > LONGEST_START) {
        g_autofree char *time = duration_format(LONGEST_START);

        g_string_append_printf(process->said, "\n(it did not answer within %s)\n", time);
        report_end(process);
    }
}

void process_await(struct process *process)
{
    struct timeval interval = timeval_of(KNOCK_INTERVAL);

    process->awaited_since = steady_now();
    event_add(process->timer, &interval);
}

static bool spawn_keeper(struct process *process, int lifeline, int output, GError **error)
{
    const struct process_options *options = &process->options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GError) problem = NULL;

    g_strv_builder_add_many(words, "/proc/self/exe", KEEPER_NAME, options->folder,
                            options->offline ? KEEPER_OFFLINE : KEEPER_ONLINE, NULL);
    g_strv_builder_addv(words, (const char **)options->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    return g_spawn_async_with_fds(options->directory, argv, options->environment,
                                  G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                  NULL, &process->keeper, lifeline, output, output, &problem) ||
           fail(error, "%s", problem->message);
}

static void close_both(int one, int other)
{
    if (one >= 0)
        close(one);
    if (other >= 0)
        close(other);
}

struct process *process_start(struct event_base *base, const struct process_options *options,
                              GError **error)
{
    g_autofree struct process *process = g_new(struct process, 1);
    int lifeline[2] = { -1, -1 }, output[2] = { -1, -1 };
    bool started = false;

    *process = (struct process){ *options, .knock = -1 };
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) != 0 ||
        pipe2(output, O_CLOEXEC) != 0)
        fail(error, "%s", g_strerror(errno));
    else
        started = spawn_keeper(process, lifeline[1], output[1], error);
    close_both(lifeline[1], output[1]);
    if (!started) {
        close_both(lifeline[0], output[0]);
        return NULL;
    }
    process->lifeline = lifeline[0];
    process->output = output[0];
    process->said = g_string_new(NULL);
    process->readable = event_new(base, process->output, EV_READ | EV_PERSIST, on_output, process);
    process->ended = event_new(base, process->lifeline, EV_READ | EV_PERSIST, on_output, process);
    process->timer = event_new(base, -1, EV_PERSIST, on_timer, process);
    event_add(process->readable, NULL);
    event_add(process->ended, NULL);
    process_await(process);
    return g_steal_pointer(&process);
}

const char *process_output(const struct process *process)
{
    return process->said->str;
}

bool process_stop(struct process *process)
{
    int status = -1;
    bool asked = send(process->lifeline, "", 1, MSG_NOSIGNAL) == 1;

    event_free(process->readable);
    event_free(process->ended);
    event_free(process->timer);
    hang_up(process);
    /* A server that could not print its farewell would not end by itself. */
    while (asked && read_output(process))
        continue;
    close_both(process->lifeline, process->output);
    while (waitpid(process->keeper, &status, 0) < 0 && errno == EINTR)
        continue;
    g_string_free(process->said, TRUE);
    g_free(process);
    return status == 0;
}
