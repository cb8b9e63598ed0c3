/* trial_id.h - the id in the lab's Received header: 20 digits, a dot, the product's 3 digits. */
#ifndef RELAY_TRIAL_ID_H
#define RELAY_TRIAL_ID_H

#include "mail/returned.h"
#include "store/journal.h"

struct trial_id {
    char text[RETURNED_ID_SIZE];
};

struct trial_id trial_id_make(const uint8_t secret[ID_SECRET_SIZE], struct trial trial);

/* A made-up id gives false, or a trial that almost surely does not exist. */
bool trial_id_read(const uint8_t secret[ID_SECRET_SIZE], const char *text, struct trial *trial);

#endif
