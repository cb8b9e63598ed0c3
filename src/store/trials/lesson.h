/* lesson.h - what each product was taught in a run. A lesson has the key of a trial. */
#ifndef STORE_TRIALS_LESSON_H
#define STORE_TRIALS_LESSON_H

#include "store/trials/run.h"

/* The numbers are stored. */
enum lesson_result {
    LESSON_LEARNT,
    LESSON_DECLINED,    /* the product knew the mail, or had no use for it */
    LESSON_UNCONFIRMED, /* it was handed over, and the lab stopped before the reply */
    LESSON_FAILED,
    LESSON_RESULT_COUNT
};

extern const char *const lesson_result_words[];

struct lesson {
    usec_t at;
    bool spam; /* or else it was taught as legitimate */
    enum lesson_result result;
    const char *reply; /* borrowed from the transaction, if it was read */
};

void lesson_put(txn_t *txn, struct trial trial, const struct lesson *lesson);
bool lesson_get(txn_t *txn, struct trial trial, struct lesson *lesson);

/* One product's lessons in a run, by rising mail id. */
typedef void lesson_fn(mail_id mail, const struct lesson *lesson, void *context);
void lessons_walk(txn_t *txn, uint32_t run, uint16_t product, lesson_fn *visit, void *context);

struct mail_arrival {
    usec_t arrived;
    mail_id mail;
};

/* The order in which mail is taught: by arrival, then by id. */
int mail_arrival_compare(const void *a, const void *b);

/* Of struct mail_arrival: all the mail that the run reaches, in that order. */
GArray *run_arrivals(txn_t *txn, const run_t *run);

/* Whether the mail is whole, and has a label that can be trusted. */
static inline bool mail_can_be_taught(const struct mail_row *row)
{
    return row->categories != 0 && !(row->flags & (MAIL_EXCLUDED | MAIL_CONTESTED | MAIL_PRUNED));
}

#endif
