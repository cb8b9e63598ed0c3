/* lane.h - one full product's work in a run: new mail, retries and deadlines, at its own pace. */
#ifndef RELAY_LANE_H
#define RELAY_LANE_H

#include "run/runner.h"
#include "store/trials/status.h"

struct full_lane;

/* Configure it before any other use. */
struct full_lane *full_lane_new(struct runner *runner, txn_t *txn, uint16_t product);
uint16_t full_lane_product(const struct full_lane *lane);

/* product belongs to the runner's settings. After a reload, do this again or retire the lane. */
bool full_lane_configure(struct full_lane *lane, txn_t *txn, const struct product *product,
                         GError **error);

/* For a product that has left the settings: it begins no more, and its trials wait for it. */
void full_lane_retire(struct full_lane *lane);
bool full_lane_is_retired(const struct full_lane *lane);
bool full_lane_uses_backend(const struct full_lane *lane);

/* Takes on what is due. most_bytes bounds the mail that it holds in memory. */
void full_lane_pump(struct full_lane *lane, txn_t *txn, size_t most_bytes);
bool full_lane_is_finished(struct full_lane *lane, txn_t *txn);

/* Whether a retry or a deadline is running on the lab clock. */
bool full_lane_is_waiting(const struct full_lane *lane);

/* For trials that it did not settle itself, as by a return. */
void full_lane_count_settled(struct full_lane *lane, uint64_t trials);

void full_lane_status(struct full_lane *lane, txn_t *txn, struct product_status *status);

/* Hangs up; the next start finds those attempts open, and makes them again. Free the lane once
 * the writer has called back for its jobs. */
void full_lane_stop(struct full_lane *lane);
void full_lane_free(struct full_lane *lane);

#endif
