/* keeper.c - orphans fall to it, so it finds even a worker that has left its process group. */
#include "relay/daemon/keeper.h"

#include "relay/training/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE (5 * SECOND)

struct keeper {
    pid_t server; /* 0 once it has ended */
    int status;   /* of that end */
    int deaths;   /* readable when a child has ended */
};

/* Settings turn off the outside tests that are known. This stops any plugin's too. */
static bool cut_network(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket),
                                           1, SCMP_A0(SCMP_CMP_NE, AF_UNIX))
                        : -ENOMEM;

    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

/* In case the keeper is killed too. When one end of its pipe closes, the kernel signals the owner
 * of the other, which here is the caller's process group. PR_SET_PDEATHSIG would reach no worker,
 * and lapses when a server changes its user, as spamd does. */
static bool tie_group_to(const int tether[2])
{
    for (int i = 0; i < 2; i++)
        if (fcntl(tether[i], F_SETOWN, -getpid()) != 0 ||
            fcntl(tether[i], F_SETSIG, SIGKILL) != 0 || fcntl(tether[i], F_SETFL, O_ASYNC) != 0)
            return false;
    return true;
}

G_GNUC_NORETURN static void become_server(char **argv, bool offline, const int tether[2])
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setpgid(0, 0);
    if (tie_group_to(tether) && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
        (!offline || cut_network()))
        execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "%s could not be started: %s\n", argv[0], g_strerror(errno));
    _exit(1);
}

/* Returns whether any child is left. */
static bool reap(struct keeper *keeper)
{
    struct signalfd_siginfo death;
    int status;
    pid_t pid;

    while (read(keeper->deaths, &death, sizeof death) > 0)
        continue;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == keeper->server) {
            keeper->server = 0;
            keeper->status = status;
        }
    }
    return pid == 0;
}

static void await_death(const struct keeper *keeper)
{
    poll(&(struct pollfd){ keeper->deaths, POLLIN, 0 }, 1, 50);
}

static void kill_children(void)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    g_autofree char *ours = g_strdup_printf("\nPPid:\t%d\n", getpid());

    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_build_filename("/proc", name, "status", NULL), *status = NULL;
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);

        if (pid > 0 && g_file_get_contents(path, &status, NULL, NULL) && strstr(status, ours))
            kill(pid, SIGKILL);
    }
}

/* Returns whether the server ended without force. */
static bool stop_server(struct keeper *keeper)
{
    kill(keeper->server, SIGTERM);
    for (usec_t end = steady_now() + GRACE; reap(keeper) && keeper->server && steady_now() < end;)
        await_death(keeper);
    return !keeper->server;
}

/* Waits for the server's end or the lab's word. */
static void watch(struct keeper *keeper)
{
    struct pollfd sources[] = { { STDIN_FILENO, POLLIN, 0 }, { keeper->deaths, POLLIN, 0 } };

    while (reap(keeper) && keeper->server && !sources[0].revents)
        poll(sources, G_N_ELEMENTS(sources), -1);
}

static bool lab_is_gone(void)
{
    struct pollfd lab = { STDIN_FILENO, POLLIN, 0 };

    return poll(&lab, 1, 0) == 1 && read(STDIN_FILENO, &(char){ 0 }, 1) == 0;
}

int keeper_main(char **argv)
{
    struct keeper keeper = { 0 };
    sigset_t signals;
    int tether[2];

    if (g_strv_length(argv) < 4)
        return 2;
    /* A signal for all of the lab's processes, as from a terminal, is the lab's to act on. */
    setsid();
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    prctl(PR_SET_NAME, KEEPER_NAME);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || pipe2(tether, O_CLOEXEC) != 0 ||
        (keeper.deaths = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
        (keeper.server = fork()) < 0) {
        perror(KEEPER_NAME);
        return 1;
    }
    if (keeper.server == 0)
        become_server(argv + 3, g_str_equal(argv[2], KEEPER_OFFLINE), tether);

    watch(&keeper);
    bool died = !keeper.server, stopped = !died && stop_server(&keeper);
    for (; reap(&keeper); await_death(&keeper))
        kill_children();
    if (died && WIFEXITED(keeper.status))
        dprintf(STDERR_FILENO, "\n(it exited with %d)\n", WEXITSTATUS(keeper.status));
    else if (died)
        dprintf(STDERR_FILENO, "\n(it was killed by signal %d)\n", WTERMSIG(keeper.status));
    if (lab_is_gone())
        memory_remove(argv[1]);
    return stopped ? 0 : 1;
}
