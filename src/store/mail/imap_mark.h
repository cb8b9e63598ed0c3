/* imap_mark.h - how far each IMAP folder has been imported into each feed. */
#ifndef STORE_MAIL_IMAP_MARK_H
#define STORE_MAIL_IMAP_MARK_H

#include <stdint.h>

#include "store/store.h"

struct imap_mark {
    uint32_t validity; /* the folder's UIDVALIDITY; 0 if it was never read */
    uint32_t last_uid;
};

/* folder is its whole URL. */
struct imap_mark imap_mark_get(txn_t *txn, const char *feed, const char *folder);
void imap_mark_put(txn_t *txn, const char *feed, const char *folder, struct imap_mark mark);

#endif
