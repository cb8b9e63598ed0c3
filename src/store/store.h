/* store.h - a lab's evidence, and transactions on it. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/error.h"

#define STORE_FOLDER "store"

enum {
    STORE_FORMAT = 1
};

typedef struct store store_t;

/* A transaction keeps its first error; from then on reads find nothing and writes do nothing.
 * So check once, with txn_finish, and trust no result before that. What a read borrows from it
 * lasts until its next write or its end. */
typedef struct txn txn_t;

enum store_mode {
    STORE_READ,
    STORE_WRITE
};

/* Makes an empty store if the lab has none. A process opens a store only once. */
store_t *store_open(const char *lab, enum store_mode mode, GError **error);
void store_close(store_t *store); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_t, store_close)

/* A reader that was killed keeps freed pages from being used again until this is called. */
void store_forget_dead_readers(store_t *store);

/* Admits one run or serve at a time, until the store is closed. */
bool store_lock_runner(store_t *store, GError **error);
bool store_has_runner(const store_t *store);

/* Never NULL. Writers wait for each other, also across processes: keep writes short. */
txn_t *store_read(store_t *store);
txn_t *store_write(store_t *store);

/* Ends it, durably if it wrote. Only txn_free may follow. */
bool txn_finish(txn_t *txn, GError **error);

/* Whether there has been no error so far. */
bool txn_check(const txn_t *txn, GError **error);

/* Undoes what was not finished. Accepts NULL. */
void txn_free(txn_t *txn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(txn_t, txn_free)

/* Gives it the error "the store is damaged: ...". */
void txn_damaged(txn_t *txn, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
