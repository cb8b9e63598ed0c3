/* verify.c - walks every table in short transactions, since a long one makes a live store grow. */
#include "store/upkeep/verify.h"

#include "base/log.h"
#include "store/upkeep/invariant.h"

enum {
    SLICE = 2000,
    FAULTS_SHOWN = 20
};

struct walk {
    store_t *store;
    evidence_reader_t *reader;
    struct progress progress;
    uint64_t done, total;
    struct verified result;
};

static bool note_fault(struct walk *walk, const txn_t *txn)
{
    g_autoptr(GError) fault = NULL;

    if (txn_check(txn, &fault))
        return false;
    if (++walk->result.faults <= FAULTS_SHOWN)
        log_note("%s", fault->message);
    return true;
}

/* Checks records from *next, and moves that on. A fault ends the slice, as it ends the
 * transaction's use. False if there is nothing more to read. */
static bool walk_slice(struct walk *walk, enum table table, struct key *next)
{
    g_autoptr(txn_t) txn = store_read(walk->store);
    g_auto(cursor_t) at = cursor_open(txn, table, NULL);
    invariant_fn *check = invariant_of(table);
    unsigned count = 0;

    for (bool more = cursor_seek(&at, next); more; more = cursor_next(&at)) {
        if (at.key.len >= sizeof next->bytes || at.key.len == 0 ||
            memcmp(at.key.data, next->bytes, MIN(at.key.len, next->len)) < 0) {
            txn_damaged(txn, "a table's keys are out of shape or order");
            break;
        }
        *next = (struct key){ 0 };
        key_add_bytes(next, at.key);
        key_add_number(next, 0, 1);
        if (check)
            check(&at, walk->reader);
        walk->done++;
        progress_show(&walk->progress, walk->done, MIN(walk->done, walk->total), walk->total);
        if (note_fault(walk, txn) || ++count == SLICE)
            return true;
    }
    note_fault(walk, txn);
    return false;
}

static void check_whole(struct walk *walk)
{
    g_autoptr(txn_t) txn = store_read(walk->store);

    walk->result.mails = table_size(txn, TABLE_LABELS);
    walk->result.full_trials = table_size(txn, TABLE_FULL_RESULTS);
    walk->result.partial_trials = table_size(txn, TABLE_PARTIAL_RESULTS);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        walk->total += table_size(txn, table);
    invariants_of_store(txn);
    note_fault(walk, txn);
}

struct verified store_verify(store_t *store)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    struct walk walk = { store, reader, .progress = progress_start("verifying", "records") };

    check_whole(&walk);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct key next = { 0 };

        while (walk_slice(&walk, table, &next))
            ;
    }
    progress_clear();
    return walk.result;
}
