/* run_upkeep.c - a run is deleted in one commit, and purged in many short ones. */
#include "store/trials/run.h"

#include "store/lmdb/table.h"
#include "store/mail/damage.h"
#include "store/trials/full.h"
#include "store/trials/journal.h"
#include "store/trials/partial.h"
#include "store/trials/status.h"

enum {
    ROWS_PER_STEP = 100,
    MAILS_PER_STEP = 10000, /* that are only counted */
};

/* Those whose keys start with the run's number. Results go first: while a trial has its row, a
 * late return may read the rest. */
static const enum table tables_by_run[] = {
    TABLE_FULL_RESULTS,   TABLE_PARTIAL_RESULTS, TABLE_FULL_DUE,  TABLE_PARTIAL_DUE, TABLE_COPIES,
    TABLE_GAPS,           TABLE_FULL_STRAYS,     TABLE_RULE_HITS, TABLE_FIRST_ROWS,  TABLE_LESSONS,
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

/* Moves a cursor over an entry's rows up to that mail. *at is the mail that it is on. */
static bool reach_settled(cursor_t *rows, mail_id *at, enum track_kind track, mail_id mail)
{
    struct full_row row;

    while (*at < mail)
        *at = cursor_next(rows) ? key_read(rows->key, KEY_PRODUCT_SIZE, sizeof *at) : UINT32_MAX;
    if (*at != mail || track == TRACK_PARTIAL)
        return *at == mail;
    row_read(&row, sizeof row, rows->value);
    return row.outcome != FULL_PENDING;
}

/* Walks so many mails from first, and the entry's rows in step with them. */
static void count_step(txn_t *txn, const run_t *run, const entry_t *entry, mail_id first,
                       struct entry_count *count)
{
    struct key product = key_product(run->number, entry->product);
    g_auto(cursor_t) mails = cursor_open(txn, TABLE_LABELS, ALL_KEYS);
    g_auto(cursor_t) rows = cursor_open(
        txn, entry->track == TRACK_FULL ? TABLE_FULL_RESULTS : TABLE_PARTIAL_RESULTS, product);
    mail_id at = cursor_seek(&rows, key_plus(product, first, sizeof first))
                     ? key_read(rows.key, KEY_PRODUCT_SIZE, sizeof at)
                     : UINT32_MAX;
    bool has_damage = table_size(txn, TABLE_DAMAGE) > 0;

    for (bool more = cursor_seek(&mails, key_mail(first)); more; more = cursor_next(&mails)) {
        mail_id mail = key_read(mails.key, 0, sizeof mail);
        struct mail_row row;

        if (mail - first >= MAILS_PER_STEP)
            break;
        row_read(&row, sizeof row, mails.value);
        if (!run_covers(run, mail, &row) || !entry_covers(entry, mail) ||
            !track_takes(entry->track, &row))
            continue;
        if (reach_settled(&rows, &at, entry->track, mail) ||
            (has_damage && damage_is_known(txn, mail)))
            count->settled++;
        else
            count->pending += !(row.flags & MAIL_PRUNED);
    }
}

struct entry_count entry_count(txn_t *txn, const run_t *run, const entry_t *entry)
{
    struct entry_count count = { 0 };

    for (mail_id first = 1; first <= mail_last(txn); first += MAILS_PER_STEP, txn_yield(txn))
        count_step(txn, run, entry, first, &count);
    return count;
}

uint64_t entry_pending(txn_t *txn, const run_t *run, const entry_t *entry, bool is_running)
{
    struct product_status noted = status_get(txn, run->number, entry->product);

    if (noted.backlog_kind == BACKLOG_FINISHED)
        return 0;
    if (noted.backlog_kind == BACKLOG_WHOLE && is_running)
        return noted.backlog;
    return entry_count(txn, run, entry).pending;
}

bool run_note_finished(store_t *store, const run_t *run, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];

        if (entry_count(txn, run, entry).pending == 0)
            status_set_backlog_kind(txn, run->number, entry->product, BACKLOG_FINISHED);
    }
    return txn_finish(txn, error);
}

/* The block is emptied but kept, so that its number is never given out again. */
static void drop_lookups(const cursor_t *at)
{
    struct partial_row row;

    row_read(&row, sizeof row, at->value);
    struct key block = key_number(row.evidence, sizeof row.evidence);

    if (row.evidence != 0)
        table_put(at->txn, TABLE_PARTIAL_EVIDENCE, block, span_of(""));
}

/* Returns whether there may be more. */
static bool drop_some_rows(txn_t *txn, enum table table, uint32_t run)
{
    g_auto(cursor_t) cursor = cursor_open(txn, table, key_run(run));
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
    table_clear(txn, TABLE_ENTRIES, key_run(run->number));
}

bool run_is_deleted(txn_t *txn, uint32_t number)
{
    g_autoptr(run_t) run = run_get(txn, number);

    return run && run->deleted;
}

void runs_purge(txn_t *txn)
{
    uint32_t last = table_last_number(txn, TABLE_RUNS, ALL_KEYS, sizeof last);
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
