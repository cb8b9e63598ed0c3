/* catalogue.h - what a parser has read from each mail: its summary and its campaign. */
#ifndef STORE_MAIL_CATALOGUE_H
#define STORE_MAIL_CATALOGUE_H

#include "base/outcome.h"
#include "store/mail/sketch.h"
#include "store/store.h"

/* What a search needs of each mail, packed by src/mail. It can always be made again. */

void summary_put(txn_t *txn, mail_id mail, struct span packed);

/* False if the parser has not read the mail yet. Borrowed from the transaction. */
bool summary_get(txn_t *txn, mail_id mail, struct span *packed);

/* Mail is catalogued in the order of its ids. This is the last that has been: 0 in a store of an
 * earlier format, so that its campaigns are found again. */
mail_id catalogue_last(txn_t *txn);
void catalogue_set_last(txn_t *txn, mail_id mail);

/* How many mails to catalogue in one commit. The keys of the index fall at random, and so a commit
 * writes most of its pages: only a batch that grows with it keeps the cost of a mail level. */
static inline mail_id catalogue_batch(mail_id last)
{
    return CLAMP(last / 16, 2048, 32768);
}

/* Forgets what an earlier format knew campaigns by. Each mail's row keeps its own. */
void campaigns_forget(txn_t *txn);

/* The campaign whose first mail is most like this one, if any is like enough; else a new one, which
 * has the mail's own id. Only first mails are compared, so similar mails cannot form a chain.
 * Takes the boilerplate out of sketch. */
mail_id campaign_join(txn_t *txn, mail_id mail, struct sketch *sketch);

#endif
