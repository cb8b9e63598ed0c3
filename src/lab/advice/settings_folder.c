/* settings_folder.c - tune --out: the advised lines as files that the filter reads. */
#include "lab/advice/parts.h"

#include "base/draft.h"
#include "report/advice/advice.h"

#include <errno.h>

/* With the files of its subfolders, as deep as a daemon's config is read. */
static bool copy_folder(const char *from, const char *to, bool is_top, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, error);

    if (folder && g_mkdir_with_parents(to, 0777) != 0)
        return fail(error, "cannot make %s: %s", to, g_strerror(errno));
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, NULL),
                        *target = g_build_filename(to, name, NULL), *content = NULL;
        gsize size;

        if (*name == '.')
            continue;
        if (is_top && g_file_test(source, G_FILE_TEST_IS_DIR) &&
            !copy_folder(source, target, false, error))
            return false;
        if (g_file_test(source, G_FILE_TEST_IS_REGULAR) &&
            !(g_file_get_contents(source, &content, &size, error) &&
              g_file_set_contents(target, content, (gssize)size, error)))
            return false;
    }
    return folder != NULL;
}

/* An earlier line for the same thing goes, since rspamd would take the two for a list. */
static bool put_setting(const char *folder, const struct setting *setting, GError **error)
{
    g_autofree char *path = g_build_filename(folder, setting->phrase->file, NULL), *old = NULL;
    g_autofree char *lead = g_strndup(setting->line, setting->points_at);
    g_autoptr(GString) text = g_string_new(NULL);

    g_file_get_contents(path, &old, NULL, NULL);

    g_auto(GStrv) lines = g_strsplit(old ? g_strchomp(old) : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (!g_str_has_prefix(*line + strspn(*line, " \t"), lead))
            g_string_append_printf(text, "%s\n", *line);
    g_string_append_printf(text, "%s\n", setting->line);
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

bool settings_folder_write(const tuning_t *tuning, const char *folder, document_t *result,
                           GError **error)
{
    const char *config = tuning->results->product->settings->full->daemon.config;
    g_autoptr(GArray) settings = tuning_settings(tuning);

    if (settings->len == 0) {
        document_warn(result, "no settings are advised, so %s was not made", folder);
        return true;
    }

    /* The advice builds on the product's config, and the new folder is to take its place. */
    g_autoptr(draft_t) draft = draft_folder(folder, error);
    if (!draft || (config && !copy_folder(config, draft_path(draft), true, error)))
        return false;
    for (guint i = 0; i < settings->len; i++)
        if (!put_setting(draft_path(draft), &g_array_index(settings, struct setting, i), error))
            return false;
    return draft_publish(draft, error);
}
