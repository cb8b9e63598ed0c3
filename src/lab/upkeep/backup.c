/* backup.c - copies the settings and the store, and says when that copy is needed. */
#include "lab/upkeep/backup.h"

#include <inttypes.h>

#include "base/draft.h"
#include "store/upkeep/verify.h"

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

bool lab_verify(lab_t *lab, document_t *result, GError **error)
{
    struct verified found = store_verify(lab_store(lab));

    if (found.faults > 0)
        return fail(error, "%" PRIu64 " fault%s found; go back to a backup", found.faults,
                    found.faults == 1 ? "" : "s");
    document_init(result);
    g_string_append_printf(result->text,
                           "The store is sound: %" PRIu64 " mails, %" PRIu64
                           " full trials, %" PRIu64 " partial trials.\n",
                           found.mails, found.full_trials, found.partial_trials);
    return true;
}
