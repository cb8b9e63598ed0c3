#include "base/private_file.h"

#include <errno.h>
#include <fcntl.h>

FILE *private_file_open(const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

    if (!file)
        fail(error, "cannot create %s: %s", path, g_strerror(errno));
    return file;
}

bool private_file_close(FILE **file, const char *path, GError **error)
{
    FILE *closing = g_steal_pointer(file);
    bool written;

    if (!closing)
        return true;
    written = !ferror(closing);
    return (fclose(closing) == 0 && written) ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool private_folder_make(const char *path, GError **error)
{
    g_autoptr(GDir) folder = NULL;

    if (g_mkdir_with_parents(path, 0700) != 0)
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    folder = g_dir_open(path, 0, error);
    return folder &&
           (!g_dir_read_name(folder) || fail(error, "%s is not empty; name a new folder", path));
}
