/* lesson.c - lessons by (run, product, mail). */
#include "store/trials/lesson.h"

#include "base/pack.h"
#include "store/lmdb/table.h"

const char *const lesson_result_words[] = { "learnt", "declined", "unconfirmed", "failed", NULL };

void lesson_put(txn_t *txn, struct trial trial, const struct lesson *lesson)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = key_trial(trial);

    pack_int(out, lesson->at);
    pack_uint(out, lesson->spam);
    pack_uint(out, lesson->result);
    pack_text(out, lesson->reply);
    table_put(txn, TABLE_LESSONS, &key, span_of_string(out));
}

static bool read_lesson(txn_t *txn, mail_id mail, struct span value, struct lesson *lesson)
{
    struct unpack in = { .rest = value };

    lesson->at = unpack_int(&in);
    lesson->spam = unpack_uint(&in);
    uint64_t result = unpack_uint(&in);
    lesson->reply = unpack_text(&in);
    if (in.damaged || result >= LESSON_RESULT_COUNT || !lesson->reply) {
        txn_damaged(txn, "a lesson on mail %u cannot be read", mail);
        return false;
    }
    lesson->result = result;
    return true;
}

bool lesson_get(txn_t *txn, struct trial trial, struct lesson *lesson)
{
    struct key key = key_trial(trial);
    struct span value;

    return table_get(txn, TABLE_LESSONS, &key, &value) &&
           read_lesson(txn, trial.mail, value, lesson);
}

void lessons_walk(txn_t *txn, uint32_t run, uint16_t product, lesson_fn *visit, void *context)
{
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_LESSONS, &prefix);

    while (cursor_next(&cursor)) {
        mail_id mail = key_read(cursor.key, KEY_PRODUCT_SIZE, sizeof mail);
        struct lesson lesson;

        if (read_lesson(txn, mail, cursor.value, &lesson))
            visit(mail, &lesson, context);
    }
}

int mail_arrival_compare(const void *a, const void *b)
{
    const struct mail_arrival *x = a, *y = b;

    if (x->arrived != y->arrived)
        return x->arrived < y->arrived ? -1 : 1;
    return (x->mail > y->mail) - (x->mail < y->mail);
}

GArray *run_arrivals(txn_t *txn, const run_t *run)
{
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(struct mail_arrival));
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        struct mail_arrival arrival = { run_moment(run, mail, &row), mail };

        if (run_reaches(run, mail, &row) && track_takes(TRACK_FULL, &row) &&
            !run_passes_over(run, &row))
            g_array_append_val(arrivals, arrival);
    }
    g_array_sort(arrivals, mail_arrival_compare);
    return arrivals;
}
