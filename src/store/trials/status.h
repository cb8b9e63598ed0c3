/* status.h - how each product stood when a runner last looked. */
#ifndef STORE_TRIALS_STATUS_H
#define STORE_TRIALS_STATUS_H

#include "base/clock.h"
#include "store/store.h"

struct product_status {
    uint64_t backlog; /* trials that are not settled */
    bool failing;     /* its latest attempt, lookup or test point failed */
    usec_t last_answer_at, last_error_at;
    char last_error[256]; /* no secret; may be a product's own words */
};

/* Zeros if there is none. */
struct product_status status_get(txn_t *txn, uint32_t run, uint16_t product);
void status_put(txn_t *txn, uint32_t run, uint16_t product, const struct product_status *status);

#endif
