/* catalogue.h - what a parser has read from each mail: its summary and its campaign. */
#ifndef STORE_MAIL_CATALOGUE_H
#define STORE_MAIL_CATALOGUE_H

#include "base/outcome.h"
#include "base/span.h"
#include "store/store.h"

/* What a search needs of each mail, packed by src/mail. It can always be made again. */

void summary_put(txn_t *txn, mail_id mail, struct span packed);

/* False if the parser has not read the mail yet. Borrowed from the transaction. */
bool summary_get(txn_t *txn, mail_id mail, struct span *packed);

/* Mail is catalogued in the order of its ids. This is the last that has been. */
mail_id summary_last(txn_t *txn);

/* The sketch of the mail that began each campaign, and an index to find it by. */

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
