/* draft.c - the hidden folder .NAME.unfinished holds NAME, and is locked while it is in use. */
#include "base/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN_SUFFIX ".unfinished"

enum draft_kind {
    DRAFT_FILE,
    DRAFT_FOLDER,
    DRAFT_REPLACEMENT,
};

struct draft {
    char *name; /* of its place, as typed */
    char *place, *hidden, *path;
    bool fills; /* the place is an empty folder, perhaps a mount point, and holds the hidden one */
    bool replaces;
    int lock;
    FILE *stream;
};

static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
static const char *volatile unfinished[4]; /* the hidden folders, for the signal handler */

/* Uses system calls alone, which are safe in a signal handler. */
static void remove_tree(int parent, const char *name) /* NOLINT(misc-no-recursion) */
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct dirent64 entries[16];
    ssize_t len;

    while (folder >= 0 && (len = getdents64(folder, entries, sizeof entries)) > 0) {
        for (ssize_t at = 0; at < len;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);

            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    if (folder >= 0)
        close(folder);
    unlinkat(parent, name, folder >= 0 ? AT_REMOVEDIR : 0);
}

static void on_fatal_signal(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++)
        if (unfinished[i])
            remove_tree(AT_FDCWD, unfinished[i]);
    signal(number, SIG_DFL);
    raise(number);
}

static void replace_unfinished(const char *old, const char *new)
{
    size_t i = 0;

    while (i < G_N_ELEMENTS(unfinished) && unfinished[i] != old)
        i++;
    g_assert(i < G_N_ELEMENTS(unfinished));
    unfinished[i] = new;
}

/* A signal that is ignored, as under nohup, or that has a handler, is left as it is. */
static void catch_fatal_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction usual;

        if (sigaction(fatal_signals[i], NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &(struct sigaction){ .sa_handler = on_fatal_signal }, NULL);
    }
}

static bool is_empty_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    const char *name = NULL;

    while (folder && (name = g_dir_read_name(folder)) && g_str_equal(name, HIDDEN_SUFFIX))
        continue;
    return folder && !name;
}

static bool lock_hidden_folder(draft_t *draft, GError **error)
{
    struct stat found;
    bool is_new = lstat(draft->hidden, &found) != 0;
    int folder = g_mkdir_with_parents(draft->hidden, 0700) != 0
                     ? -1
                     : open(draft->hidden, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (folder < 0)
        return fail(error, "cannot create %s: %s", draft->name, g_strerror(errno));

    /* In a shared folder such as /tmp, another user could have made it, to swap what is put in. */
    bool is_foreign = !is_new && (fstat(folder, &found) != 0 || found.st_uid != geteuid());
    if (is_foreign || (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
        close(folder);
        return fail(error, "another command is writing %s, in %s", draft->name, draft->hidden);
    }
    draft->lock = folder;
    replace_unfinished(NULL, draft->hidden);
    catch_fatal_signals();
    remove_tree(AT_FDCWD, draft->path);
    return true;
}

static draft_t *draft_new(const char *place, enum draft_kind kind, GError **error)
{
    bool is_folder = kind != DRAFT_FILE;
    g_autoptr(draft_t) draft = g_new0(draft_t, 1);
    struct stat taken;

    draft->lock = -1;
    if (g_str_equal(place, "-")) {
        fail_usage(error, "this cannot go to standard output; name a new %s",
                   is_folder ? "folder" : "file");
        return NULL;
    }
    draft->name = g_strdup(place);
    draft->place = g_canonicalize_filename(place, NULL);
    draft->fills = kind == DRAFT_FOLDER && is_empty_folder(draft->place);
    draft->replaces = kind == DRAFT_REPLACEMENT;
    if (!draft->fills && !draft->replaces && lstat(draft->place, &taken) == 0) {
        fail(error, "%s is there already; name a new %s", place, is_folder ? "folder" : "file");
        return NULL;
    }
    g_autofree char *parent = g_path_get_dirname(draft->place);
    g_autofree char *name = g_path_get_basename(draft->place);
    draft->hidden = draft->fills ? g_build_filename(draft->place, HIDDEN_SUFFIX, NULL)
                                 : g_strconcat(parent, "/.", name, HIDDEN_SUFFIX, NULL);
    draft->path = g_build_filename(draft->hidden, "draft", NULL);
    return lock_hidden_folder(draft, error) ? g_steal_pointer(&draft) : NULL;
}

draft_t *draft_file(const char *place, GError **error)
{
    g_autoptr(draft_t) draft = draft_new(place, DRAFT_FILE, error);
    int file = draft ? open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;

    if (file >= 0 && (draft->stream = fdopen(file, "w")))
        return g_steal_pointer(&draft);
    if (draft)
        fail(error, "cannot create %s: %s", place, g_strerror(errno));
    return NULL;
}

static draft_t *folder_new(const char *place, enum draft_kind kind, GError **error)
{
    g_autoptr(draft_t) draft = draft_new(place, kind, error);

    if (draft && mkdir(draft->path, 0700) != 0) {
        fail(error, "cannot create %s: %s", place, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&draft);
}

draft_t *draft_folder(const char *place, GError **error)
{
    return folder_new(place, DRAFT_FOLDER, error);
}

draft_t *draft_replacement(const char *place, GError **error)
{
    g_autofree char *folder = realpath(place, NULL); /* a link to it stays a link */

    return folder_new(folder ? folder : place, DRAFT_REPLACEMENT, error);
}

FILE *draft_stream(const draft_t *draft)
{
    return draft->stream;
}

const char *draft_path(const draft_t *draft)
{
    return draft->path;
}

static bool sync_content(const draft_t *draft)
{
    if (!draft->stream)
        return syncfs(draft->lock) == 0;
    return fflush(draft->stream) == 0 && !ferror(draft->stream) &&
           fsync(fileno(draft->stream)) == 0;
}

static bool move(const char *from, const char *to)
{
    /* Some file systems, such as NFS, lack the flag. */
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           (errno == EINVAL && rename(from, to) == 0);
}

static bool move_entries(const char *from, const char *to)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, NULL);
    bool moved = folder != NULL;

    for (const char *name; moved && (name = g_dir_read_name(folder));) {
        g_autofree char *old = g_build_filename(from, name, NULL);
        g_autofree char *new = g_build_filename(to, name, NULL);

        moved = move(old, new);
    }
    return moved;
}

/* The old folder ends up in the hidden one, and goes with that. */
static bool exchange(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0;
}

static bool put_in_place(const draft_t *draft)
{
    sigset_t all, usual;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    bool moved = (draft->fills      ? move_entries
                  : draft->replaces ? exchange
                                    : move)(draft->path, draft->place);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return moved;
}

static bool sync_parent(const draft_t *draft)
{
    int parent = openat(draft->lock, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = parent < 0 || fsync(parent) == 0; /* a drop box cannot be opened */

    if (parent >= 0)
        close(parent);
    return synced;
}

bool draft_publish(draft_t *draft, GError **error)
{
    return (sync_content(draft) && put_in_place(draft) && sync_parent(draft)) ||
           fail(error, "cannot write %s: %s", draft->name, g_strerror(errno));
}

void draft_free(draft_t *draft)
{
    if (draft->stream)
        (void)fclose(draft->stream);
    if (draft->lock >= 0) {
        remove_tree(AT_FDCWD, draft->hidden);
        replace_unfinished(draft->hidden, NULL);
        close(draft->lock);
    }
    g_free(draft->name);
    g_free(draft->place);
    g_free(draft->hidden);
    g_free(draft->path);
    g_free(draft);
}
