/* lab.c - opening a lab, and what its operations share. */
#include "lab/lab.h"

#include <glib/gstdio.h>

#include "intake/catalogue.h"
#include "lab/official/record.h"
#include "lab/testing/enrol.h"
#include "lab/testing/testing.h"
#include "store/mail/catalogue.h"
#include "store/official/guard.h"

struct lab {
    settings_t *settings;
    store_t *store;
};

/* An open store needs no names, so nothing is left behind however the process ends. */
static void unlink_copy(const char *folder)
{
    g_autofree char *store = g_build_filename(folder, STORE_FOLDER, NULL);
    g_autoptr(GDir) files = g_dir_open(store, 0, NULL);

    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(store, name, NULL);

        g_unlink(path);
    }
    g_rmdir(store);
    g_rmdir(folder);
}

/* From now on the lab's store is a temporary copy, which may be written and goes with the lab. */
static bool work_on_copy(lab_t *lab, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("spamlab-XXXXXX", error);
    store_t *copy = folder && store_copy(lab->store, folder, error)
                        ? store_open(folder, STORE_WRITE, error)
                        : NULL;

    if (folder)
        unlink_copy(folder);
    if (!copy)
        return false;
    store_close(lab->store);
    lab->store = copy;
    return true;
}

static bool catch_up(lab_t *lab, enum store_mode mode, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab->store);
    bool is_behind = catalogue_last(txn) < mail_last(txn) || verdicts_are_stale(txn, lab->settings);

    if (!txn_finish(txn, error))
        return false;
    if (!is_behind)
        return true;
    if (mode == STORE_READ && !store_allow_writes(lab->store, NULL) && !work_on_copy(lab, error))
        return false;

    g_autoptr(txn_t) writing = store_write(lab->store);

    enrol_remember_traps(writing, lab->settings);
    return txn_finish(writing, error) && catalogue_catch_up(lab->store, lab->settings, error) &&
           verdicts_refresh(lab->store, lab->settings, false, error);
}

lab_t *lab_open(const char *folder, unsigned access, GError **error)
{
    g_autoptr(lab_t) lab = g_new0(lab_t, 1);
    enum store_mode mode = access & LAB_WRITE ? STORE_WRITE : STORE_READ;

    lab->settings = settings_load(folder, error);
    lab->store = lab->settings ? store_open(folder, mode, error) : NULL;
    return lab->store && record_open(lab->store, lab->settings, error) &&
                   ((access & LAB_AS_IS) || catch_up(lab, mode, error))
               ? g_steal_pointer(&lab)
               : NULL;
}

void lab_close(lab_t *lab)
{
    if (!lab)
        return;
    store_close(lab->store);
    settings_unref(lab->settings);
    g_free(lab);
}

settings_t *lab_settings(const lab_t *lab)
{
    return lab->settings;
}

store_t *lab_store(const lab_t *lab)
{
    return lab->store;
}

bool lab_has_run(const lab_t *lab)
{
    g_autoptr(txn_t) txn = store_read(lab->store);
    g_autoptr(GPtrArray) runs = run_list(txn);

    return runs->len > 0;
}

void document_init(document_t *document)
{
    if (!document->text)
        *document = (document_t){ g_string_new(NULL), g_ptr_array_new_with_free_func(g_free),
                                  g_ptr_array_new_with_free_func(g_free) };
}

void document_warn(document_t *document, const char *format, ...)
{
    va_list arguments;

    document_init(document);
    va_start(arguments, format);
    g_ptr_array_add(document->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void document_clear(document_t *document)
{
    if (!document->text)
        return;
    g_string_free(document->text, TRUE);
    g_ptr_array_unref(document->warnings);
    g_ptr_array_unref(document->failures);
    *document = (document_t){ 0 };
}

bool decision_finish(txn_t *txn, document_t *result, GError **error)
{
    g_autofree char *warning = guard_warning(txn);

    document_init(result);
    if (warning)
        document_warn(result, "%s", warning);
    return txn_finish(txn, error);
}
