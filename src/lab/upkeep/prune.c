/* prune.c - dropping the bodies of old mail. */
#include "lab/upkeep/prune.h"

#include "lab/testing/rescore.h"
#include "store/upkeep/prune.h"

#include <inttypes.h>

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
