/* status.h - how each product stood when a runner last looked. */
#ifndef STORE_TRIALS_STATUS_H
#define STORE_TRIALS_STATUS_H

#include "base/clock.h"
#include "store/store.h"

/* What a backlog says of the entry's pending trials. The numbers are stored. */
enum backlog_kind {
    BACKLOG_PART,     /* only those that the runner meant to make, as under --limit */
    BACKLOG_WHOLE,    /* all of them, for as long as that runner is at work */
    BACKLOG_FINISHED, /* they were counted when it stopped, and there is none */
};

struct product_status {
    uint64_t backlog; /* trials that are not settled */
    bool failing;     /* its latest attempt, lookup or test point failed */
    usec_t last_answer_at, last_error_at;
    char last_error[256]; /* no secret; may be a product's own words */
    enum backlog_kind backlog_kind;
};

/* Zeros if there is none. */
struct product_status status_get(txn_t *txn, uint32_t run, uint16_t product);
void status_put(txn_t *txn, uint32_t run, uint16_t product, const struct product_status *status);
void status_set_backlog_kind(txn_t *txn, uint32_t run, uint16_t product, enum backlog_kind kind);

#endif
