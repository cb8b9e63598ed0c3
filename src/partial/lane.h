/* lane.h - one partial product's work in a run. */
#ifndef PARTIAL_LANE_H
#define PARTIAL_LANE_H

#include "partial/link_source.h"
#include "run/runner.h"
#include "store/trials/status.h"

struct partial_lane;

/* Keeps a reference to the runner's settings, to which product belongs. */
struct partial_lane *partial_lane_new(struct runner *runner, txn_t *txn,
                                      const struct product *product, struct link_source *links,
                                      GError **error);

/* Only when it is finished, or has been stopped and the writer has gone. */
void partial_lane_free(struct partial_lane *lane);

const struct product *partial_lane_product(const struct partial_lane *lane);

void partial_lane_pump(struct partial_lane *lane, txn_t *txn);

/* From now on it begins no trial, and is finished when the open ones are. */
void partial_lane_retire(struct partial_lane *lane);

bool partial_lane_finished(struct partial_lane *lane, txn_t *txn);
void partial_lane_status(struct partial_lane *lane, txn_t *txn, struct product_status *status);

/* Says what a finished lane leaves for a later run. */
void partial_lane_tell_rest(struct partial_lane *lane, txn_t *txn);

/* Drops the open trials, which stay pending, and submits the settled ones. */
void partial_lane_stop(struct partial_lane *lane);

#endif
