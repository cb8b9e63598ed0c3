/* body.h - a mail's compressed bytes, under the id of the first mail that had them. */
#ifndef STORE_MAIL_BODY_H
#define STORE_MAIL_BODY_H

#include "store/lmdb/table.h"

/* Needs no transaction. The header can then be read without unpacking the rest. */
void body_compress(GString *frame, struct span content);

/* frame comes from body_compress. Replaces what was there. */
void body_put(txn_t *txn, mail_id body, struct span frame);

/* Never NULL. */
GBytes *body_get(txn_t *txn, mail_id body);
GBytes *body_get_header(txn_t *txn, mail_id body);

#endif
