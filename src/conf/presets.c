/* presets.c - where the presets are. */
#include "conf/presets.h"

#include "base/data.h"

#include <glib.h>
#include <string.h>

#define SUFFIX ".conf"

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **preset_names(void)
{
    g_autofree char *folder = data_folder("presets");
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new();

    for (const char *file; files && (file = g_dir_read_name(files));)
        if (g_str_has_suffix(file, SUFFIX))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(SUFFIX)));
    g_ptr_array_sort(names, by_name);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char *preset_path(const char *name)
{
    g_autofree char *folder = data_folder("presets");

    return g_strconcat(folder, "/", name, SUFFIX, NULL);
}
