/* partial.c - the partial track's rows, rechecks, quotas and links. */
#include "store/trials/partial.h"

#include "store/lmdb/squeeze.h"
#include "store/lmdb/table.h"
#include "store/official/guard.h"
#include "store/trials/first_row.h"

#include <math.h>

G_STATIC_ASSERT(sizeof(struct partial_row) == 64);

struct partial_scan {
    cursor_t cursor;
    GArray *voids;
    bool has_row; /* the cursor stands on a row that has not been given yet */
};

/* The cause of the first void stretch in the range, if there is one. */
typedef enum cause void_finder(void *where, struct stretches range);

static void apply_voids(struct partial_row *row, void_finder *find, void *where)
{
    enum cause cause = row->items > 0 ? find(where, row->asked) : CAUSE_NONE;

    if (cause != CAUSE_NONE) {
        row->outcome = PARTIAL_UNANSWERED;
        row->cause = (uint8_t)cause;
        row->flags |= PARTIAL_VOIDED;
        row->sublists = 0;
        row->listed_items = 0;
        row->score = NAN;
    }
    if ((row->flags & PARTIAL_RECHECKED) && (cause || find(where, row->rechecked))) {
        row->flags &= (uint8_t) ~(PARTIAL_RECHECKED | PARTIAL_LISTED_LATER);
        row->time_to_list = 0;
    }
}

static enum cause find_in_array(void *where, struct stretches range)
{
    const GArray *voids = where;
    const struct void_stretch *all = (const void *)voids->data;
    guint low = 0;

    for (guint high = voids->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (all[middle].number < range.first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < voids->len && all[low].number <= range.last ? all[low].cause : CAUSE_NONE;
}

struct place {
    txn_t *txn;
    struct trial trial;
};

static enum cause find_in_store(void *where, struct stretches range)
{
    const struct place *place = where;

    return stretches_cause(place->txn, place->trial.run, place->trial.product, range);
}

static bool read_row(txn_t *txn, struct span value, struct partial_row *row)
{
    row_read(row, sizeof *row, value);
    if (row->outcome < PARTIAL_OUTCOME_COUNT && row->cause < CAUSE_COUNT)
        return true;
    txn_damaged(txn, "a partial trial has an unknown outcome");
    *row = (struct partial_row){ 0 };
    return false;
}

bool partial_row_get_raw(txn_t *txn, struct trial trial, struct partial_row *row)
{
    struct span value;

    *row = (struct partial_row){ 0 };
    return table_get(txn, TABLE_PARTIAL_RESULTS, key_trial(trial), &value) &&
           read_row(txn, value, row);
}

bool partial_row_get(txn_t *txn, struct trial trial, struct partial_row *row)
{
    if (!partial_row_get_raw(txn, trial, row))
        return false;
    apply_voids(row, find_in_store, &(struct place){ txn, trial });
    return true;
}

bool partial_row_exists(txn_t *txn, struct trial trial)
{
    return table_has(txn, TABLE_PARTIAL_RESULTS, key_trial(trial));
}

static bool first_row_get(txn_t *txn, struct trial trial, const struct partial_row *row,
                          struct partial_row *first)
{
    return table_get_row(txn, TABLE_FIRST_ROWS, key_trial(trial), first, sizeof *first) &&
           first->asked_at == row->asked_at;
}

void first_row_restore_partial(txn_t *txn, struct trial trial, struct partial_row *row)
{
    struct partial_row first;

    if (!(row->flags & PARTIAL_VOIDED) && first_row_get(txn, trial, row, &first))
        *row = first;
}

void partial_row_put(txn_t *txn, struct trial trial, const struct partial_row *row)
{
    struct partial_row old, first;

    if (partial_row_get_raw(txn, trial, &old)) {
        if (guard_keeps_trial(txn, trial))
            return;
        if (old.outcome != row->outcome && old.asked_at == row->asked_at &&
            !first_row_get(txn, trial, row, &first))
            table_put(txn, TABLE_FIRST_ROWS, key_trial(trial), ROW_SPAN(&old));
    }
    table_put(txn, TABLE_PARTIAL_RESULTS, key_trial(trial), ROW_SPAN(row));
}

partial_scan_t *partial_scan_new(txn_t *txn, uint32_t run, uint16_t product, mail_id first)
{
    partial_scan_t *scan = g_new0(partial_scan_t, 1);

    scan->voids = void_stretches(txn, run, product);
    scan->cursor = cursor_open(txn, TABLE_PARTIAL_RESULTS, key_product(run, product));
    scan->has_row = cursor_seek(&scan->cursor, key_trial((struct trial){ run, product, first }));
    return scan;
}

bool partial_scan_next(partial_scan_t *scan, mail_id *mail, struct partial_row *row)
{
    if (!scan->has_row || !read_row(scan->cursor.txn, scan->cursor.value, row))
        return false;
    *mail = (mail_id)key_read(scan->cursor.key, KEY_PRODUCT_SIZE, sizeof *mail);
    if (scan->voids->len > 0)
        apply_voids(row, find_in_array, scan->voids);
    scan->has_row = cursor_next(&scan->cursor);
    return true;
}

void partial_scan_free(partial_scan_t *scan)
{
    cursor_close(&scan->cursor);
    g_array_unref(scan->voids);
    g_free(scan);
}

static struct key recheck_key(uint32_t run, uint16_t product, struct recheck recheck)
{
    struct key key = key_plus(key_product(run, product), (uint64_t)recheck.due, sizeof recheck.due);

    return key_plus(key, recheck.mail, sizeof recheck.mail);
}

void recheck_add(txn_t *txn, uint32_t run, uint16_t product, struct recheck recheck)
{
    table_put(txn, TABLE_PARTIAL_DUE, recheck_key(run, product, recheck), span_of(""));
}

void recheck_delete(txn_t *txn, uint32_t run, uint16_t product, struct recheck recheck)
{
    table_delete(txn, TABLE_PARTIAL_DUE, recheck_key(run, product, recheck));
}

bool recheck_next(txn_t *txn, uint32_t run, uint16_t product, struct recheck *recheck)
{
    struct recheck after = { recheck->due, recheck->mail + 1 };
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_DUE, key_product(run, product));

    if (!cursor_seek(&cursor, recheck_key(run, product, after)))
        return false;
    recheck->due = (usec_t)key_read(cursor.key, KEY_PRODUCT_SIZE, sizeof recheck->due);
    recheck->mail =
        (mail_id)key_read(cursor.key, KEY_PRODUCT_SIZE + sizeof recheck->due, sizeof(mail_id));
    return true;
}

static struct key quota_key(uint16_t product, uint32_t day)
{
    return key_plus(key_number(product, sizeof product), day, sizeof day);
}

uint64_t quota_used(txn_t *txn, uint16_t product, uint32_t day)
{
    uint64_t used;

    table_get_row(txn, TABLE_PARTIAL_QUOTA, quota_key(product, day), &used, sizeof used);
    return used;
}

void quota_put(txn_t *txn, uint16_t product, uint32_t day, uint64_t used)
{
    table_put(txn, TABLE_PARTIAL_QUOTA, quota_key(product, day), ROW_SPAN(&used));
}

bool links_record_get(txn_t *txn, mail_id mail, GString *record)
{
    struct span frame;

    if (!table_get(txn, TABLE_LINKS, key_mail(mail), &frame))
        return false;
    if (!unsqueeze(record, frame, span_of(NULL)))
        txn_damaged(txn, "the links of mail %u are unreadable", mail);
    return true;
}

void links_record_put(txn_t *txn, mail_id mail, struct span record)
{
    g_autoptr(GString) frame = g_string_new(NULL);

    squeeze(frame, record, span_of(NULL));
    table_put(txn, TABLE_LINKS, key_mail(mail), span_of_string(frame));
}
