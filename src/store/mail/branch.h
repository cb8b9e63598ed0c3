/* branch.h - keeps ids unique when a backup goes on as the lab.
 *
 * The original may have taken more mail after it was copied, and vendors may hold those ids. So a
 * backup begins a branch, and the ids that leave the lab for later mail bear the branch's mark. */
#ifndef STORE_MAIL_BRANCH_H
#define STORE_MAIL_BRANCH_H

#include "base/outcome.h"
#include "store/store.h"

/* In the copy, after its last mail. */
void branch_begin(txn_t *txn);

/* 0 for mail from before any branch. */
uint32_t branch_mark(txn_t *txn, mail_id mail);

/* Of uint32_t: 0, and the mark of each branch. The caller frees the array. */
GArray *branch_marks(txn_t *txn);

/* A mail's id for outsiders: "4711", or "4711-5f3a09c2" on a branch. The caller frees it. */
char *branch_id(txn_t *txn, mail_id mail);

/* Takes no other spelling, as that may be of a mail that was lost. 0 comes with an error. */
mail_id branch_id_parse(txn_t *txn, const char *text, GError **error);

#endif
