/* health.h - a partial product's test points over a run.
 *
 * Its checks are numbered from 1, and stretch n is the time from check n to check n + 1. A trial
 * that has a lookup in a void stretch is unanswered. */
#ifndef STORE_TRIALS_HEALTH_H
#define STORE_TRIALS_HEALTH_H

#include "store/trials/partial.h"

enum test_point {
    TEST_LISTED,
    TEST_CLEAR,
    TEST_POINT_COUNT
};

struct health_check {
    uint32_t number;
    usec_t at;
    enum cause health;
    bool concludes;                         /* it was meant as the last of its session */
    struct lookup points[TEST_POINT_COUNT]; /* item is NULL for one that was not asked */
};

/* The number of the last check; 0 if there is none. */
uint32_t health_last(txn_t *txn, uint32_t run, uint16_t product);

/* The lookups are borrowed from the transaction. */
bool health_get(txn_t *txn, uint32_t run, uint16_t product, uint32_t number,
                struct health_check *check);
void health_put(txn_t *txn, uint32_t run, uint16_t product, const struct health_check *check);

struct void_stretch {
    uint32_t number;
    enum cause cause;
};

/* Of struct void_stretch, in order. The caller frees it. */
GArray *void_stretches(txn_t *txn, uint32_t run, uint16_t product);

/* That of the first void one among them, or CAUSE_NONE. */
enum cause stretches_cause(txn_t *txn, uint32_t run, uint16_t product, struct stretches range);

void stretches_make_void(txn_t *txn, uint32_t run, uint16_t product, struct stretches range,
                         enum cause cause);
void stretches_make_all_sound(txn_t *txn, uint32_t run, uint16_t product);

#endif
