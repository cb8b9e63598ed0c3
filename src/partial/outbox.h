/* outbox.h - one product's settled trials on their way to the store.
 *
 * They gather while the writer is busy with the last ones, and then go as one job. */
#ifndef PARTIAL_OUTBOX_H
#define PARTIAL_OUTBOX_H

#include "partial/throttle.h"
#include "run/runner.h"
#include "store/trials/evidence.h"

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

#endif
