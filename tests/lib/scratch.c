/* scratch.c - making and removing temporary labs. */
#include "scratch.h"
#include "unit.h"

#include <ftw.h>
#include <stdio.h>

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *file,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

scratch_t scratch_new(void)
{
    scratch_t scratch = { .folder = g_dir_make_tmp("spamlab-XXXXXX", NULL) };

    assert_non_null(scratch.folder);
    scratch.store = store_open(scratch.folder, STORE_WRITE, NULL);
    assert_non_null(scratch.store);
    return scratch;
}

void scratch_clear(scratch_t *scratch)
{
    store_close(scratch->store);
    nftw(scratch->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    g_free(scratch->folder);
}

settings_t *settings_from(const char *text, GError **error)
{
    g_auto(scratch_t) scratch = { .folder = g_dir_make_tmp("spamlab-XXXXXX", NULL) };
    g_autofree char *path = g_build_filename(scratch.folder, SETTINGS_FILE, NULL);

    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return settings_load(scratch.folder, error);
}
