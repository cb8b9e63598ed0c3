/* trap.c - each name is kept under its number, and its fingerprint marks it as known. */
#include "store/mail/trap.h"

#include "base/fingerprints.h"
#include "store/lmdb/table.h"

#define META_TRAPS "traps"

static struct key key_of(char kind, uint64_t number)
{
    struct key key = key_number((uint8_t)kind, 1);

    key_add_number(&key, number, 8);
    return key;
}

void trap_remember(txn_t *txn, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    struct key known = key_of('f', fingerprint(span_of(lower)));
    struct span value;

    if (table_get(txn, TABLE_TRAPS, &known, &value))
        return;

    uint64_t number = trap_count(txn) + 1;
    struct key numbered = key_of('n', number);

    table_put(txn, TABLE_TRAPS, &known, span_of(""));
    table_put(txn, TABLE_TRAPS, &numbered, (struct span){ lower, strlen(lower) + 1 });
    meta_put(txn, META_TRAPS, number);
}

uint64_t trap_count(txn_t *txn)
{
    return meta_get(txn, META_TRAPS);
}

const char *trap_at(txn_t *txn, uint64_t number)
{
    struct key key = key_of('n', number);
    struct span name;

    return table_get(txn, TABLE_TRAPS, &key, &name) && name.len > 0 && !name.data[name.len - 1]
               ? name.data
               : "";
}
