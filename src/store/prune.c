/* prune.c - decides and drops in the same transaction, so that no new hold can come between. */
#include "store/prune.h"

#include "base/log.h"
#include "store/full.h"
#include "store/hold.h"
#include "store/live.h"
#include "store/partial.h"

enum {
    SLICE = 500
};

static bool is_settled(txn_t *txn, const entry_t *entry, mail_id mail)
{
    struct trial trial = { entry->run, entry->product, mail };
    struct full_row row;

    if (entry->track == TRACK_PARTIAL)
        return partial_row_exists(txn, trial);
    return full_row_get(txn, trial, &row) && row.outcome != FULL_PENDING;
}

static bool run_needs(txn_t *txn, const run_t *run, mail_id mail)
{
    for (enum track_kind track = 0; track < TRACK_COUNT; track++) {
        g_autoptr(GPtrArray) entries = entry_list(txn, run->number, track);

        for (guint i = 0; i < entries->len; i++)
            if (entry_covers(entries->pdata[i], mail) && !is_settled(txn, entries->pdata[i], mail))
                return true;
    }
    return false;
}

static enum fate fate_of(txn_t *txn, const struct holds *holds, const GPtrArray *runs, mail_id mail,
                         const struct mail_row *row)
{
    enum hold hold = holds_find(holds, mail, row->arrived);

    if (hold != HOLD_NONE)
        return hold == HOLD_CLOSED_PERIOD ? FATE_CLOSED_PERIOD : FATE_OPEN_DISPUTE;
    for (guint i = 0; i < runs->len; i++)
        if (run_covers(runs->pdata[i], mail, row) && run_needs(txn, runs->pdata[i], mail))
            return FATE_UNSETTLED;
    return live_is_waiting(txn, row->feed, mail) ? FATE_UNSETTLED : FATE_PRUNED;
}

static void prune_slice(txn_t *txn, struct pruning *pruning, mail_id first, mail_id last)
{
    g_autoptr(GPtrArray) runs = run_list(txn);
    struct holds *holds = holds_read(txn);

    for (mail_id mail = first; mail <= last; mail++) {
        struct mail_row row = mail_row_get(txn, mail);

        if (row.arrived >= pruning->before || row.flags & MAIL_PRUNED)
            continue;
        enum fate fate = fate_of(txn, holds, runs, mail, &row);
        pruning->counts[fate]++;
        if (fate == FATE_PRUNED && !pruning->dry_run)
            mail_prune(txn, mail);
    }
    holds_free(holds);
}

bool store_prune(store_t *store, struct pruning *pruning, GError **error)
{
    struct progress progress = progress_start("pruning", "mails");

    for (mail_id done = 0;;) {
        g_autoptr(txn_t) txn = pruning->dry_run ? store_read(store) : store_write(store);
        mail_id total = mail_last(txn), last = MIN(total, done + SLICE);

        prune_slice(txn, pruning, done + 1, last);
        if (!txn_finish(txn, error))
            return false;
        if (last == total)
            break;
        done = last;
        progress_show(&progress, done, done, total);
    }
    progress_clear();
    return true;
}
