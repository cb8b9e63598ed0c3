#include "store/official/ledger.h"

#include "base/text.h"

static struct key record_key(const struct ledger *ledger, uint64_t number)
{
    return key_plus(key_number(ledger->id, 1), number, sizeof number);
}

void ledger_put(txn_t *txn, const struct ledger *ledger, uint64_t number, const void *record)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    if (number == 0)
        number =
            table_last_number(txn, TABLE_RULINGS, key_number(ledger->id, 1), sizeof number) + 1;
    ledger->fields(&(coder_t){ packed, .number = number }, (void *)record);
    table_put(txn, TABLE_RULINGS, record_key(ledger, number), span_of_string(packed));
}

/* Logs and reports are large, so a record is copied only once it is known to be wanted. */
static void *record_at(const cursor_t *cursor, const struct ledger *ledger, ledger_filter_fn *fits,
                       const void *key)
{
    coder_t coder = { .in.rest = cursor->value,
                      .number = key_read(cursor->key, 1, sizeof coder.number) };
    g_autofree void *borrowed = g_malloc0(ledger->size);

    ledger->fields(&coder, borrowed);
    if (coder.in.damaged)
        txn_damaged(cursor->txn, "%s %u is unreadable", ledger->noun, (unsigned)coder.number);
    if (coder.in.damaged || (fits && !fits(borrowed, key)))
        return NULL;

    char *record = g_malloc0(ledger->size + cursor->value.len);
    coder.in.rest.len = cursor->value.len;
    coder.in.rest.data = memcpy(record + ledger->size, cursor->value.data, cursor->value.len);
    ledger->fields(&coder, record);
    return record;
}

GPtrArray *ledger_read(txn_t *txn, const struct ledger *ledger, ledger_filter_fn *fits,
                       const void *key)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, key_number(ledger->id, 1));

    while (cursor_next(&cursor)) {
        void *record = record_at(&cursor, ledger, fits, key);

        if (record)
            g_ptr_array_add(records, record);
    }
    return records;
}

static const char *name_in(const struct ledger *ledger, const char *record)
{
    return *(const char *const *)(const void *)(record + ledger->name_at);
}

GPtrArray *ledger_named(txn_t *txn, const struct ledger *ledger, const char *const *names)
{
    GPtrArray *records = ledger_read(txn, ledger, NULL, NULL);

    for (guint i = records->len; i-- > 0;)
        if (words_find(names, name_in(ledger, records->pdata[i])) < 0)
            g_ptr_array_remove_index(records, i);
    return records;
}

GPtrArray *ledger_latest(txn_t *txn, const struct ledger *ledger)
{
    GPtrArray *records = ledger_read(txn, ledger, NULL, NULL);
    g_autofree const char **later = g_new0(const char *, records->len + 1);

    for (guint i = records->len, count = 0; i-- > 0;) {
        if (words_find(later, name_in(ledger, records->pdata[i])) < 0)
            later[count++] = name_in(ledger, records->pdata[i]);
        else
            g_ptr_array_remove_index(records, i);
    }
    return records;
}

void *ledger_choose(txn_t *txn, const struct ledger *ledger, const char *typed, GError **error)
{
    guint64 number = 0;

    g_ascii_string_to_unsigned(typed, 10, 1, UINT64_MAX, &number, NULL);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RULINGS, record_key(ledger, number));
    void *record = cursor_next(&cursor) ? record_at(&cursor, ledger, NULL, NULL) : NULL;

    if (!record && txn_check(txn, error))
        fail_usage(error, "there is no %s \"%s\"; see spamlab %s list", ledger->noun, typed,
                   ledger->noun);
    return record;
}
