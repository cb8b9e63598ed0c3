/* copies.c - additions by feed, and edits and gaps by (run, mail). */
#include "store/trials/copies.h"

#include "store/lmdb/table.h"
#include "store/trials/journal.h"

void additions_put(txn_t *txn, uint16_t feed, struct span record)
{
    table_put(txn, TABLE_ADDITIONS, key_number(feed, sizeof feed), record);
}

struct span additions_get(txn_t *txn, uint16_t feed)
{
    return table_value(txn, TABLE_ADDITIONS, key_number(feed, sizeof feed));
}

static struct key copy_key(uint32_t run, mail_id mail)
{
    return key_plus(key_run(run), mail, sizeof mail);
}

bool copy_record_get(txn_t *txn, uint32_t run, mail_id mail, struct span *record)
{
    return table_get(txn, TABLE_COPIES, copy_key(run, mail), record);
}

void copy_record_put(txn_t *txn, uint32_t run, mail_id mail, struct span record)
{
    table_put(txn, TABLE_COPIES, copy_key(run, mail), record);
}

void gaps_put(txn_t *txn, uint32_t run, mail_id mail, unsigned gaps)
{
    uint8_t row = (uint8_t)gaps;

    if (gaps != 0)
        table_put(txn, TABLE_GAPS, copy_key(run, mail), ROW_SPAN(&row));
}

unsigned gaps_get(txn_t *txn, uint32_t run, mail_id mail)
{
    return key_read(table_value(txn, TABLE_GAPS, copy_key(run, mail)), 0, 1);
}

void gaps_walk(txn_t *txn, uint32_t run, gaps_fn *visit, void *context)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_GAPS, key_run(run));

    while (cursor_next(&cursor))
        visit(key_read(cursor.key, sizeof run, sizeof(mail_id)), key_read(cursor.value, 0, 1),
              context);
}
