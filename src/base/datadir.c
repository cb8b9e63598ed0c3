#include "base/datadir.h"

#include <glib.h>

char *data_folder(const char *name)
{
    const char *chosen = g_getenv("SPAMLAB_DATA");
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : "/");
    g_autofree char *uninstalled = g_build_filename(beside, "uninstalled-data", NULL);

    if (!chosen)
        chosen = g_file_test(uninstalled, G_FILE_TEST_IS_DIR) ? uninstalled : PKGDATADIR;
    return g_build_filename(chosen, name, NULL);
}
