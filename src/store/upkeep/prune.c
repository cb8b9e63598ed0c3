/* prune.c - decides and drops in the same transaction, so that no new hold can come between. */
#include "store/upkeep/upkeep.h"

#include "base/log.h"
#include "store/mail/damage.h"
#include "store/official/closing.h"
#include "store/official/dispute.h"
#include "store/trials/live.h"
#include "store/trials/run.h"

/* What keeps mail whole, as of one transaction. */
typedef struct holds {
    GPtrArray *closings, *disputes;
    GPtrArray *runs;
    GPtrArray *entries; /* for each run, an array of its own */
} holds_t;

static holds_t holds_read(txn_t *txn)
{
    holds_t holds = { closings_all(txn), disputes_all(txn), run_list(txn),
                      g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };

    for (guint i = 0; i < holds.runs->len; i++)
        g_ptr_array_add(holds.entries, entries_of_run(txn, holds.runs->pdata[i]));
    return holds;
}

static void holds_clear(holds_t *holds)
{
    g_ptr_array_unref(holds->closings);
    g_ptr_array_unref(holds->disputes);
    g_ptr_array_unref(holds->runs);
    g_ptr_array_unref(holds->entries);
}

static bool run_needs(txn_t *txn, const run_t *run, const GPtrArray *entries, mail_id mail,
                      GPtrArray *waiting)
{
    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];

        if (entry->abandoned || !entry_covers(entry, mail) || entry_has_settled(txn, entry, mail))
            continue;

        g_autofree char *name = g_strdup_printf("run %s, product %s", run->name, entry->name);

        if (waiting && !g_ptr_array_find_with_equal_func(waiting, name, g_str_equal, NULL))
            g_ptr_array_add(waiting, g_steal_pointer(&name));
        return true;
    }
    return false;
}

static enum fate fate_of(txn_t *txn, const holds_t *holds, const struct pruning *pruning,
                         mail_id mail, const struct mail_row *row)
{
    for (guint i = 0; i < holds->closings->len; i++) {
        const struct closing *closing = holds->closings->pdata[i];

        if (closing->from <= row->arrived && row->arrived < closing->to)
            return FATE_CLOSED_PERIOD;
    }
    for (guint i = 0; i < holds->disputes->len; i++) {
        const struct dispute *dispute = holds->disputes->pdata[i];

        if (dispute->mail == mail && dispute->state == DISPUTE_OPEN)
            return FATE_OPEN_DISPUTE;
    }
    if (calendar_at(pruning->calendar, PERIOD_OFFICIAL, row->arrived))
        return FATE_OPEN_PERIOD;
    for (guint i = 0; i < holds->runs->len; i++)
        if (run_covers(holds->runs->pdata[i], mail, row) &&
            run_needs(txn, holds->runs->pdata[i], holds->entries->pdata[i], mail, pruning->waiting))
            return FATE_UNSETTLED;
    return live_is_waiting(txn, row->feed, mail) ? FATE_UNSETTLED : FATE_PRUNED;
}

bool store_prune(store_t *store, struct pruning *pruning, GError **error)
{
    struct progress progress = progress_start("pruning", "mails");
    g_autoptr(txn_t) txn = pruning->dry_run ? store_read(store) : store_write(store);
    holds_t holds = holds_read(txn);

    for (mail_id mail = 1; mail <= mail_last(txn); mail++) {
        struct mail_row row = mail_row_get(txn, mail);

        if (row.arrived < pruning->before && !(row.flags & (MAIL_PRUNED | MAIL_ITEM))) {
            enum fate fate = fate_of(txn, &holds, pruning, mail, &row);

            pruning->counts[fate]++;
            if (fate == FATE_PRUNED && !pruning->dry_run)
                mail_prune(txn, mail);
        }
        if (pruning->dry_run)
            g_free(txn_take_damage(txn));
        else
            damage_set_aside(txn, mail);
        if (txn_yield(txn)) {
            holds_clear(&holds);
            holds = holds_read(txn);
            progress_show(&progress, mail, mail, mail_last(txn));
        }
    }
    holds_clear(&holds);
    progress_clear();
    return txn_finish(txn, error);
}
