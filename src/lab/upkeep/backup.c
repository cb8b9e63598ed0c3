/* backup.c - copies the settings and the store. */
#include "lab/upkeep/backup.h"

#include "base/draft.h"

static bool copy_settings(const char *lab, const char *copy, GError **error)
{
    g_autofree char *from = g_build_filename(lab, SETTINGS_FILE, NULL);
    g_autofree char *to = g_build_filename(copy, SETTINGS_FILE, NULL);
    g_autofree char *text = NULL;
    gsize len;

    return g_file_get_contents(from, &text, &len, error) &&
           g_file_set_contents_full(to, text, (gssize)len, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

bool lab_backup(lab_t *lab, const char *folder, char **lacking, GError **error)
{
    g_autoptr(draft_t) draft = draft_folder(folder, error);
    g_autoptr(GError) problem = NULL;

    if (!draft && error && g_file_test(folder, G_FILE_TEST_EXISTS))
        (*error)->code = ERROR_USAGE;
    if (!draft || !copy_settings(lab_settings(lab)->folder, draft_path(draft), error) ||
        !store_copy(lab_store(lab), draft_path(draft), error) || !draft_publish(draft, error))
        return false;
    settings_unref(settings_load(folder, &problem));
    *lacking = problem ? g_strdup(problem->message) : NULL;
    return true;
}
