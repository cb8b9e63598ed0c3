/* throttle.h - how hard a partial product may be asked right now. No I/O: the caller tells the
 * steady time. */
#ifndef PARTIAL_THROTTLE_H
#define PARTIAL_THROTTLE_H

#include "conf/partial_product.h"

/* The requests sent on one day; days count from 1970, in UTC. */
struct quota {
    uint32_t day;
    uint64_t used;
};

struct throttle {
    const struct partial_product *product;
    struct quota quota;
    unsigned open, window;
    usec_t shrunk_at;
    usec_t next_send;   /* by the rate, or by the server's Retry-After */
    usec_t spent_until; /* the server says that the quota is used up */

    uint64_t answers;
    unsigned failures; /* in a row */
    bool rate_limited; /* the last reply was a 429 */
    usec_t failing_since, last_sent;
};

struct throttle throttle_start(const struct partial_product *product, struct quota quota);

/* The last requests of a day are kept for the test points. */
bool throttle_is_spent(struct throttle *throttle, bool is_test, usec_t now, uint32_t today);

/* Nothing but failures for give_up_after, and it is not the moment to try once more. */
bool throttle_has_given_up(const struct throttle *throttle, usec_t now);

/* 0 if a request may go now, else how long until it may; -1 until a reply has come. */
usec_t throttle_wait(const struct throttle *throttle, usec_t now);

void throttle_note_sent(struct throttle *throttle, usec_t now);

/* A request has ended, and says nothing of the product. */
void throttle_note_dropped(struct throttle *throttle);

/* The same for one that never reached the product. */
void throttle_note_unsent(struct throttle *throttle);

/* A request has ended. Returns the pause before it is tried again, or -1 if that is no use.
 * failures counts the earlier ones of the same lookup. */
usec_t throttle_note_reply(struct throttle *throttle, const struct reply *reply, enum cause cause,
                           unsigned failures, usec_t now);

#endif
