#include "store/official/ledger.h"

static struct key record_key(const struct ledger *ledger, uint64_t number)
{
    struct key key = key_number(ledger->id, 1);

    key_add_number(&key, number, sizeof number);
    return key;
}

static uint64_t number_at(const cursor_t *cursor)
{
    return key_read(cursor->key, 1, sizeof(uint64_t));
}

static uint64_t last_number(txn_t *txn, const struct ledger *ledger)
{
    struct key prefix = key_number(ledger->id, 1);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, &prefix);

    return cursor_previous(&cursor) ? number_at(&cursor) : 0;
}

uint64_t ledger_put(txn_t *txn, const struct ledger *ledger, uint64_t number, const GString *packed)
{
    uint64_t chosen = number ? number : last_number(txn, ledger) + 1;
    struct key key = record_key(ledger, chosen);

    table_put(txn, TABLE_RULINGS, &key, span_of_string(packed));
    return chosen;
}

/* Logs and reports are large, so a record is copied only once it is known to be wanted. */
static void *record_at(const cursor_t *cursor, const struct ledger *ledger, ledger_filter_fn *fits,
                       const void *key)
{
    struct unpack in = { .rest = cursor->value };
    g_autofree void *borrowed = g_malloc0(ledger->size);
    uint64_t number = number_at(cursor);

    ledger->unpack(&in, number, borrowed);
    if (in.damaged)
        txn_damaged(cursor->txn, "%s %u is unreadable", ledger->noun, (unsigned)number);
    if (in.damaged || (fits && !fits(borrowed, key)))
        return NULL;

    char *record = g_malloc0(ledger->size + cursor->value.len);
    in.rest.len = cursor->value.len;
    in.rest.data = memcpy(record + ledger->size, cursor->value.data, cursor->value.len);
    ledger->unpack(&in, number, record);
    return record;
}

GPtrArray *ledger_read(txn_t *txn, const struct ledger *ledger, ledger_filter_fn *fits,
                       const void *key)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    struct key prefix = key_number(ledger->id, 1);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, &prefix);

    while (cursor_next(&cursor)) {
        void *record = record_at(&cursor, ledger, fits, key);

        if (record)
            g_ptr_array_add(records, record);
    }
    return records;
}

void *ledger_choose(txn_t *txn, const struct ledger *ledger, const char *typed, GError **error)
{
    guint64 number = 0;

    g_ascii_string_to_unsigned(typed, 10, 1, UINT64_MAX, &number, NULL);
    struct key key = record_key(ledger, number);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, &key);
    void *record = cursor_next(&cursor) ? record_at(&cursor, ledger, NULL, NULL) : NULL;

    if (!record && txn_check(txn, error))
        fail_usage(error, "there is no %s \"%s\"; see spamlab %s list", ledger->noun, typed,
                   ledger->noun);
    return record;
}
