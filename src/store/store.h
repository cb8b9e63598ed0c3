/* store.h - a lab's evidence, and transactions on it. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/error.h"

#define STORE_FOLDER "store"

enum {
    STORE_FORMAT = 3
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

/* Opens a store that was opened to read for writing too, unless it is write-protected. No
 * transaction may be open. */
bool store_allow_writes(store_t *store, GError **error);

/* From now on the file is only read, so no writer has to wait. What is written stays in memory, is
 * read back from there, and is never undone. For a store that one thread uses. */
void store_begin_dry_run(store_t *store);

/* Writes a compacted copy of one moment into lab, which has no store yet. It is not synced. */
bool store_copy(store_t *store, const char *lab, GError **error);

/* A reader that was killed keeps freed pages from being used again until this is called. */
void store_forget_dead_readers(store_t *store);

/* Admits one run or serve at a time, until the store is closed. */
bool store_lock_runner(store_t *store, GError **error);
bool store_has_runner(const store_t *store);

/* Never NULL. Writers take turns, also across processes. */
txn_t *store_read(store_t *store);
txn_t *store_write(store_t *store);

/* A long writer keeps senders waiting, and a long reader makes the store grow. So long work calls
 * this between its steps, with no scan or cursor open. Once the transaction is 10 ms old, this
 * commits it, lets a waiting writer go first, begins anew and returns true: what was borrowed is
 * then gone, and what was read may have changed. */
bool txn_yield(txn_t *txn);

/* Ends it, durably if it wrote. Only txn_free may follow. */
bool txn_finish(txn_t *txn, GError **error);

/* Whether there has been no error so far. */
bool txn_check(const txn_t *txn, GError **error);

/* Undoes what was not finished. Accepts NULL. */
void txn_free(txn_t *txn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(txn_t, txn_free)

/* Gives it this error, which it takes: what was to be stored could not be made. */
void txn_fail(txn_t *txn, GError *error);

/* Gives it the error "the store is damaged: ...". */
void txn_damaged(txn_t *txn, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* If its error is a damaged record, takes that error away, so that the transaction can go on, and
 * returns what is wrong; the caller frees it. Else NULL. Writes since the damage did nothing. */
char *txn_take_damage(txn_t *txn);

#endif
