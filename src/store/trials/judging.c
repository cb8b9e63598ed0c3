/* judging.c - kept in TABLE_META. While a pass is under way, the lowest bit is flipped. */
#include "store/trials/judging.h"

#include "store/lmdb/table.h"

enum {
    CONDITIONS_NONE,
    CONDITIONS_MIXED
};

/* Stored under this name for both tracks. */
static char *name_of_entry(uint32_t run, uint16_t product)
{
    return g_strdup_printf("partial rules %u %u", run, product);
}

static bool has_rows(txn_t *txn, enum table table, uint32_t run, uint16_t product)
{
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) rows = cursor_open(txn, table, &prefix);

    return cursor_next(&rows);
}

void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    if (known != conditions && known != (conditions ^ 1) && known != CONDITIONS_MIXED)
        meta_put(txn, name,
                 known == CONDITIONS_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product)
                     ? conditions
                     : CONDITIONS_MIXED);
}

void judging_begin(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);

    meta_put(txn, name, conditions ^ 1);
}

void judging_end(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);

    if (meta_get(txn, name) == (conditions ^ 1))
        meta_put(txn, name, conditions);
}

bool judging_agrees(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    return known == conditions ||
           (known == CONDITIONS_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product));
}
