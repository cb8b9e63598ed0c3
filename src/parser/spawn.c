/* spawn.c - a child inherits no descriptor of the store and no key from the environment. */
#include "parser/spawn.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno value. */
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

bool parser_spawn(pid_t *pid, int *fd, GError **error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start a parser: %s", g_strerror(errno));

    int failure = spawn(pid, ends[1]);

    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return fail(error, "cannot start a parser: %s", g_strerror(failure));
    }
    *fd = ends[0];
    return true;
}

int parser_reap(pid_t pid)
{
    int status = 0;

    kill(pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
