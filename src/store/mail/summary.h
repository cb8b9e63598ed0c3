/* summary.h - what a search needs of each mail, packed by src/mail. It can always be made again. */
#ifndef STORE_MAIL_SUMMARY_H
#define STORE_MAIL_SUMMARY_H

#include "base/outcome.h"
#include "base/span.h"
#include "store/store.h"

void summary_put(txn_t *txn, mail_id mail, struct span packed);

/* False if the parser has not read the mail yet. Borrowed from the transaction. */
bool summary_get(txn_t *txn, mail_id mail, struct span *packed);

/* Mail is catalogued in the order of its ids. This is the last that has been. */
mail_id summary_last(txn_t *txn);

#endif
