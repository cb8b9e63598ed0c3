/* pool.c - keeps several mails on their way to each child. A child answers in order, so
 * when it dies, the first mail without an answer is the one that it was reading. */
#include "parser/pool.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILDREN_MAX = 4,
    JOBS_PER_CHILD = 32,
    WAITING_MAX_BYTES = 8 << 20,
    ANSWER_MAX_BYTES = 128 << 20,
    WRITE_MAX_BYTES = 256 << 10,
    SILENCE_MAX_SECONDS = 120, /* for a child that is stopped, and so uses no CPU */
};

struct job {
    enum parser_task task;
    GBytes *mail;
    parsed_fn *done;
    void *context;
    bool second_try;
};

struct child {
    struct parser_pool *pool;
    struct bufferevent *channel; /* NULL while there is no process */
    pid_t pid;
    bool confined;
    GQueue jobs;
};

struct parser_pool {
    struct event_base *base;
    struct event *dispatch;
    GQueue waiting;
    size_t jobs, bytes; /* in all the pool */
    struct child *children;
    unsigned child_count;
};

/* Runs this program's hidden command "parser", which inherits no descriptor of the store and no key
 * from the environment. Returns 0 or an errno value. */
static int spawn(pid_t *pid, int input)
{
    const char *libraries = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *setting = libraries ? g_strconcat("LD_LIBRARY_PATH=", libraries, NULL) : NULL;
    char *environment[] = { setting, NULL };
    char *arguments[] = { "spamlab", "parser", NULL };
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    /* In a group of its own, so that Ctrl-C is not taken for a crash on some mail. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);

    /* This path still leads to the same program after an upgrade has replaced its file. */
    int failure = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, arguments, environment);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void job_free(void *pointer)
{
    struct job *job = pointer;

    g_bytes_unref(job->mail);
    g_free(job);
}

static void finish(struct parser_pool *pool, struct job *job, enum parse_result result,
                   struct span answer, const char *problem)
{
    pool->jobs--;
    pool->bytes -= g_bytes_get_size(job->mail);
    job->done(result, answer, problem, job->context);
    job_free(job);
}

/* Kills the process if it still runs, and returns its status as waitpid gives it. */
static int stop_child(struct child *child)
{
    int status = 0;

    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    g_clear_pointer(&child->channel, bufferevent_free);
    child->confined = false;
    return status;
}

static char *describe_death(int status)
{
    if (!WIFSIGNALED(status))
        return g_strdup_printf("the parser ended with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGPROF)
        return g_strdup_printf("the parser needed more than %d s", PARSER_MAX_SECONDS);
    return g_strdup_printf("the parser crashed or needed more than %d MB (%s)",
                           PARSER_MAX_MEGABYTES, g_strsignal(WTERMSIG(status)));
}

/* Something else may have killed the child, so a mail is blamed only for its second death. */
static void bury_child(struct child *child)
{
    struct parser_pool *pool = child->pool;
    bool confined = child->confined;
    int status = stop_child(child);
    struct job *suspect = g_queue_pop_head(&child->jobs);
    g_autofree char *problem = describe_death(status);

    while (child->jobs.length > 0)
        g_queue_push_head(&pool->waiting, g_queue_pop_tail(&child->jobs));
    event_active(pool->dispatch, 0, 0);
    if (!suspect)
        return;
    if (!confined) {
        finish(pool, suspect, PARSE_OUR_FAULT, span_of(NULL), "the parser could not start");
    } else if (suspect->second_try || (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)) {
        finish(pool, suspect, PARSE_CRASHED, span_of(NULL), problem);
    } else {
        suspect->second_try = true;
        g_queue_push_head(&pool->waiting, suspect);
    }
}

/* False if nothing was asked. */
static bool take_answer(struct child *child, struct span answer)
{
    if (!child->confined) {
        child->confined = true;
        return true;
    }
    if (child->jobs.length == 0)
        return false;
    finish(child->pool, g_queue_pop_head(&child->jobs), PARSE_DONE, answer, NULL);
    return true;
}

static void on_readable(struct bufferevent *channel, void *context)
{
    struct evbuffer *input = bufferevent_get_input(channel);
    struct child *child = context;
    struct parser_frame head;

    while (evbuffer_copyout(input, &head, sizeof head) == sizeof head) {
        size_t len = sizeof head + head.len;

        if (head.len <= ANSWER_MAX_BYTES && evbuffer_get_length(input) < len)
            break;

        const char *frame = (const char *)evbuffer_pullup(input, (ev_ssize_t)len);

        if (!frame || !take_answer(child, (struct span){ frame + sizeof head, head.len })) {
            bury_child(child);
            return;
        }
        evbuffer_drain(input, len);
    }
    if (child->jobs.length == 0)
        bufferevent_disable(channel, EV_READ);
    if (child->pool->waiting.length > 0)
        event_active(child->pool->dispatch, 0, 0);
}

static void on_trouble(struct bufferevent *channel, short what, void *child)
{
    /* Answers that came before a failed write are still to be read, up to the end of input. */
    if ((what & BEV_EVENT_WRITING) && (bufferevent_get_enabled(channel) & EV_READ))
        return;
    bury_child(child);
}

/* Returns 0 or an errno value. */
static int start_child(struct child *child)
{
    const struct timeval patience = { .tv_sec = SILENCE_MAX_SECONDS };
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    int failure = spawn(&child->pid, ends[1]);

    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    evutil_make_socket_nonblocking(ends[0]);
    child->channel = bufferevent_socket_new(child->pool->base, ends[0], BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(child->channel, on_readable, NULL, on_trouble, child);
    bufferevent_set_timeouts(child->channel, &patience, NULL);
    bufferevent_set_max_single_write(child->channel, WRITE_MAX_BYTES);
    return 0;
}

static void release_mail(G_GNUC_UNUSED const void *data, G_GNUC_UNUSED size_t len, void *mail)
{
    g_bytes_unref(mail);
}

static void send_job(struct child *child, struct job *job)
{
    struct evbuffer *output = bufferevent_get_output(child->channel);
    struct span mail = span_of_bytes(job->mail);
    struct parser_frame head = { job->task, (uint32_t)mail.len };

    evbuffer_add(output, &head, sizeof head);
    if (mail.len > 0)
        evbuffer_add_reference(output, mail.data, mail.len, release_mail, g_bytes_ref(job->mail));
    if (child->jobs.length == 0)
        bufferevent_enable(child->channel, EV_READ);
    g_queue_push_tail(&child->jobs, job);
}

/* A start costs as much as a hundred mails. So while one child is starting, and has room, no other
 * is started. */
static struct child *least_busy(struct parser_pool *pool)
{
    struct child *best = pool->children;
    bool may_start = true;

    for (struct child *child = best; child < pool->children + pool->child_count; child++) {
        if ((child->channel || may_start) && child->jobs.length < best->jobs.length)
            best = child;
        may_start &= !child->channel || child->confined || child->jobs.length == JOBS_PER_CHILD;
    }
    return best;
}

/* Mail that a callback submits meanwhile waits for the next turn of the loop. */
static void on_dispatch(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *context)
{
    struct parser_pool *pool = context;

    for (guint left = pool->waiting.length; left > 0; left--) {
        struct child *child = least_busy(pool);

        if (child->jobs.length == JOBS_PER_CHILD)
            return;

        struct job *job = g_queue_pop_head(&pool->waiting);
        int failure = child->channel ? 0 : start_child(child);
        g_autofree char *problem =
            failure ? g_strconcat("cannot start a parser: ", g_strerror(failure), NULL) : NULL;

        if (problem)
            finish(pool, job, PARSE_OUR_FAULT, span_of(NULL), problem);
        else
            send_job(child, job);
    }
}

struct parser_pool *parser_pool_new(struct event_base *base, unsigned children)
{
    struct parser_pool *pool = g_new0(struct parser_pool, 1);

    /* A write to a child that has died must be an error, not the end of this process. */
    signal(SIGPIPE, SIG_IGN);
    pool->base = base;
    pool->dispatch = event_new(base, -1, 0, on_dispatch, pool);
    pool->child_count = children ? children : MIN(g_get_num_processors(), CHILDREN_MAX);
    pool->children = g_new0(struct child, pool->child_count);
    for (unsigned i = 0; i < pool->child_count; i++)
        pool->children[i].pool = pool;
    return pool;
}

void parser_pool_free(struct parser_pool *pool)
{
    if (!pool)
        return;
    for (unsigned i = 0; i < pool->child_count; i++) {
        if (pool->children[i].channel)
            stop_child(&pool->children[i]);
        g_queue_clear_full(&pool->children[i].jobs, job_free);
    }
    g_queue_clear_full(&pool->waiting, job_free);
    event_free(pool->dispatch);
    g_free(pool->children);
    g_free(pool);
}

void parser_pool_submit(struct parser_pool *pool, enum parser_task task, GBytes *request,
                        parsed_fn *done, void *context)
{
    struct job job = { task, g_bytes_ref(request), done, context, false };

    g_queue_push_tail(&pool->waiting, g_memdup2(&job, sizeof job));
    pool->jobs++;
    pool->bytes += g_bytes_get_size(request);
    event_active(pool->dispatch, 0, 0);
}

bool parser_pool_is_full(const struct parser_pool *pool)
{
    return pool->jobs >= (size_t)pool->child_count * JOBS_PER_CHILD ||
           pool->bytes >= WAITING_MAX_BYTES;
}
