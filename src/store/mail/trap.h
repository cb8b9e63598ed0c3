/* trap.h - every address and domain that the lab has ever had to hide, in lower case. */
#ifndef STORE_MAIL_TRAP_H
#define STORE_MAIL_TRAP_H

#include "store/store.h"

#include <stdint.h>

/* Does nothing for a name that it has already. */
void trap_remember(txn_t *txn, const char *name);

/* They are numbered from 1, in the order in which they came. A name is borrowed. */
uint64_t trap_count(txn_t *txn);
const char *trap_at(txn_t *txn, uint64_t number);

#endif
