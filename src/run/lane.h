/* lane.h - one full product's work: new mail, retries and deadlines, at its own pace. */
#ifndef RUN_LANE_H
#define RUN_LANE_H

#include "run/lab_clock.h"
#include "run/runner.h"
#include "store/status.h"

struct lane;

/* It does nothing until it is configured. */
struct lane *lane_new(struct runner *runner, struct lab_clock *clock, uint16_t product);
uint16_t lane_product(const struct lane *lane);

/* product belongs to runner->settings. NULL, for one that has left them, makes it begin no more. */
bool lane_configure(struct lane *lane, txn_t *txn, const struct product *product, GError **error);

void lane_pump(struct lane *lane, txn_t *txn);
bool lane_is_finished(struct lane *lane, txn_t *txn);

/* Whether a retry or a deadline is running on the lab clock. */
bool lane_is_waiting(const struct lane *lane);

/* A return has settled one of its trials. */
void lane_count_settled(struct lane *lane);

void lane_status(struct lane *lane, txn_t *txn, struct product_status *status);

/* Hangs up. Free it once the writer has called back for its jobs. */
void lane_stop(struct lane *lane);
void lane_free(struct lane *lane);

struct moment runner_moment(const struct runner *runner, struct lab_clock *clock);

#endif
