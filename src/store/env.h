/* env.h - the LMDB handles behind a store and a transaction, for src/store alone. */
#ifndef STORE_ENV_H
#define STORE_ENV_H

#include "store/table.h"

#define STORE_DATA_FILE "data.mdb"
#define META_ID_SECRET "id_secret"

struct store {
    char *path;
    MDB_env *env;
    MDB_dbi tables[TABLE_COUNT];
    int runner_lock;
};

struct txn {
    store_t *store;
    MDB_txn *mdb;
    bool writes;
    GError *error;
};

/* Whether an LMDB call succeeded. Any failure but MDB_NOTFOUND becomes the transaction's error. */
bool txn_note(txn_t *txn, int status);

/* Makes a folder's list of files durable. False leaves the cause in errno. */
bool sync_folder(const char *path);

#endif
