/* take_back.h - mail that carries one of the lab's ids. */
#ifndef RELAY_TAKE_BACK_H
#define RELAY_TAKE_BACK_H

#include "conf/settings.h"
#include "mail/returned.h"
#include "store/trials/journal.h"

/* The ids that a returned mail speaks for, as struct returned_id, less those that is_ours refuses.
 * Sets back->notice, and cuts back->text down to what must be kept. txn is as for
 * confined_read_return. */
GArray *return_read(txn_t *txn, struct full_event *back,
                    bool (*is_ours)(const char *id, void *context), void *context);

/* Stores a mail that reached the back end during run; back->text is all of it. Adds the trials that
 * it settles to settled, an array of struct trial. */
void take_back(txn_t *txn, const settings_t *settings, uint32_t run, const struct full_event *back,
               GArray *settled);

#endif
