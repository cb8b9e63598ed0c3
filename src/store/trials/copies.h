/* copies.h - what goes into fair copies, and what each could not show. */
#ifndef STORE_TRIALS_COPIES_H
#define STORE_TRIALS_COPIES_H

#include "base/outcome.h"
#include "base/span.h"
#include "store/store.h"

/* What the receivers of a feed's mail were found to add, as src/relay packs it. The record is
 * borrowed, and empty if there is none. */
void additions_put(txn_t *txn, uint16_t feed, struct span record);
struct span additions_get(txn_t *txn, uint16_t feed);

/* A copy's set of enum gap. It is kept apart from the edits, so that a report can count a million.
 */
void gaps_put(txn_t *txn, uint32_t run, mail_id mail, unsigned gaps);
unsigned gaps_get(txn_t *txn, uint32_t run, mail_id mail);

typedef void gaps_fn(mail_id mail, unsigned gaps, void *context);
void gaps_walk(txn_t *txn, uint32_t run, gaps_fn *visit, void *context);

#endif
