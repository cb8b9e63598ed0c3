/* memory.c - LAB/state/RUN-CREATED/PRODUCT. */
#include "relay/training/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define LONGEST_LESSON MINUTE

enum {
    OPEN_FOLDERS = 16
};

/* With its time, as a new store in the same lab would count its runs from 1 again. */
static char *folder_of_run(const settings_t *settings, const run_t *run)
{
    g_autofree char *lab = g_canonicalize_filename(settings->folder, NULL);

    return g_strdup_printf("%s/state/%u-%" G_GINT64_FORMAT, lab, run->number, run->created);
}

char *memory_folder(const settings_t *settings, const run_t *run, uint16_t product)
{
    g_autofree char *parent = folder_of_run(settings, run);

    return g_strdup_printf("%s/%u", parent, product);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    (void)remove(path);
    return 0;
}

void memory_remove(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int memory_hold(const char *folder)
{
    int held = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (held >= 0)
        flock(held, LOCK_SH | LOCK_NB);
    return held;
}

static bool is_held(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool held = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

    if (fd >= 0)
        close(fd);
    return held;
}

bool memory_empty(const char *folder, GError **error)
{
    for (usec_t end = steady_now() + LONGEST_LESSON; is_held(folder); g_usleep(10 * MILLISECOND))
        if (steady_now() > end)
            return fail(error,
                        "a learner of an earlier start is still at work in %s. End it, and "
                        "run again",
                        folder);
    memory_remove(folder);
    return access(folder, F_OK) != 0 || fail(error, "cannot remove %s", folder);
}

static bool copy_content(int source, const char *to, uid_t owner)
{
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t len;

    if (target < 0)
        return false;
    while ((len = sendfile(target, source, NULL, INT32_MAX)) > 0)
        continue;
    bool copied = len == 0 && fchown(target, owner, -1) == 0 && fsync(target) == 0;
    return close(target) == 0 && copied;
}

/* The folder may be another user's, whose links must not lead the lab to its own files. */
static bool copy_file(const char *from, const char *to, uid_t owner)
{
    int source = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (source < 0)
        return errno == ELOOP;
    bool copied = fstat(source, &status) == 0 &&
                  (!S_ISREG(status.st_mode) || copy_content(source, to, owner));
    close(source);
    return copied;
}

bool memory_copy(const char *from, const char *to, uid_t owner, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(from, 0, NULL);
    bool copied = entries && g_mkdir_with_parents(to, 0700) == 0;

    for (const char *name; copied && (name = g_dir_read_name(entries));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);

        copied = copy_file(source, target, owner);
    }
    return copied || fail(error, "cannot copy %s to %s: %s", from, to, g_strerror(errno));
}

void memory_forget_run(const settings_t *settings, const run_t *run)
{
    g_autofree char *folder = folder_of_run(settings, run);

    memory_remove(folder);
}
