/* rescore.c - one pass for each product of a run, between two notes of its conditions. */
#include "lab/testing/testing.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "intake/intake.h"
#include "lab/testing/enrol.h"
#include "partial/offline.h"
#include "relay/revise.h"
#include "score/scope.h"
#include "store/official/guard.h"
#include "store/trials/first_row.h"
#include "store/trials/status.h"

static bool note_begun(store_t *store, const entry_t *entry, const struct product *product,
                       GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    judging_begin(txn, entry->run, entry->product, product->fingerprint);
    return txn_finish(txn, error);
}

static bool judge_again(store_t *store, const entry_t *entry, const struct product *product,
                        struct revision *revision, GError **error)
{
    if (!note_begun(store, entry, product, error) ||
        !(product->full ? revise_verdicts(store, entry, product, revision, error)
                        : partial_rescore(store, entry->run, product, &revision->trials,
                                          &revision->changed, error)))
        return false;

    g_autoptr(txn_t) txn = store_write(store);

    if (revision->changed > 0)
        enrol_note_judging(txn, entry);
    judging_end(txn, entry->run, entry->product, product->fingerprint);
    return txn_finish(txn, error);
}

static GPtrArray *stale_entries(txn_t *txn, const settings_t *settings, bool every_row)
{
    g_autoptr(GPtrArray) runs = run_list(txn);
    GPtrArray *stale = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);

    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_extend_and_steal(stale, entries_of_run(txn, runs->pdata[i]));
    for (guint i = stale->len; i-- > 0;) {
        const entry_t *entry = stale->pdata[i];
        const struct product *product = product_of_entry(settings, entry);

        if (!product ||
            (!every_row && judging_agrees(txn, entry->run, entry->product, product->fingerprint)))
            g_ptr_array_remove_index(stale, i);
    }
    return stale;
}

bool verdicts_are_stale(txn_t *txn, const settings_t *settings)
{
    g_autoptr(GPtrArray) stale = stale_entries(txn, settings, false);

    return stale->len > 0;
}

bool verdicts_refresh(store_t *store, const settings_t *settings, bool every_row, GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(GPtrArray) stale = stale_entries(txn, settings, every_row);

    if (!txn_finish(txn, error))
        return false;
    for (guint i = 0; i < stale->len; i++) {
        const entry_t *entry = stale->pdata[i];
        struct revision revision = { 0 };

        if (!judge_again(store, entry, product_of_entry(settings, entry), &revision, error))
            return false;
        if (revision.changed > 0)
            log_note("%s: by today's rules, %" PRIu64 " of %" PRIu64 " outcomes changed",
                     entry->name, revision.changed, revision.trials);
    }
    return true;
}

/* The run that a report on the first of the products would take. The caller frees it. */
static run_t *choose_run(txn_t *txn, const settings_t *settings, const struct query *query,
                         GError **error)
{
    g_autoptr(scope_t) scope = NULL;

    if (!query->products)
        return run_find(txn, query->run, error);
    for (char **name = query->products; *name; name++) {
        struct query one = { scope ? g_intern_string(scope->run->name) : query->run,
                             .products = (char *[]){ *name, NULL } };

        g_clear_pointer(&scope, scope_free);
        if (!settings_product(settings, *name, error) ||
            !(scope = scope_resolve(txn, settings, &one, error)))
            return NULL;
    }
    return scope ? g_steal_pointer(&scope->run) : NULL;
}

/* The run's own and, unless it was named, those of other runs that a report would judge again. */
static GPtrArray *choose_entries(txn_t *txn, const settings_t *settings, const run_t *run,
                                 bool was_named)
{
    GPtrArray *entries = entries_of_run(txn, run);
    g_autoptr(GPtrArray) stale = stale_entries(txn, settings, false);

    for (guint i = stale->len; !was_named && i-- > 0;)
        if (((const entry_t *)stale->pdata[i])->run != run->number)
            g_ptr_array_insert(entries, 0, g_ptr_array_steal_index(stale, i));
    return entries;
}

static bool rescore_entry(lab_t *lab, const entry_t *entry, const char *verb, document_t *result,
                          GError **error)
{
    const struct product *product = product_of_entry(lab_settings(lab), entry);
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(run_t) run = run_get(txn, entry->run);
    struct revision revision = { 0 };

    if (!product) {
        document_warn(result, "%s is no %s product in the settings, and keeps its verdicts",
                      entry->name, track_words[entry->track]);
        return true;
    }
    if (!txn_finish(txn, error) || !judge_again(lab_store(lab), entry, product, &revision, error))
        return false;
    g_string_append_printf(result->text, "run %s, %s: %" PRIu64 " of %" PRIu64 " outcomes %s\n",
                           run->name, entry->name, revision.changed, revision.trials, verb);
    return true;
}

/* To name a run is to make today's verdicts its own, also for a gate. */
static bool adopt_verdicts(store_t *store, const entry_t *entry, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    first_rows_forget(txn, entry->run, entry->product);
    return txn_finish(txn, error);
}

bool lab_rescore(lab_t *lab, const struct query *query, bool dry_run, document_t *result,
                 GError **error)
{
    const settings_t *settings = lab_settings(lab);
    const char *verb = dry_run ? "would change" : "changed";

    if (dry_run)
        store_begin_dry_run(lab_store(lab));

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(run_t) run = choose_run(txn, settings, query, error);
    g_autoptr(GPtrArray) entries =
        run ? choose_entries(txn, settings, run, query->run != NULL) : NULL;
    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    uint64_t relabelled = 0;

    if (!run || !txn_finish(txn, error) ||
        (!query->products && !intake_refresh(lab_store(lab), settings, &relabelled, error)))
        return false;
    document_init(result);
    if (relabelled > 0)
        g_string_append_printf(result->text, "%" PRIu64 " automatic labels %s\n", relabelled, verb);
    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];

        if ((!query->products ||
             words_find((const char *const *)query->products, entry->name) >= 0) &&
            (!rescore_entry(lab, entry, verb, result, error) ||
             (query->run && !adopt_verdicts(lab_store(lab), entry, error))))
            return false;
    }
    if (closings->len > 0)
        document_warn(result,
                      "a closed period keeps its verdicts and labels, unless it is closed again");
    return true;
}
