/* hold.h - the mail that must be kept whole: that of closed periods and of open disputes. */
#ifndef STORE_HOLD_H
#define STORE_HOLD_H

#include "base/clock.h"

struct txn;
struct holds;

enum hold {
    HOLD_NONE,
    HOLD_CLOSED_PERIOD,
    HOLD_OPEN_DISPUTE,
};

/* A snapshot, which outlives the transaction. The caller frees it. */
struct holds *holds_read(struct txn *txn);
void holds_free(struct holds *holds);

enum hold holds_find(const struct holds *holds, uint64_t mail, usec_t arrived);

#endif
