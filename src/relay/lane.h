/* lane.h - one full product's work in a run: new mail, retries and deadlines, at its own pace. */
#ifndef RELAY_LANE_H
#define RELAY_LANE_H

#include "run/runner.h"
#include "store/trials/status.h"

struct lane;

/* Configure it before any other use. */
struct lane *lane_new(struct runner *runner, txn_t *txn, uint16_t product);
uint16_t lane_product(const struct lane *lane);

/* product belongs to the runner's settings. After a reload, do this again or retire the lane. */
bool lane_configure(struct lane *lane, txn_t *txn, const struct product *product, GError **error);

/* For a product that has left the settings: it begins no more, and its trials wait for it. */
void lane_retire(struct lane *lane);
bool lane_is_retired(const struct lane *lane);
bool lane_uses_backend(const struct lane *lane);

/* Takes on what is due. most_bytes bounds the mail that it holds in memory. */
void lane_pump(struct lane *lane, txn_t *txn, size_t most_bytes);
bool lane_is_finished(struct lane *lane, txn_t *txn);

/* Whether a retry or a deadline is running on the lab clock. */
bool lane_is_waiting(const struct lane *lane);

/* For trials that it did not settle itself, as by a return. */
void lane_count_settled(struct lane *lane, uint64_t trials);

void lane_status(struct lane *lane, txn_t *txn, struct product_status *status);

/* Hangs up; the next start finds those attempts open, and makes them again. Free the lane once
 * the writer has called back for its jobs. */
void lane_stop(struct lane *lane);
void lane_free(struct lane *lane);

#endif
