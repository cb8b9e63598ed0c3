/* runs.c - the state of each run, and what may be given up or deleted. */
#include "lab/testing/testing.h"

#include <inttypes.h>

#include "base/text.h"
#include "lab/testing/enrol.h"
#include "relay/training/memory.h"
#include "report/figure.h"
#include "report/status.h"
#include "store/official/dispute.h"
#include "store/official/guard.h"

static bool is_running(lab_t *lab, txn_t *txn, const run_t *run)
{
    return run_current(txn) == run->number && store_has_runner(lab_store(lab));
}

static void list_state(listing_t *listing, const entry_t *entry, bool is_at_work, uint64_t pending)
{
    if (entry->abandoned) {
        listing_text(listing, "abandoned");
    } else if (is_at_work) {
        listing_text(listing, "running");
        listing_tone(listing, TONE_GREEN);
    } else if (pending > 0) {
        listing_text(listing, "unfinished");
        listing_tone(listing, TONE_YELLOW);
    } else {
        listing_text(listing, "finished");
    }
}

static void list_entry(lab_t *lab, txn_t *txn, const run_t *run, const entry_t *entry,
                       listing_t *listing)
{
    bool is_at_work = is_running(lab, txn, run) && product_of_entry(lab_settings(lab), entry);

    /* Settled trials can only be counted, which the console's first page has no time for. */
    struct entry_count count =
        listing_is_in_console(listing)
            ? (struct entry_count){ .pending = entry_pending(txn, run, entry, is_at_work) }
            : entry_count(txn, run, entry);

    listing_text(listing, run->name);
    listing_time(listing, run->created);
    listing_say(listing, figure_day(run->created).str);
    listing_text(listing, entry->name);
    listing_text(listing, track_words[entry->track]);
    listing_count(listing, count.settled);
    list_pending(listing, count.pending, run->name, entry->name);
    list_state(listing, entry, is_at_work, count.pending);
    list_report_link(listing, entry->track, "run", run->name);
}

bool lab_runs(lab_t *lab, listing_t *listing, GError **error)
{
    static const struct listing_column columns[] = {
        { "run", .title = "run" },
        { "begun", .title = "begun" },
        { "product", .title = "product" },
        { "track", .title = "track", .width = 7 },
        { "settled", .title = "settled", .kind = COLUMN_NUMBER, .width = 9, .only = IN_TEXT },
        { "pending", .title = "pending", .kind = COLUMN_NUMBER, .width = 9 },
        { "state", .title = "state" },
        { .title = "", .only = IN_CONSOLE },
        { 0 },
    };
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);

    if (!txn_check(txn, error))
        return false;
    listing_columns(listing, columns);
    listing_if_empty(listing, "There is no run yet; start one with spamlab run.");
    for (guint i = 0; i < runs->len; i++) {
        g_autoptr(GPtrArray) entries = entries_of_run(txn, runs->pdata[i]);

        for (guint j = 0; j < entries->len; j++)
            list_entry(lab, txn, runs->pdata[i], entries->pdata[j], listing);
    }
    return txn_finish(txn, error);
}

static bool may_go(lab_t *lab, txn_t *txn, const run_t *run, GError **error)
{
    if (is_running(lab, txn, run))
        return fail(error, "the run \"%s\" is running; stop it first", run->name);
    return guard_lets_run_go(txn, run, error);
}

/* Leaves in entries only those that are named. */
static bool choose_entries(GPtrArray *entries, char *const *products, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(entries->len + 1, NULL, TRUE);

    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(names, ((entry_t *)entries->pdata[i])->name);
    for (char *const *name = products; *name; name++)
        if (words_choose((const char *const *)names->pdata, *name, "product of that run", error) <
            0)
            return false;
    for (guint i = entries->len; i-- > 0;)
        if (words_find((const char *const *)products, names->pdata[i]) < 0)
            g_ptr_array_remove_index(entries, i);
    return true;
}

static bool keep_those_that_left(const lab_t *lab, GPtrArray *entries, bool were_named,
                                 GError **error)
{
    for (guint i = entries->len; i-- > 0;) {
        const entry_t *entry = entries->pdata[i];

        if (!product_of_entry(lab_settings(lab), entry))
            continue;
        if (were_named)
            return fail(error, "%s is still in the live test; take it out of the settings first",
                        entry->name);
        g_ptr_array_remove_index(entries, i);
    }
    return entries->len > 0 ||
           fail(error,
                "no product has left the live test; take one out of the settings to give it up");
}

bool lab_run_abandon(lab_t *lab, const char *name, char *const *products, document_t *result,
                     GError **error)
{
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(run_t) run = run_find(txn, name, error);
    g_autoptr(GPtrArray) entries = run ? entries_of_run(txn, run) : NULL;

    if (!run || (products && !choose_entries(entries, products, error)) ||
        !(run->live ? keep_those_that_left(lab, entries, products != NULL, error)
                    : may_go(lab, txn, run, error)))
        return false;
    document_init(result);
    for (guint i = 0; i < entries->len; i++) {
        entry_t *entry = entries->pdata[i];

        entry->abandoned = true;
        entry_put(txn, entry);
        g_string_append_printf(result->text, "Abandoned %s in run %s.\n", entry->name, run->name);
    }
    return txn_finish(txn, error);
}

/* A dispute names its run, and a later run of that name would inherit its decision. */
static bool is_undisputed(txn_t *txn, const run_t *run, GError **error)
{
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    for (guint i = 0; i < disputes->len; i++) {
        const struct dispute *dispute = disputes->pdata[i];

        if (g_ascii_strcasecmp(dispute->run, run->name) == 0)
            return fail(error,
                        "dispute %" PRIu64 " rests on the run \"%s\"; abandon the run instead",
                        dispute->number, run->name);
    }
    return true;
}

bool lab_run_delete(lab_t *lab, const char *name, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(run_t) run = run_find(txn, name, error);

    if (!run) {
        runs_purge(txn); /* this may be the second try of a delete that was cut short */
        txn_finish(txn, NULL);
        return false;
    }
    if (!may_go(lab, txn, run, error) || !is_undisputed(txn, run, error))
        return false;
    run_delete(txn, run);
    runs_purge(txn);
    document_init(result);
    g_string_append_printf(result->text, "Deleted run %s.\n", run->name);
    if (!txn_finish(txn, error))
        return false;
    memory_forget_run(lab_settings(lab), run);
    return true;
}
