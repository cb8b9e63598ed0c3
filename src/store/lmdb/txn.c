/* txn.c - transactions that keep their first error, and take turns. */
#include "store/lmdb/env.h"

#include "base/log.h"

#include <errno.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#define DAMAGED "the store is damaged: "
#define LONGEST_TURN (10 * MILLISECOND)

static _Thread_local unsigned open_in_thread; /* transactions */

static const char *cause_of(const store_t *store, int status)
{
    enum {
        NEARLY_NOTHING = 1 << 20
    };
    struct statvfs disk;

    if (status == MDB_MAP_FULL || status == MDB_MAP_RESIZED)
        return "it has outgrown the address space that this process may use (see ulimit -v)";

    /* LMDB calls a short write an I/O error, though a full disk is its usual cause. */
    if (status == EIO && statvfs(store->path, &disk) == 0 &&
        disk.f_bavail * disk.f_frsize < NEARLY_NOTHING)
        return g_strerror(ENOSPC);
    return mdb_strerror(status);
}

bool txn_note(txn_t *txn, int status)
{
    if (status != 0 && status != MDB_NOTFOUND && !txn->error)
        fail(&txn->error, "cannot %s the store %s: %s", txn->writes ? "write to" : "read",
             txn->store->path, cause_of(txn->store, status));
    return status == 0;
}

void txn_fail(txn_t *txn, GError *error)
{
    g_propagate_error(txn->error ? NULL : &txn->error, error);
}

void txn_damaged(txn_t *txn, const char *format, ...)
{
    va_list arguments;

    if (txn->error)
        return;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(&txn->error, DAMAGED "%s", detail);
    txn->is_damage = true;
}

char *txn_take_damage(txn_t *txn)
{
    if (!txn->is_damage)
        return NULL;
    char *detail = g_strdup(txn->error->message + strlen(DAMAGED));

    g_clear_error(&txn->error);
    txn->is_damage = false;
    return detail;
}

/* Ctrl-Z waits for the end of a write: a stopped writer would stop all others. */
static void allow_suspension(bool allowed)
{
    sigset_t suspend;

    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    pthread_sigmask(allowed ? SIG_UNBLOCK : SIG_BLOCK, &suspend, NULL);
}

/* LMDB's lock goes to whoever asks first after a commit, and that is always the last holder. So a
 * writer holds a second lock while it waits, and the last holder has to queue behind that. */
static int try_begin(const store_t *store, bool writes, MDB_txn **mdb)
{
    if (!store->env)
        return MDB_PANIC;
    if (!writes)
        return mdb_txn_begin(store->env, NULL, MDB_RDONLY, mdb);
    allow_suspension(false);
    flock(store->folder, LOCK_EX);
    int status = mdb_txn_begin(store->env, NULL, 0, mdb);
    flock(store->folder, LOCK_UN);
    return status;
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

static void begin(txn_t *txn)
{
    store_t *store = txn->store;
    bool is_outermost = open_in_thread++ == 0;

    txn->ended = false;
    if (is_outermost) {
        g_rw_lock_reader_lock(&store->in_use);
        output_hold();
    }
    int status = try_begin(store, txn->writes, &txn->mdb);
    while (status == MDB_PANIC && is_outermost && recover(store, &txn->error))
        status = try_begin(store, txn->writes, &txn->mdb);
    txn_note(txn, status);
    txn->began = steady_now();
}

static void end(txn_t *txn)
{
    if (txn->ended)
        return;
    txn->ended = true;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        g_clear_pointer(&txn->getters[table], mdb_cursor_close);
    g_clear_pointer(&txn->mdb, mdb_txn_abort);
    if (txn->writes)
        allow_suspension(true);
    if (--open_in_thread == 0) {
        g_rw_lock_reader_unlock(&txn->store->in_use);
        output_release();
    }
}

static txn_t *txn_new(store_t *store, bool writes)
{
    txn_t *txn = g_new(txn_t, 1);

    *txn = (txn_t){ .store = store, .writes = writes };
    begin(txn);
    return txn;
}

txn_t *store_read(store_t *store)
{
    return txn_new(store, false);
}

txn_t *store_write(store_t *store)
{
    return txn_new(store, !store->overlay);
}

/* Writers cannot see a reader that has no lock, and reuse its pages after two commits. */
static bool is_overtaken(const txn_t *txn)
{
    MDB_envinfo now;

    return txn->mdb && !txn->writes && (txn->store->flags & MDB_NOLOCK) &&
           mdb_env_info(txn->store->env, &now) == 0 && now.me_last_txnid > mdb_txn_id(txn->mdb) + 1;
}

bool txn_check(const txn_t *txn, GError **error)
{
    if (txn->error) {
        g_propagate_error(error, g_error_copy(txn->error));
        return false;
    }
    return !is_overtaken(txn) ||
           fail(error, "%s changed while it was read; run this as a user who may write to it",
                txn->store->path);
}

bool txn_finish(txn_t *txn, GError **error)
{
    if (!txn->error && txn_check(txn, &txn->error))
        txn_note(txn, mdb_txn_commit(g_steal_pointer(&txn->mdb)));
    txn->is_damage = false; /* it can no longer go on */
    end(txn);
    return txn_check(txn, error);
}

bool txn_yield(txn_t *txn)
{
    g_assert(txn->open_cursors == 0);
    if (txn->error || steady_now() - txn->began < LONGEST_TURN)
        return false;
    g_clear_pointer(&txn->closed, g_ptr_array_unref);
    if (txn_finish(txn, NULL))
        begin(txn);
    return true;
}

void txn_free(txn_t *txn)
{
    if (!txn)
        return;
    end(txn);
    g_clear_pointer(&txn->closed, g_ptr_array_unref);
    g_clear_error(&txn->error);
    g_free(txn);
}
