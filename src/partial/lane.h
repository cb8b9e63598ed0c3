/* lane.h - one partial product's work in a run: its lane, its trials, and their way to the store.
 */
#ifndef PARTIAL_LANE_H
#define PARTIAL_LANE_H

#include "partial/health_watch.h"
#include "partial/items.h"
#include "partial/link_source.h"
#include "partial/throttle.h"
#include "run/runner.h"
#include "store/trials/evidence.h"
#include "store/trials/status.h"

/* Results gather there while the writer is busy with the last ones, and then go as one job. */
struct outbox;

/* Free it only when it is empty, or the writer has gone. */
struct outbox *outbox_new(struct runner *runner, uint16_t product, uint64_t fingerprint);
void outbox_free(struct outbox *outbox);

/* is_new: it counts for the progress bar. */
void outbox_add_trial(struct outbox *outbox, mail_id mail, const struct partial_row *row,
                      const struct evidence *evidence, bool is_new);
void outbox_add_recheck(struct outbox *outbox, struct recheck recheck);
void outbox_drop_recheck(struct outbox *outbox, struct recheck recheck);
void outbox_set_quota(struct outbox *outbox, struct quota quota);

/* Submits what has gathered. If more is coming, it may wait for a later call. */
void outbox_send(struct outbox *outbox, bool more_is_coming);

bool outbox_is_empty(const struct outbox *outbox);
bool outbox_is_full(const struct outbox *outbox);

/* The new trials that it holds. */
uint64_t outbox_length(const struct outbox *outbox);

struct partial_lane {
    /* What its trials work with. */
    struct runner *runner;
    settings_t *settings; /* to which the product belongs */
    const struct product *product;
    struct trial place; /* its run and product */
    struct link_source *links;
    struct item_finder *finder;
    struct asker *asker;
    struct health_watch *watch;
    struct outbox *outbox;
    evidence_reader_t *reader;

    /* Which of them come next. */
    struct queue *queue;
    struct recheck last_recheck;
    bool exhausted;
    bool retired; /* once this is set it begins no trial, and is finished when the open ones are */

    /* How they stand. */
    GQueue open;
    unsigned parsing, rechecking; /* of the open ones */
    GArray *put_aside;            /* of mail_id: kept back by the quota or the lab, to begin anew */
    usec_t resting_until;         /* steady; no parser could be started */
    uint64_t sampled;             /* live mails that it has been given since it opened */
};

/* Live mail that is outside the product's sample, or has waited too long, is only noted so. */
void trial_begin(struct partial_lane *lane, txn_t *txn, mail_id mail);

/* Rounds that the lab slept through are made up for by one. */
void trial_begin_recheck(struct partial_lane *lane, txn_t *txn, struct recheck recheck);

/* Once the asker and the parsers will no longer call back. */
void trials_drop(struct partial_lane *lane);

/* Keeps a reference to the runner's settings. */
struct partial_lane *partial_lane_new(struct runner *runner, txn_t *txn,
                                      const struct product *product, struct link_source *links,
                                      GError **error);

/* Only when it is finished, or has been stopped and the writer has gone. */
void partial_lane_free(struct partial_lane *lane);

void partial_lane_pump(struct partial_lane *lane, txn_t *txn);
bool partial_lane_finished(struct partial_lane *lane, txn_t *txn);
void partial_lane_status(struct partial_lane *lane, txn_t *txn, struct product_status *status);

/* Says what a finished lane leaves for a later run. */
void partial_lane_tell_rest(struct partial_lane *lane, txn_t *txn);

/* Drops the open trials, which stay pending, and submits the settled ones. */
void partial_lane_stop(struct partial_lane *lane);

#endif
