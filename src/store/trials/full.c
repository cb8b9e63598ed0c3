/* full.c - result rows by trial, and due work by (run, product, wait, time, mail). */
#include "store/trials/full.h"

#include "store/lmdb/table.h"
#include "store/trials/first_row.h"
#include "store/trials/status.h"

G_STATIC_ASSERT(sizeof(struct full_row) == 48);

enum {
    DUE_TIME_AT = KEY_PRODUCT_SIZE + 1,
    DUE_MAIL_AT = DUE_TIME_AT + sizeof(usec_t)
};

struct full_scan {
    cursor_t cursor;
    struct key first;
};

static struct key wait_key(uint32_t run, uint16_t product, enum full_wait wait)
{
    return key_plus(key_product(run, product), wait, 1);
}

struct key full_due_key(struct trial trial, const struct full_row *row)
{
    struct key key =
        key_plus(wait_key(trial.run, trial.product, row->wait), row->due, sizeof row->due);

    return key_plus(key, trial.mail, sizeof trial.mail);
}

static bool read_row(txn_t *txn, mail_id mail, struct span value, struct full_row *row)
{
    row_read(row, sizeof *row, value);
    if (row->outcome < FULL_OUTCOME_COUNT && row->cause < REJECTION_CAUSE_COUNT &&
        row->step <= SMTP_STEP_END_OF_DATA && row->wait <= WAIT_RETURN)
        return true;
    txn_damaged(txn, "a result of mail %u cannot be read", mail);
    *row = (struct full_row){ 0 };
    return false;
}

bool full_row_get(txn_t *txn, struct trial trial, struct full_row *row)
{
    struct span value;
    bool found = table_get(txn, TABLE_FULL_RESULTS, key_trial(trial), &value);

    return read_row(txn, trial.mail, value, row) && found;
}

bool full_rows_equal(const struct full_row *a, const struct full_row *b)
{
    return span_equal(ROW_SPAN(a), ROW_SPAN(b));
}

static bool first_row_get(txn_t *txn, struct trial trial, const struct full_row *row,
                          struct full_row *first)
{
    return table_get_row(txn, TABLE_FIRST_ROWS, key_trial(trial), first, sizeof *first) &&
           first->last_event == row->last_event;
}

void first_row_restore_full(txn_t *txn, struct trial trial, struct full_row *row)
{
    struct full_row first;

    if (first_row_get(txn, trial, row, &first))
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

void full_row_put(txn_t *txn, struct trial trial, const struct full_row *old,
                  const struct full_row *row)
{
    struct full_row first;

    if (old->outcome != FULL_PENDING && old->outcome != row->outcome &&
        old->last_event == row->last_event && !first_row_get(txn, trial, row, &first))
        table_put(txn, TABLE_FIRST_ROWS, key_trial(trial), ROW_SPAN(old));
    table_put(txn, TABLE_FULL_RESULTS, key_trial(trial), ROW_SPAN(row));
    if (old->outcome != FULL_PENDING && row->outcome == FULL_PENDING)
        status_set_backlog_kind(txn, trial.run, trial.product, BACKLOG_PART);
    if (old->wait == row->wait && old->due == row->due)
        return;
    if (old->wait != WAIT_NOTHING)
        table_delete(txn, TABLE_FULL_DUE, full_due_key(trial, old));
    if (row->wait != WAIT_NOTHING)
        table_put(txn, TABLE_FULL_DUE, full_due_key(trial, row), span_of(""));
}

bool full_stop_waiting(txn_t *txn, struct trial trial, struct full_row *row)
{
    full_row_get(txn, trial, row);
    g_free(txn_take_damage(txn));
    g_auto(cursor_t) cursor =
        cursor_open(txn, TABLE_FULL_DUE, key_product(trial.run, trial.product));

    while (cursor_next(&cursor))
        if (key_read(cursor.key, DUE_MAIL_AT, sizeof trial.mail) == trial.mail)
            cursor_delete(&cursor);
    row->wait = WAIT_NOTHING;
    row->due = 0;
    return row->outcome == FULL_PENDING;
}

full_scan_t *full_scan_new(txn_t *txn, uint32_t run, uint16_t product, mail_id first)
{
    full_scan_t *scan = g_new(full_scan_t, 1);

    scan->cursor = cursor_open(txn, TABLE_FULL_RESULTS, key_product(run, product));
    scan->first = key_trial((struct trial){ run, product, first });
    return scan;
}

bool full_scan_next(full_scan_t *scan, mail_id *mail, struct full_row *row)
{
    cursor_t *cursor = &scan->cursor;

    if (!(cursor->placed ? cursor_next(cursor) : cursor_seek(cursor, scan->first)))
        return false;
    *mail = key_read(cursor->key, KEY_PRODUCT_SIZE, sizeof *mail);
    return read_row(cursor->txn, *mail, cursor->value, row);
}

void full_scan_free(full_scan_t *scan)
{
    cursor_close(&scan->cursor);
    g_free(scan);
}

bool full_first_due(txn_t *txn, uint32_t run, uint16_t product, enum full_wait wait, mail_id *mail,
                    usec_t *due)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_FULL_DUE, wait_key(run, product, wait));

    if (!cursor_next(&cursor))
        return false;
    *due = (usec_t)key_read(cursor.key, DUE_TIME_AT, sizeof *due);
    *mail = key_read(cursor.key, DUE_MAIL_AT, sizeof *mail);
    return true;
}

GArray *full_list_waiting(txn_t *txn, uint32_t run, uint16_t product)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_FULL_DUE, key_product(run, product));
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));

    while (cursor_next(&cursor)) {
        mail_id mail = key_read(cursor.key, DUE_MAIL_AT, sizeof mail);

        g_array_append_val(mails, mail);
    }
    return mails;
}
