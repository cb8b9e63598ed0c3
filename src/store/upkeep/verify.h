/* verify.h - checks a store's digests, indexes and invariants, also while it is in use. */
#ifndef STORE_UPKEEP_VERIFY_H
#define STORE_UPKEEP_VERIFY_H

#include "store/store.h"

#include <stdint.h>

struct verified {
    uint64_t mails, full_trials, partial_trials;
    uint64_t faults;
};

/* Shows progress, and logs the first faults that it finds. */
struct verified store_verify(store_t *store);

#endif
