/* upkeep.c - copying, verifying and pruning a lab. */
#include "lab/upkeep.h"

#include "base/draft.h"
#include "lab/testing/testing.h"
#include "store/mail/branch.h"
#include "store/upkeep/upkeep.h"

#include <inttypes.h>

static bool copy_settings(const char *lab, const char *copy, GError **error)
{
    g_autofree char *from = g_build_filename(lab, SETTINGS_FILE, NULL);
    g_autofree char *to = g_build_filename(copy, SETTINGS_FILE, NULL);
    g_autofree char *text = NULL;
    gsize len;

    return g_file_get_contents(from, &text, &len, error) &&
           g_file_set_contents_full(to, text, (gssize)len, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool begin_branch(const char *copy, GError **error)
{
    g_autoptr(store_t) store = store_open(copy, STORE_WRITE, error);

    if (!store)
        return false;

    g_autoptr(txn_t) txn = store_write(store);

    branch_begin(txn);
    return txn_finish(txn, error);
}

bool lab_backup(lab_t *lab, const char *folder, char **lacking, GError **error)
{
    g_autoptr(draft_t) draft = draft_folder(folder, error);
    g_autoptr(GError) problem = NULL;

    if (!draft && error && g_file_test(folder, G_FILE_TEST_EXISTS))
        (*error)->code = ERROR_USAGE;
    if (!draft || !copy_settings(lab_settings(lab)->folder, draft_path(draft), error) ||
        !store_copy(lab_store(lab), draft_path(draft), error) ||
        !begin_branch(draft_path(draft), error) || !draft_publish(draft, error))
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

static void describe(GString *out, const struct pruning *pruning)
{
    static const char *const reasons[FATE_COUNT] = {
        [FATE_CLOSED_PERIOD] = "in a closed period",
        [FATE_OPEN_PERIOD] = "in an official period that is not closed yet",
        [FATE_OPEN_DISPUTE] = "in an open dispute",
        [FATE_UNSETTLED] = "with a trial that is not settled",
    };
    g_autofree char *limit = time_format(pruning->before);
    uint64_t pruned = pruning->counts[FATE_PRUNED];

    g_string_append_printf(out, "%s %" PRIu64 " mail%s from before %s.\n",
                           pruning->dry_run ? "Would prune" : "Pruned", pruned,
                           pruned == 1 ? "" : "s", limit);
    for (enum fate fate = FATE_PRUNED + 1; fate < FATE_COUNT; fate++)
        if (pruning->counts[fate] > 0)
            g_string_append_printf(out, "Spared %" PRIu64 " %s.\n", pruning->counts[fate],
                                   reasons[fate]);
    for (guint i = 0; i < pruning->waiting->len; i++)
        g_string_append_printf(out, "Still waiting: %s\n",
                               (const char *)pruning->waiting->pdata[i]);
    if (pruning->waiting->len > 0)
        g_string_append(out, "Finish those, or give them up with spamlab runs abandon.\n");
}

bool lab_prune(lab_t *lab, const struct prune_request *request, document_t *result, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(g_free);
    struct pruning pruning = { request->before, lab_settings(lab)->calendar, request->dry_run,
                               .waiting = waiting };

    if (request->dry_run)
        store_begin_dry_run(lab_store(lab));
    if (!verdicts_refresh(lab_store(lab), lab_settings(lab), false, error) ||
        !store_prune(lab_store(lab), &pruning, error))
        return false;
    document_init(result);
    describe(result->text, &pruning);
    return true;
}
