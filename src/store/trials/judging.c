/* judging.c - kept in TABLE_META. While a pass is under way, the lowest bit is flipped. */
#include "store/trials/judging.h"

#include "store/lmdb/table.h"

enum {
    RULES_NONE,
    RULES_MIXED
};

/* The name is that of release 1.0.0, which noted this for one track. */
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

void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t rules)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    if (known != rules && known != (rules ^ 1) && known != RULES_MIXED)
        meta_put(txn, name,
                 known == RULES_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product)
                     ? rules
                     : RULES_MIXED);
}

void judging_begin(txn_t *txn, uint32_t run, uint16_t product, uint64_t rules)
{
    g_autofree char *name = name_of_entry(run, product);

    meta_put(txn, name, rules ^ 1);
}

void judging_end(txn_t *txn, uint32_t run, uint16_t product, uint64_t rules)
{
    g_autofree char *name = name_of_entry(run, product);

    if (meta_get(txn, name) == (rules ^ 1))
        meta_put(txn, name, rules);
}

bool judging_agrees(txn_t *txn, uint32_t run, uint16_t product, uint64_t rules)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    return known == rules ||
           (known == RULES_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product));
}
