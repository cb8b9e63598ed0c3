/* invariant.h - what must hold of each record, for verify.c. */
#ifndef STORE_UPKEEP_INVARIANT_H
#define STORE_UPKEEP_INVARIANT_H

#include "store/lmdb/table.h"
#include "store/trials/evidence.h"

/* Checks the record under the cursor. A fault becomes the error of the cursor's transaction. */
typedef void invariant_fn(const cursor_t *at, evidence_reader_t *reader);

/* NULL for a table whose records are checked through those that refer to them. */
invariant_fn *invariant_of(enum table table);

/* Checks what is not about one record: sizes of tables, and the few runs and rulings. */
void invariants_of_store(txn_t *txn);

#endif
