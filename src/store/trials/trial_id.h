/* trial_id.h - the id in the lab's Received header: 20 digits, a dot, the product's 3 digits. */
#ifndef STORE_TRIALS_TRIAL_ID_H
#define STORE_TRIALS_TRIAL_ID_H

#include "store/trials/journal.h"

struct trial_id {
    char text[sizeof "01234567890123456789.012"];
};

struct trial_id trial_id_make(const uint8_t secret[ID_SECRET_SIZE], struct trial trial);

/* A made-up id gives false, or a trial that almost surely does not exist. */
bool trial_id_read(const uint8_t secret[ID_SECRET_SIZE], const char *text, struct trial *trial);

/* Whether text is the id of a trial that has begun, in any run. */
bool trial_find(txn_t *txn, const char *text, struct trial *trial);

#endif
