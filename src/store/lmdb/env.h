/* env.h - the LMDB handles behind a store and a transaction, for src/store alone. */
#ifndef STORE_LMDB_ENV_H
#define STORE_LMDB_ENV_H

#include "base/clock.h"
#include "store/lmdb/table.h"

#define STORE_DATA_FILE "data.mdb"
#define META_ID_SECRET "id_secret"

struct store {
    char *path;
    GRWLock in_use; /* shared by each thread that has a transaction; store_reopen needs it alone */
    MDB_env *env;   /* NULL if it could not be opened again */
    MDB_dbi tables[TABLE_COUNT]; /* 0 for one that an older store lacks, which reads as empty */
    unsigned flags;              /* with which env was opened */
    int folder;                  /* locked by the writer whose turn is next */
    int runner_lock;
    struct overlay *overlay; /* takes all writes in a dry run; else NULL */
    char *unguarded;         /* the name of a period that is being closed again, or NULL */
};

struct txn {
    store_t *store;
    MDB_txn *mdb;
    usec_t began; /* steady */
    bool writes, ended;
    unsigned open_cursors;
    MDB_cursor *getters[TABLE_COUNT]; /* of a reader, for table_get */
    GError *error;
    bool is_damage; /* the error */

    /* For guard.c. */
    GPtrArray *closed; /* the closed periods: read when first needed, and anew after a yield */
    const char *touched_period; /* by a person's decision; interned */
};

/* Whether an LMDB call succeeded. Any failure but MDB_NOTFOUND becomes the transaction's error. */
bool txn_note(txn_t *txn, int status);

/* Closes it and opens it for writing. No other thread may be using it. */
bool store_reopen(store_t *store, GError **error);

/* What a dry run would write, kept in memory and read in front of the store. */

struct overlay *overlay_new(void);
void overlay_free(struct overlay *overlay);

/* Whether the dry run has written or deleted this key. If deleted, value->data is NULL. */
bool overlay_get(struct overlay *overlay, enum table table, struct span key, struct span *value);

/* Takes the place of a write. A value whose data is NULL deletes the key. */
void overlay_put(txn_t *txn, enum table table, const struct key *key, struct span value);

/* How many more keys the table has than in the store. */
int64_t overlay_growth(const struct overlay *overlay, enum table table);

/* Takes the place of mdb_cursor_get, and walks the store and the overlay as one table. from is the
 * key to seek, or else the cursor's own. */
bool overlay_move(cursor_t *cursor, MDB_cursor_op how, struct span from);

#endif
