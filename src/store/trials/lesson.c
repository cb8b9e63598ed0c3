/* lesson.c - lessons by (run, product, mail). */
#include "store/trials/lesson.h"

#include "store/fields.h"

const char *const lesson_result_words[] = { "learnt", "declined", "unconfirmed", "failed", NULL };

static void lesson_fields(coder_t *coder, void *record)
{
    struct lesson *lesson = record;

    CODE(coder, int, lesson->at);
    CODE(coder, uint, lesson->spam);
    CODE(coder, uint, lesson->result);
    CODE(coder, text, lesson->reply);
    coder->in.damaged |= lesson->result >= LESSON_RESULT_COUNT || !lesson->reply;
}

void lesson_put(txn_t *txn, struct trial trial, const struct lesson *lesson)
{
    fields_put(txn, TABLE_LESSONS, key_trial(trial), lesson_fields, lesson);
}

static bool read_lesson(txn_t *txn, mail_id mail, struct span value, struct lesson *lesson)
{
    if (fields_unpack(lesson_fields, lesson, value))
        return true;
    txn_damaged(txn, "a lesson on mail %u cannot be read", mail);
    return false;
}

bool lesson_get(txn_t *txn, struct trial trial, struct lesson *lesson)
{
    struct span value;

    return table_get(txn, TABLE_LESSONS, key_trial(trial), &value) &&
           read_lesson(txn, trial.mail, value, lesson);
}

void lessons_walk(txn_t *txn, uint32_t run, uint16_t product, lesson_fn *visit, void *context)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_LESSONS, key_product(run, product));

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
