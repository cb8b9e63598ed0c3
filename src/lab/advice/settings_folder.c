/* settings_folder.c - tune --out: the advised lines as files that the filter reads. */
#include "lab/advice/parts.h"

#include "base/draft.h"
#include "report/advice/advice.h"

static bool append_line(const char *folder, const struct setting *setting, GError **error)
{
    g_autofree char *path = g_build_filename(folder, setting->phrase->file, NULL), *old = NULL;

    g_file_get_contents(path, &old, NULL, NULL);

    g_autofree char *text = g_strconcat(old ? old : "", setting->line, "\n", NULL);
    return g_file_set_contents(path, text, -1, error);
}

bool settings_folder_write(const tuning_t *tuning, const char *folder, document_t *result,
                           GError **error)
{
    g_autoptr(GArray) settings = tuning_settings(tuning);

    if (settings->len == 0) {
        document_warn(result, "no settings are advised, so %s was not made", folder);
        return true;
    }

    g_autoptr(draft_t) draft = draft_folder(folder, error);
    for (guint i = 0; draft && i < settings->len; i++)
        if (!append_line(draft_path(draft), &g_array_index(settings, struct setting, i), error))
            return false;
    return draft && draft_publish(draft, error);
}
