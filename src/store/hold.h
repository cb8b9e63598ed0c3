/* hold.h - the mail that must be kept whole: that of closed periods and of open disputes. */
#ifndef STORE_HOLD_H
#define STORE_HOLD_H

#include "store/mail.h"

struct holds;

enum hold {
    HOLD_NONE,
    HOLD_CLOSED_PERIOD,
    HOLD_OPEN_DISPUTE,
};

/* A snapshot, which outlives the transaction. The caller frees it. */
struct holds *holds_read(txn_t *txn);
void holds_free(struct holds *holds);

enum hold holds_find(const struct holds *holds, mail_id mail, usec_t arrived);

/* For a single mail: whether it belongs to a closed period. */
bool mail_is_closed(txn_t *txn, mail_id mail);

#endif
