/* txn.c - transactions that keep their first error. */
#include "store/env.h"

#include <errno.h>
#include <sys/statvfs.h>

/* LMDB calls a short write an I/O error, though a full disk is its usual cause. */
static int real_cause(const store_t *store, int status)
{
    enum {
        NEARLY_NOTHING = 1 << 20
    };
    struct statvfs disk;

    if (status == EIO && statvfs(store->path, &disk) == 0 &&
        disk.f_bavail * disk.f_frsize < NEARLY_NOTHING)
        return ENOSPC;
    return status;
}

bool txn_note(txn_t *txn, int status)
{
    if (status != 0 && status != MDB_NOTFOUND && !txn->error)
        fail(&txn->error, "cannot %s the store %s: %s", txn->writes ? "write to" : "read",
             txn->store->path, mdb_strerror(real_cause(txn->store, status)));
    return status == 0;
}

void txn_damaged(txn_t *txn, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!txn->error)
        fail(&txn->error, "the store is damaged: %s", detail);
}

static txn_t *begin(store_t *store, bool writes)
{
    txn_t *txn = g_new(txn_t, 1);

    *txn = (txn_t){ .store = store, .writes = writes };
    txn_note(txn, mdb_txn_begin(store->env, NULL, writes ? 0 : MDB_RDONLY, &txn->mdb));
    return txn;
}

txn_t *store_read(store_t *store)
{
    return begin(store, false);
}

txn_t *store_write(store_t *store)
{
    return begin(store, true);
}

bool txn_check(const txn_t *txn, GError **error)
{
    if (txn->error)
        g_propagate_error(error, g_error_copy(txn->error));
    return !txn->error;
}

bool txn_finish(txn_t *txn, GError **error)
{
    MDB_txn *mdb = g_steal_pointer(&txn->mdb);

    if (!txn->error)
        txn_note(txn, mdb_txn_commit(mdb));
    else if (mdb)
        mdb_txn_abort(mdb);
    return txn_check(txn, error);
}

void txn_free(txn_t *txn)
{
    if (!txn)
        return;
    if (txn->mdb)
        mdb_txn_abort(txn->mdb);
    g_clear_error(&txn->error);
    g_free(txn);
}
