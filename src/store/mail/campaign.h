/* campaign.h - the sketch of the mail that began each campaign, and an index to find it by. */
#ifndef STORE_MAIL_CAMPAIGN_H
#define STORE_MAIL_CAMPAIGN_H

#include "base/outcome.h"
#include "store/store.h"

enum {
    SKETCH_HASHES = 64,
    SKETCH_KEYS = 12,
};

/* A MinHash of a mail's features. Two sketches agree in about the share of features that the mails
 * have in common. All zeros is the sketch of a mail that could not be read. */
struct sketch {
    uint8_t hashes[SKETCH_HASHES]; /* a byte of each */
    uint32_t keys[SKETCH_KEYS]; /* its least features by one hash, least first; 0 past the last */
};

/* The campaign whose first mail is most like this one, if any is like enough; else a new one, which
 * has the mail's own id. Only first mails are compared, so similar mails cannot form a chain. */
mail_id campaign_join(txn_t *txn, mail_id mail, const struct sketch *sketch);

#endif
