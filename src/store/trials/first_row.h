/* first_row.h - a trial's row as its run made it, kept when other conditions change its verdict.
 * Only a new verdict on the same evidence counts. full.c and partial.c keep them. */
#ifndef STORE_TRIALS_FIRST_ROW_H
#define STORE_TRIALS_FIRST_ROW_H

#include "store/trials/full.h"
#include "store/trials/partial.h"

/* Each turns the trial's row into its first, unless the trial has gone on since. */
void first_row_restore_full(txn_t *txn, struct trial trial, struct full_row *row);
void first_row_restore_partial(txn_t *txn, struct trial trial, struct partial_row *row);

/* Whether any of the product's verdicts in the run was ever changed in that way. */
bool first_rows_exist(txn_t *txn, uint32_t run, uint16_t product);

/* From now on, the product's rows count as the run's own. */
void first_rows_forget(txn_t *txn, uint32_t run, uint16_t product);

#endif
