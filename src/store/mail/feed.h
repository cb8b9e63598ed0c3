/* feed.h - what the store notes of the feeds. */
#ifndef STORE_MAIL_FEED_H
#define STORE_MAIL_FEED_H

#include "base/clock.h"
#include "store/store.h"

#include <stdint.h>

/* How much mail each feed has brought, in all and lately. */

struct flow {
    uint64_t total;
    uint64_t last_hour; /* this minute and the 59 before it */
    usec_t last_arrival;
};

void flow_count(txn_t *txn, uint16_t feed, usec_t now);
struct flow flow_get(txn_t *txn, uint16_t feed, usec_t now);

/* How far each IMAP folder has been imported into each feed. */

struct imap_mark {
    uint32_t validity; /* the folder's UIDVALIDITY; 0 if it was never read */
    uint32_t last_uid;
    uint64_t terms;  /* the fingerprint of all that decided on its mail */
    usec_t since;    /* earlier mail was skipped */
    GArray *missing; /* of uint32_t: the UIDs up to last_uid that did not come */
};

/* folder is its whole URL. The caller owns the array of the mark that it gets. */
struct imap_mark imap_mark_get(txn_t *txn, const char *feed, const char *folder);
void imap_mark_put(txn_t *txn, const char *feed, const char *folder, struct imap_mark mark);

/* Every address and domain that the lab has ever had to hide, in lower case. */

/* Does nothing for a name that it has already. */
void trap_remember(txn_t *txn, const char *name);

/* They are numbered from 1, in the order in which they came. A name is borrowed. */
uint64_t trap_count(txn_t *txn);
const char *trap_at(txn_t *txn, uint64_t number);

#endif
