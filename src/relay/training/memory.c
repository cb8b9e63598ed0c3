/* memory.c - LAB/state/RUN-CREATED/PRODUCT. */
#include "relay/training/training.h"

#include <ftw.h>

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

void memory_forget_run(const settings_t *settings, const run_t *run)
{
    g_autofree char *folder = folder_of_run(settings, run);

    memory_remove(folder);
}
