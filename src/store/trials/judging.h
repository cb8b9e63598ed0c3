/* judging.h - by which conditions each product's rows in a run were judged, as one fingerprint. */
#ifndef STORE_TRIALS_JUDGING_H
#define STORE_TRIALS_JUDGING_H

#include <stdint.h>

#include "store/store.h"

/* For whoever adds rows. If those before were judged otherwise, the rows agree with no conditions.
 */
void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

/* Round a pass that judges all rows again. Until it has ended, they do not agree. */
void judging_begin(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);
void judging_end(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

/* False also where nothing was noted, as for the filters of release 1.0.0. */
bool judging_agrees(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions);

#endif
