/* live.h - the order in which live mail goes to the products, and the mail that waits its turn. */
#ifndef STORE_TRIALS_LIVE_H
#define STORE_TRIALS_LIVE_H

#include "store/trials/run.h"

/* Gives the mail the next place, from 1, and takes MAIL_HELD off it. */
void live_release(txn_t *txn, mail_id mail);
uint64_t live_last_place(txn_t *txn);
mail_id live_mail_at(txn_t *txn, uint64_t place); /* 0 past the last */

/* Where a restart resumes the product: all mail up to this place is done, and perhaps more. */
uint64_t live_mark_get(txn_t *txn, enum track_kind track, uint16_t product);
void live_mark_put(txn_t *txn, enum track_kind track, uint16_t product, uint64_t place);

/* A paced feed's queue. */
void live_hold(txn_t *txn, uint16_t feed, mail_id mail);
bool live_is_waiting(txn_t *txn, uint16_t feed, mail_id mail);
uint64_t live_count_held(txn_t *txn, uint16_t feed);
uint16_t live_next_held_feed(txn_t *txn, uint16_t after); /* that holds any; 0 if none does */
bool live_release_held(txn_t *txn, uint16_t feed);        /* the oldest; false if there is none */

#endif
