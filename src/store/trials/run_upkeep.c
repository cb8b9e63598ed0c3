/* run_upkeep.c - a run is deleted in one commit, and purged in many short ones. */
#include "store/trials/run.h"

#include "store/lmdb/table.h"
#include "store/mail/damage.h"
#include "store/trials/full.h"
#include "store/trials/journal.h"
#include "store/trials/partial.h"

enum {
    ROWS_PER_STEP = 100
};

/* Those whose keys start with the run's number. Results go first: while a trial has its row, a
 * late return may read the rest. */
static const enum table tables_by_run[] = {
    TABLE_FULL_RESULTS,   TABLE_PARTIAL_RESULTS, TABLE_FULL_DUE,  TABLE_PARTIAL_DUE,
    TABLE_COPIES,         TABLE_FULL_STRAYS,     TABLE_RULE_HITS, TABLE_LESSONS,
    TABLE_PARTIAL_HEALTH, TABLE_PARTIAL_VOID,    TABLE_STATUS,
};

bool entry_has_settled(txn_t *txn, const entry_t *entry, mail_id mail)
{
    struct trial trial = { entry->run, entry->product, mail };
    struct full_row row;

    if (damage_is_known(txn, mail))
        return true;
    if (entry->track == TRACK_PARTIAL)
        return partial_row_exists(txn, trial);
    return full_row_get(txn, trial, &row) && row.outcome != FULL_PENDING;
}

struct entry_count entry_count(txn_t *txn, const run_t *run, const entry_t *entry)
{
    struct entry_count count = { 0 };

    for (mail_id mail = 1, last = mail_last(txn); mail <= last; mail++) {
        struct mail_row row = mail_row_get(txn, mail);

        if (!run_covers(run, mail, &row) || !entry_covers(entry, mail) ||
            !track_takes(entry->track, &row))
            continue;
        if (entry_has_settled(txn, entry, mail))
            count.settled++;
        else
            count.pending += !(row.flags & MAIL_PRUNED);
        if (mail % ROWS_PER_STEP == 0)
            txn_yield(txn);
    }
    return count;
}

/* Evidence is found by its number, and the next number by the last. So it is emptied, not removed.
 */
static void drop_lookups(const cursor_t *at)
{
    struct partial_row row;

    row_read(&row, sizeof row, at->value);
    struct key block = key_number(row.evidence, sizeof row.evidence);

    if (row.evidence != 0)
        table_put(at->txn, TABLE_PARTIAL_EVIDENCE, &block, span_of(""));
}

/* Returns whether there may be more. */
static bool drop_some_rows(txn_t *txn, enum table table, uint32_t run)
{
    struct key prefix = key_number(run, sizeof run);
    g_auto(cursor_t) cursor = cursor_open(txn, table, &prefix);
    unsigned dropped = 0;

    for (; dropped < ROWS_PER_STEP && cursor_next(&cursor); dropped++) {
        if (table == TABLE_PARTIAL_RESULTS)
            drop_lookups(&cursor);
        cursor_delete(&cursor);
    }
    return dropped == ROWS_PER_STEP;
}

void run_delete(txn_t *txn, run_t *run)
{
    run->deleted = true;
    run_put(txn, run);
    while (drop_some_rows(txn, TABLE_ENTRIES, run->number))
        ;
}

bool run_is_deleted(txn_t *txn, uint32_t number)
{
    g_autoptr(run_t) run = run_get(txn, number);

    return run && run->deleted;
}

void runs_purge(txn_t *txn)
{
    uint32_t last = table_last_number(txn, TABLE_RUNS, sizeof last);
    g_autoptr(GHashTable) deleted = g_hash_table_new(NULL, NULL);

    for (uint32_t run = 1; run <= last; run++) {
        if (!run_is_deleted(txn, run))
            continue;
        g_hash_table_add(deleted, GUINT_TO_POINTER(run));
        for (size_t i = 0; i < G_N_ELEMENTS(tables_by_run); i++)
            while (drop_some_rows(txn, tables_by_run[i], run))
                txn_yield(txn);
    }
    if (g_hash_table_size(deleted) > 0)
        journal_erase(txn, deleted);
}
