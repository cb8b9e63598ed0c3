/* faults.c - a library for LD_PRELOAD that makes writes and syncs of a store's data file fail.
 *
 *   FAULT_LOG    a file that gets one letter for each such call: w, s, or ! where it was failed
 *   FAULT_AT     a file that holds N: the Nth call of the process fails with EIO. After a sync,
 *                only the meta page and two more writes count: a commit's others fail alike
 *   FAULT_WHILE  while this file exists, all of them fail with ENOSPC */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_store(int fd)
{
    char link[64], path[4096] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/store/data.mdb");
}

static int open_named(const char *variable, int flags)
{
    const char *path = getenv(variable);

    return path ? open(path, flags | O_CLOEXEC, 0600) : -1;
}

/* -1 if the file is not there. */
static long number_in(const char *variable)
{
    char text[32] = "";
    int file = open_named(variable, O_RDONLY);

    if (file < 0)
        return -1;
    long number = read(file, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : 0;
    close(file);
    return number;
}

static bool fails(int fd, const char *letter)
{
    static atomic_long calls, writes;

    if (!is_store(fd))
        return false;
    writes = *letter == 'w' ? writes + 1 : 0;

    bool is_due = writes <= 3 && ++calls == number_in("FAULT_AT");
    int cause = is_due ? EIO : number_in("FAULT_WHILE") >= 0 ? ENOSPC : 0;
    int log = open_named("FAULT_LOG", O_WRONLY | O_APPEND | O_CREAT);
    syscall(SYS_write, log, cause ? "!" : letter, 1);
    close(log);
    errno = cause;
    return cause != 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t write(int fd, const void *data, size_t len)
{
    return fails(fd, "w") ? -1 : syscall(SYS_write, fd, data, len);
}

ssize_t pwrite(int fd, const void *data, size_t len, off_t at)
{
    return fails(fd, "w") ? -1 : syscall(SYS_pwrite64, fd, data, len, at);
}

ssize_t writev(int fd, const struct iovec *pieces, int count)
{
    return fails(fd, "w") ? -1 : syscall(SYS_writev, fd, pieces, count);
}

int fdatasync(int fd)
{
    return fails(fd, "s") ? -1 : (int)syscall(SYS_fdatasync, fd);
}

int fsync(int fd)
{
    return fails(fd, "s") ? -1 : (int)syscall(SYS_fsync, fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
