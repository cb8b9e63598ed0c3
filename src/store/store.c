/* store.c - making, opening and locking a store. */
#include "store/lmdb/env.h"

#include "store/trials/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE "lock.mdb"

/* Address space, not memory or disk. A process that may not have so much takes what it can get. */
#define LARGEST_MAP (SIZE_MAX > UINT32_MAX ? (size_t)(UINT64_C(1) << 44) : (size_t)1 << 30)

enum {
    SMALLEST_MAP = 1 << 24,
    LEAST_WORKSPACE = 1 << 27, /* address space beside the map, for threads and mail */
    AMPLE_WORKSPACE = 1 << 30,
    MAX_TABLES = 128,
    MAX_READERS = 512
};

#define TABLE_NAME(table, name) [table] = (name),

static const char *const table_names[TABLE_COUNT] = { TABLES(TABLE_NAME) };

/* What ulimit -v leaves to this process. */
static size_t free_address_space(void)
{
    g_autofree char *pages = NULL;
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
        !g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return SIZE_MAX;

    /* Each further arena of malloc would claim 64 MB. */
    mallopt(M_ARENA_MAX, 1);
    size_t used = g_ascii_strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
    return limit.rlim_cur - MIN(limit.rlim_cur, used);
}

static int map_env(store_t *store, const char *path, size_t map)
{
    g_clear_pointer(&store->env, mdb_env_close);

    int status = mdb_env_create(&store->env);
    if (status != 0)
        return status;
    mdb_env_set_mapsize(store->env, map / SMALLEST_MAP * SMALLEST_MAP);
    mdb_env_set_maxdbs(store->env, MAX_TABLES);
    mdb_env_set_maxreaders(store->env, MAX_READERS);
    return mdb_env_open(store->env, path, store->flags | MDB_NOTLS, 0600);
}

static bool open_env(store_t *store, const char *path, unsigned flags, GError **error)
{
    g_clear_pointer(&store->env, mdb_env_close);

    size_t room = free_address_space();
    size_t map = room - MIN(room, CLAMP(room / 2, LEAST_WORKSPACE, AMPLE_WORKSPACE));
    int status = ENOMEM;

    store->flags = flags;
    for (map = MIN(map, LARGEST_MAP); status == ENOMEM && map >= SMALLEST_MAP; map /= 4)
        status = map_env(store, path, map);
    if (status == ENOMEM || (status == 0 && free_address_space() < LEAST_WORKSPACE / 2))
        return fail(error, "too little address space for the store %s; raise ulimit -v",
                    store->path);
    if (status == MDB_INVALID || status == MDB_VERSION_MISMATCH)
        return fail(error, "%s is not a spamlab store, or is truncated", store->path);
    return status == 0 ||
           fail(error, "cannot open the store %s: %s", store->path, mdb_strerror(status));
}

/* Returns whether the store has it. A writer adds it if not. */
static bool open_table(txn_t *txn, enum table table)
{
    MDB_dbi *dbi = &txn->store->tables[table];

    *dbi = 0;
    return txn_check(txn, NULL) && txn_note(txn, mdb_dbi_open(txn->mdb, table_names[table],
                                                              txn->writes ? MDB_CREATE : 0, dbi));
}

static bool open_tables(txn_t *txn)
{
    bool has_all = true;

    for (enum table table = 0; table < TABLE_COUNT; table++)
        has_all &= open_table(txn, table);
    return has_all;
}

/* What root makes in another user's lab would lock that user out. */
static void hand_to_owner(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat owner, made;

    if (geteuid() == 0 && stat(folder, &owner) == 0 && lstat(path, &made) == 0 &&
        owner.st_uid != 0 && made.st_uid == 0 && (S_ISDIR(made.st_mode) || made.st_nlink == 1))
        (void)!lchown(path, owner.st_uid, owner.st_gid);
}

static bool write_first_transaction(store_t *store, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);
    char secret[ID_SECRET_SIZE];

    if (getentropy(secret, sizeof secret) != 0)
        return fail(error, "cannot get random numbers: %s", g_strerror(errno));
    open_tables(txn);
    meta_put(txn, "format", STORE_FORMAT);
    table_put(txn, TABLE_META, key_text(META_ID_SECRET), (struct span){ secret, sizeof secret });
    return txn_finish(txn, error);
}

/* Makes a folder's list of files durable. False leaves the cause in errno. */
static bool sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = folder >= 0 && fsync(folder) == 0;

    if (folder >= 0)
        close(folder);
    return synced;
}

/* Made under another name and then linked, so that an empty data file always means damage. */
static bool create(store_t *store, const char *lab, const char *data, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s.%ld", data, (long)getpid());

    if (mkdir(store->path, 0700) != 0 && errno != EEXIST)
        return fail(error, "cannot make %s: %s", store->path, g_strerror(errno));
    hand_to_owner(store->path);
    unlink(draft);
    bool made = open_env(store, draft, MDB_NOSUBDIR | MDB_NOLOCK, error) &&
                write_first_transaction(store, error);
    g_clear_pointer(&store->env, mdb_env_close);
    hand_to_owner(draft);
    if (made && ((link(draft, data) != 0 && errno != EEXIST) || !sync_folder(store->path) ||
                 !sync_folder(lab)))
        made = fail(error, "cannot make %s: %s", data, g_strerror(errno));
    unlink(draft);
    return made;
}

/* Reading a mapped page that the file lacks, or that the disk cannot give. */
static void on_bus_error(G_GNUC_UNUSED int number)
{
    static const char message[] = "spamlab: the store is truncated, or its disk cannot be read\n";

    G_GNUC_UNUSED ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(ERROR_FAILED);
}

/* How many of the pages from first to last are free. */
static size_t count_free(txn_t *txn, size_t first, size_t last)
{
    enum {
        FREE_LIST = 0
    };
    MDB_cursor *cursor;
    MDB_val key, list;
    size_t count = 0;

    if (!txn_note(txn, mdb_cursor_open(txn->mdb, FREE_LIST, &cursor)))
        return 0;
    while (txn_note(txn, mdb_cursor_get(cursor, &key, &list, MDB_NEXT))) {
        size_t length, page;

        memcpy(&length, list.mv_data, sizeof length);
        for (size_t i = 1; i <= length && i < list.mv_size / sizeof page; i++) {
            memcpy(&page, (char *)list.mv_data + i * sizeof page, sizeof page);
            count += page >= first && page <= last;
        }
    }
    mdb_cursor_close(cursor);
    return count;
}

/* A sound file may lack its last pages too, but only if they are free: LMDB never wrote them. */
static bool is_whole(store_t *store, const char *data)
{
    MDB_envinfo info;
    MDB_stat layout;
    struct stat file;

    mdb_env_info(store->env, &info);
    mdb_env_stat(store->env, &layout);
    g_autoptr(txn_t) txn = store_read(store);
    if (!txn_check(txn, NULL) || mdb_txn_id(txn->mdb) != info.me_last_txnid ||
        stat(data, &file) != 0)
        return true; /* a live writer, or an error that the next step reports */
    size_t present = (size_t)file.st_size / layout.ms_psize;
    return present > info.me_last_pgno ||
           count_free(txn, present, info.me_last_pgno) == info.me_last_pgno + 1 - present;
}

/* Sets *complete unless its format is an earlier one, or it lacks a table that was added since. */
static bool check_format(store_t *store, bool *complete, GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    uint64_t format = open_table(txn, TABLE_META) ? meta_get(txn, "format") : 0;

    if (!txn_check(txn, error))
        return false;
    if (format == 0)
        return fail(error, "%s is not a spamlab store", store->path);
    if (format > STORE_FORMAT)
        return fail(error,
                    "%s is from a newer release (format %" PRIu64 "; this one reads up to %d)",
                    store->path, format, STORE_FORMAT);
    *complete = open_tables(txn) && format == STORE_FORMAT;
    return txn_finish(txn, error);
}

/* Earlier formats lack only tables and trailing fields, which read as empty. The number must rise
 * all the same, since their releases would misread what is stored from now on. */
static bool migrate(store_t *store, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    open_tables(txn);
    meta_put(txn, "format", STORE_FORMAT);
    return txn_finish(txn, error);
}

bool store_reopen(store_t *store, GError **error)
{
    bool complete;

    if (open_env(store, store->path, 0, error) && check_format(store, &complete, error))
        return true;
    g_clear_pointer(&store->env, mdb_env_close);
    return false;
}

static char *file_of(const store_t *store, const char *name)
{
    return g_build_filename(store->path, name, NULL);
}

/* Even a reader writes to LMDB's lock file, where it may. */
static unsigned flags_to_read(const store_t *store, const char *lock)
{
    bool may_lock = access(access(lock, F_OK) == 0 ? lock : store->path, W_OK) == 0;

    return may_lock ? MDB_RDONLY : MDB_RDONLY | MDB_NOLOCK;
}

static bool open_existing(store_t *store, enum store_mode mode, GError **error)
{
    g_autofree char *data = file_of(store, STORE_DATA_FILE);
    g_autofree char *lock = file_of(store, LOCK_FILE);
    bool complete = false;
    struct stat file;

    if (stat(data, &file) == 0 && file.st_size == 0)
        return fail(error, "the store is truncated: %s is empty", data);
    signal(SIGBUS, on_bus_error);
    bool opened =
        open_env(store, store->path, mode == STORE_READ ? flags_to_read(store, lock) : 0, error);
    hand_to_owner(lock);
    if (!opened)
        return false;
    store_forget_dead_readers(store);
    if (!is_whole(store, data))
        return fail(error, "the store is truncated: %s lacks its end", data);
    return check_format(store, &complete, error) &&
           (complete || mode == STORE_READ || migrate(store, error));
}

bool store_allow_writes(store_t *store, GError **error)
{
    g_autofree char *data = file_of(store, STORE_DATA_FILE);

    if (!(store->flags & MDB_RDONLY))
        return true;
    if ((store->flags & MDB_NOLOCK) || access(data, W_OK) != 0)
        return fail(error, "the store %s is write-protected", store->path);
    return open_existing(store, STORE_WRITE, error);
}

store_t *store_open(const char *lab, enum store_mode mode, GError **error)
{
    g_autoptr(store_t) store = g_new0(store_t, 1);

    store->path = g_build_filename(lab, STORE_FOLDER, NULL);
    store->folder = store->runner_lock = -1;
    g_rw_lock_init(&store->in_use);

    g_autofree char *data = file_of(store, STORE_DATA_FILE);
    g_autofree char *lock = file_of(store, LOCK_FILE);
    bool was_used = access(lock, F_OK) == 0;
    if (access(data, F_OK) != 0 && errno == ENOENT) {
        if (was_used)
            fail(error, "%s is missing; restore it, or remove its folder to start afresh", data);
        if (was_used || !create(store, lab, data, error))
            return NULL;
    }
    store->folder = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return open_existing(store, mode, error) ? g_steal_pointer(&store) : NULL;
}

void store_close(store_t *store)
{
    if (!store)
        return;
    if (store->runner_lock >= 0)
        close(store->runner_lock);
    if (store->folder >= 0)
        close(store->folder);
    g_clear_pointer(&store->env, mdb_env_close);
    g_clear_pointer(&store->overlay, overlay_free);
    g_rw_lock_clear(&store->in_use);
    g_free(store->path);
    g_free(store);
}

void store_begin_dry_run(store_t *store)
{
    if (!store->overlay)
        store->overlay = overlay_new();
}

bool store_copy(store_t *store, const char *lab, GError **error)
{
    g_autofree char *folder = g_build_filename(lab, STORE_FOLDER, NULL);
    g_autofree char *path = g_build_filename(folder, STORE_DATA_FILE, NULL);
    /* Synced as it goes: one large flush at the end would hold up the commits of a live lab. */
    int file = mkdir(folder, 0700)
                   ? -1
                   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_DSYNC | O_CLOEXEC, 0600);
    int status = file < 0 ? errno : mdb_env_copyfd2(store->env, file, MDB_CP_COMPACT);

    if (file >= 0 && close(file) != 0 && status == 0)
        status = errno;
    return status == 0 || fail(error, "cannot copy the store: %s", mdb_strerror(status));
}

void store_forget_dead_readers(store_t *store)
{
    g_rw_lock_reader_lock(&store->in_use);
    if (store->env)
        mdb_reader_check(store->env, NULL);
    g_rw_lock_reader_unlock(&store->in_use);
}

static int open_runner_lock(const store_t *store, int flags)
{
    g_autofree char *path = file_of(store, "runner.lock");
    int lock = open(path, flags | O_CLOEXEC, 0600);

    if (lock >= 0)
        hand_to_owner(path);
    return lock;
}

bool store_lock_runner(store_t *store, GError **error)
{
    struct flock whole = { .l_type = F_WRLCK };

    store->runner_lock = open_runner_lock(store, O_RDWR | O_CREAT);
    if (store->runner_lock >= 0 && fcntl(store->runner_lock, F_OFD_SETLK, &whole) == 0)
        return true;
    if (errno == EAGAIN)
        return fail(error, "another spamlab run or serve is already running in this lab");
    return fail(error, "cannot lock %s: %s", store->path, g_strerror(errno));
}

bool store_has_runner(const store_t *store)
{
    struct flock whole = { .l_type = F_RDLCK };
    int lock = open_runner_lock(store, O_RDONLY);
    bool held = lock >= 0 && fcntl(lock, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;

    if (lock >= 0)
        close(lock);
    return held;
}
