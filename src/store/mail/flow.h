/* flow.h - how much mail each feed has brought, in all and lately. */
#ifndef STORE_MAIL_FLOW_H
#define STORE_MAIL_FLOW_H

#include "base/clock.h"
#include "store/store.h"

struct flow {
    uint64_t total;
    uint64_t last_hour; /* this minute and the 59 before it */
    usec_t last_arrival;
};

void flow_count(txn_t *txn, uint16_t feed, usec_t now);
struct flow flow_get(txn_t *txn, uint16_t feed, usec_t now);

#endif
