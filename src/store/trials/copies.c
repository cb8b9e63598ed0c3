/* copies.c - additions by feed, and gaps by (run, mail). */
#include "store/trials/copies.h"

#include "store/lmdb/table.h"

void additions_put(txn_t *txn, uint16_t feed, struct span record)
{
    struct key key = key_number(feed, sizeof feed);

    table_put(txn, TABLE_ADDITIONS, &key, record);
}

struct span additions_get(txn_t *txn, uint16_t feed)
{
    struct key key = key_number(feed, sizeof feed);
    struct span record;

    return table_get(txn, TABLE_ADDITIONS, &key, &record) ? record : span_of("");
}

static struct key gaps_key(uint32_t run, mail_id mail)
{
    struct key key = key_number(run, sizeof run);

    key_add_number(&key, mail, sizeof mail);
    return key;
}

void gaps_put(txn_t *txn, uint32_t run, mail_id mail, unsigned gaps)
{
    struct key key = gaps_key(run, mail);
    uint8_t row = (uint8_t)gaps;

    if (gaps != 0)
        table_put(txn, TABLE_GAPS, &key, ROW_SPAN(&row));
}

unsigned gaps_get(txn_t *txn, uint32_t run, mail_id mail)
{
    struct key key = gaps_key(run, mail);
    uint8_t row;

    table_get_row(txn, TABLE_GAPS, &key, &row, sizeof row);
    return row;
}

void gaps_walk(txn_t *txn, uint32_t run, gaps_fn *visit, void *context)
{
    struct key prefix = key_number(run, sizeof run);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_GAPS, &prefix);

    while (cursor_next(&cursor))
        visit(key_read(cursor.key, sizeof run, sizeof(mail_id)), key_read(cursor.value, 0, 1),
              context);
}
