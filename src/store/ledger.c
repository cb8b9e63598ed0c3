#include "store/ledger.h"

static struct key record_key(enum ledger ledger, uint64_t number)
{
    struct key key = key_number(ledger, 1);

    key_add_number(&key, number, sizeof number);
    return key;
}

static uint64_t last_number(txn_t *txn, enum ledger ledger)
{
    struct key prefix = key_number(ledger, 1);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, &prefix);

    return cursor_previous(&cursor) ? key_read(cursor.key, 1, sizeof(uint64_t)) : 0;
}

uint64_t ledger_put(txn_t *txn, enum ledger ledger, uint64_t number, const GString *packed)
{
    uint64_t chosen = number ? number : last_number(txn, ledger) + 1;
    struct key key = record_key(ledger, chosen);

    table_put(txn, TABLE_RULINGS, &key, span_of_string(packed));
    return chosen;
}

bool ledger_get(txn_t *txn, enum ledger ledger, uint64_t number, struct span *packed)
{
    struct key key = record_key(ledger, number);

    return table_get(txn, TABLE_RULINGS, &key, packed);
}

GPtrArray *ledger_read(txn_t *txn, enum ledger ledger, size_t size, ledger_unpack_fn *unpack)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    struct key prefix = key_number(ledger, 1);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, &prefix);

    while (cursor_next(&cursor)) {
        uint64_t number = key_read(cursor.key, 1, sizeof number);
        struct unpack in = { .rest = cursor.value };
        g_autofree void *record = g_malloc0(size);

        unpack(&in, number, record);
        if (in.damaged)
            txn_damaged(txn, "record %u of ledger %d is unreadable", (unsigned)number, ledger);
        else
            g_ptr_array_add(records, g_steal_pointer(&record));
    }
    return records;
}
