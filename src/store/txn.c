/* txn.c - transactions that keep their first error. */
#include "store/env.h"

#include <errno.h>
#include <sys/statvfs.h>

static _Thread_local unsigned open_in_thread; /* transactions */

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

static int try_begin(const store_t *store, bool writes, MDB_txn **mdb)
{
    return store->env ? mdb_txn_begin(store->env, NULL, writes ? 0 : MDB_RDONLY, mdb) : MDB_PANIC;
}

/* If the last write of a commit fails, that of the meta page, LMDB refuses all further work, though
 * the file is sound. Returns false if it cannot be opened again. */
static bool recover(store_t *store, GError **error)
{
    MDB_txn *probe = NULL;

    g_rw_lock_reader_unlock(&store->in_use);
    g_rw_lock_writer_lock(&store->in_use);
    bool is_broken = try_begin(store, false, &probe) == MDB_PANIC; /* or another thread was first */
    g_clear_pointer(&probe, mdb_txn_abort);
    bool is_usable = !is_broken || store_reopen(store, error);
    g_rw_lock_writer_unlock(&store->in_use);
    g_rw_lock_reader_lock(&store->in_use);
    return is_usable;
}

static txn_t *begin(store_t *store, bool writes)
{
    txn_t *txn = g_new(txn_t, 1);
    bool is_outermost = open_in_thread++ == 0;

    *txn = (txn_t){ .store = store, .writes = writes };
    if (is_outermost)
        g_rw_lock_reader_lock(&store->in_use);
    int status = try_begin(store, writes, &txn->mdb);
    while (status == MDB_PANIC && is_outermost && recover(store, &txn->error))
        status = try_begin(store, writes, &txn->mdb);
    txn_note(txn, status);
    return txn;
}

static void end(txn_t *txn)
{
    g_clear_pointer(&txn->mdb, mdb_txn_abort);
    if (!txn->ended && --open_in_thread == 0)
        g_rw_lock_reader_unlock(&txn->store->in_use);
    txn->ended = true;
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
    if (!txn->error)
        txn_note(txn, mdb_txn_commit(g_steal_pointer(&txn->mdb)));
    end(txn);
    return txn_check(txn, error);
}

void txn_free(txn_t *txn)
{
    if (!txn)
        return;
    end(txn);
    g_clear_error(&txn->error);
    g_free(txn);
}
