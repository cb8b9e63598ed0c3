/* first_row.c - the same keys and rows as the results have, for the few trials that need them. */
#include "store/trials/first_row.h"

#include "store/lmdb/table.h"

static bool get_full(txn_t *txn, struct trial trial, const struct full_row *row,
                     struct full_row *first)
{
    return table_get_row(txn, TABLE_FIRST_ROWS, key_trial(trial), first, sizeof *first) &&
           first->last_event == row->last_event;
}

static bool get_partial(txn_t *txn, struct trial trial, const struct partial_row *row,
                        struct partial_row *first)
{
    return table_get_row(txn, TABLE_FIRST_ROWS, key_trial(trial), first, sizeof *first) &&
           first->asked_at == row->asked_at;
}

void first_row_keep_full(txn_t *txn, struct trial trial, const struct full_row *old,
                         const struct full_row *row)
{
    struct full_row first;

    if (old->outcome != FULL_PENDING && old->outcome != row->outcome &&
        old->last_event == row->last_event && !get_full(txn, trial, row, &first))
        table_put(txn, TABLE_FIRST_ROWS, key_trial(trial), ROW_SPAN(old));
}

void first_row_keep_partial(txn_t *txn, struct trial trial, const struct partial_row *row)
{
    struct partial_row old, first;

    if (partial_row_get_raw(txn, trial, &old) && old.outcome != row->outcome &&
        old.asked_at == row->asked_at && !get_partial(txn, trial, row, &first))
        table_put(txn, TABLE_FIRST_ROWS, key_trial(trial), ROW_SPAN(&old));
}

void first_row_restore_full(txn_t *txn, struct trial trial, struct full_row *row)
{
    struct full_row first;

    if (get_full(txn, trial, row, &first))
        *row = first;
}

void first_row_restore_partial(txn_t *txn, struct trial trial, struct partial_row *row)
{
    struct partial_row first;

    if (!(row->flags & PARTIAL_VOIDED) && get_partial(txn, trial, row, &first))
        *row = first;
}

bool first_rows_exist(txn_t *txn, uint32_t run, uint16_t product)
{
    return table_has_any(txn, TABLE_FIRST_ROWS, key_product(run, product));
}

void first_rows_forget(txn_t *txn, uint32_t run, uint16_t product)
{
    table_clear(txn, TABLE_FIRST_ROWS, key_product(run, product));
}
