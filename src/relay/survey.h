/* survey.h - finds in a feed's own mail what its receivers have added. */
#ifndef RELAY_SURVEY_H
#define RELAY_SURVEY_H

#include "store/store.h"

#include <stdint.h>

/* Keys, as in mail/copy/additions.h. Declare it with g_auto. */
typedef struct additions {
    char **on_many, **on_junk;
} additions_t;

/* Looks at a bounded sample of each feed, and stores what it finds. */
bool survey_feeds(store_t *store, GError **error);

/* As the last survey found them. */
additions_t additions_of(txn_t *txn, uint16_t feed);
void additions_clear(additions_t *additions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(additions_t, additions_clear)

#endif
