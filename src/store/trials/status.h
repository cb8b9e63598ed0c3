/* status.h - what is noted of each product in a run, beside its trials. */
#ifndef STORE_TRIALS_STATUS_H
#define STORE_TRIALS_STATUS_H

#include "base/clock.h"
#include "store/store.h"

#include <stdint.h>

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

/* By which conditions each product's rows in a run were judged, as one fingerprint. */

/* For whoever adds rows. If those before were judged otherwise, the rows agree with no conditions.
 */
void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

/* Round a pass that judges all rows again. Until it has ended, they do not agree. */
void judging_begin(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);
void judging_end(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

/* False also where nothing was noted, as for the filters of release 1.0.0. */
bool judging_agrees(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

#endif
