/* backup.c - builds the copy in a folder beside the target, and renames that. */
#include "store/backup.h"

#include "conf/settings.h"
#include "store/env.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATA_PATH STORE_FOLDER "/" STORE_DATA_FILE

static bool is_vacant(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    return folder ? !g_dir_read_name(folder) : !g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool copy_settings(const char *lab, const char *draft, GError **error)
{
    g_autofree char *from = g_build_filename(lab, SETTINGS_FILE, NULL);
    g_autofree char *to = g_build_filename(draft, SETTINGS_FILE, NULL);
    g_autofree char *text = NULL;
    gsize len;

    return g_file_get_contents(from, &text, &len, error) &&
           g_file_set_contents_full(to, text, (gssize)len, G_FILE_SET_CONTENTS_DURABLE, 0600,
                                    error);
}

/* Returns 0, an errno, or one of LMDB's codes. */
static int copy_store(store_t *store, const char *draft)
{
    g_autofree char *folder = g_build_filename(draft, STORE_FOLDER, NULL);
    g_autofree char *path = g_build_filename(draft, DATA_PATH, NULL);
    int file = mkdir(folder, 0700) ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0)
        return errno;
    int status = mdb_env_copyfd2(store->env, file, MDB_CP_COMPACT);
    if (status == 0 && (fsync(file) != 0 || !sync_folder(folder) || !sync_folder(draft)))
        status = errno;
    close(file);
    return status;
}

static void remove_draft(const char *draft)
{
    static const char *const parts[] = { DATA_PATH, STORE_FOLDER, SETTINGS_FILE, "" };

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = g_build_filename(draft, parts[i], NULL);

        remove(path);
    }
}

bool store_backup(store_t *store, const char *lab, const char *target, GError **error)
{
    g_autofree char *place = g_canonicalize_filename(target, NULL);
    g_autofree char *parent = g_path_get_dirname(place);
    g_autofree char *draft = g_strconcat(place, ".unfinished-XXXXXX", NULL);

    if (!is_vacant(place))
        return fail_usage(error, "%s is there already; name a new folder", target);
    if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(draft))
        return fail(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
    if (copy_settings(lab, draft, error)) {
        int status = copy_store(store, draft);

        if (status == 0 && (rename(draft, place) != 0 || !sync_folder(parent)))
            status = errno;
        if (status == 0)
            return true;
        fail(error, "cannot copy the store to %s: %s", target, mdb_strerror(status));
    }
    remove_draft(draft);
    return false;
}
