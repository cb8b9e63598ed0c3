/* file_walk.c - holds only the names in the open folders; fts(3) would keep a stat for each. */
#include "mail/mailbox/formats.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "mail/scan.h"

struct folder {
    size_t path_len;
    dev_t device;
    ino_t inode;
    struct dirent **entries;
    int count, next;
    bool is_maildir, holds_maildir_mail;
    bool is_profile;     /* Thunderbird's */
    bool is_apple_store; /* it keeps copies of the attachments beside the mail */
};

struct file_walk {
    bool started;
    GString *path;
    GPtrArray *folders; /* the open ones, outermost first */
};

static void folder_free(void *pointer)
{
    struct folder *folder = pointer;

    for (int i = 0; i < folder->count; i++)
        free(folder->entries[i]);
    free(folder->entries);
    g_free(folder);
}

file_walk_t *file_walk_new(const char *path)
{
    file_walk_t *walk = g_new(struct file_walk, 1);

    *walk = (struct file_walk){ false, g_string_new(path),
                                g_ptr_array_new_with_free_func(folder_free) };
    return walk;
}

void file_walk_free(file_walk_t *walk)
{
    g_ptr_array_unref(walk->folders);
    g_string_free(walk->path, TRUE);
    g_free(walk);
}

static bool is_file_of_store(struct span name)
{
    static const char *const names[] = { "dovecot-*",
                                         "dovecot.*",
                                         "subscriptions",
                                         "maildirfolder",
                                         "maildirsize",
                                         "courierimap*",
                                         ".uidvalidity",
                                         ".mbsyncstate",
                                         ".mh_sequences",
                                         "*.msf",
                                         "msgFilterRules.dat",
                                         "popstate.dat",
                                         "filterlog.html",
                                         "*.mozmsgs",
                                         "*.plist",
                                         "*.emlxpart",
                                         "table_of_contents",
                                         "Envelope Index*",
                                         ".DS_Store",
                                         "._*",
                                         "archive_browser.html",
                                         "*.metadata.json",
                                         "labels.json",
                                         "desktop.ini",
                                         NULL };

    return span_listed(name, names) && !span_ends(name, ".eml") && !span_ends(name, ".mbox") &&
           !span_is(name, DOVECOT_KEYWORDS);
}

enum file_kind file_kind_by_path(const char *path)
{
    struct span name = span_after_last(span_of(path), '/');
    struct span folder = span_after_last(span_trim_set(span_between(path, name.data), "/"), '/');

    if (is_file_of_store(name))
        return FILE_OF_THE_STORE;
    /* A Maildir file's name starts with the time of its delivery. */
    if (!g_ascii_isdigit(span_at(name, 0)) || !span_has(name, '.') || span_ends(name, ".mbox"))
        return FILE_UNKNOWN;
    if (span_is(folder, "tmp") && !span_ends(name, ".eml"))
        return FILE_OF_THE_STORE;
    return span_is(folder, "cur") || span_is(folder, "new") ? FILE_IN_MAILDIR : FILE_UNKNOWN;
}

/* By their bytes, whatever the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool has_folder(const char *path, const char *name)
{
    g_autofree char *inner = g_build_filename(path, name, NULL);

    return g_file_test(inner, G_FILE_TEST_IS_DIR);
}

static bool is_maildir_shelf(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return (g_str_equal(name, "cur") && has_folder(path, "../new")) ||
           (g_str_equal(name, "new") && has_folder(path, "../cur"));
}

static bool is_profile(const char *path)
{
    g_autofree char *preferences = g_build_filename(path, "prefs.js", NULL);

    return g_file_test(preferences, G_FILE_TEST_EXISTS) &&
           (has_folder(path, "Mail") || has_folder(path, "ImapMail"));
}

static bool is_passed_over(const struct folder *folder, const char *name)
{
    if (g_str_equal(name, ".") || g_str_equal(name, ".."))
        return true;
    if (folder->is_profile)
        return !g_str_has_suffix(name, "Mail");
    if (folder->is_apple_store && g_str_equal(name, "Attachments"))
        return true;
    if (folder->holds_maildir_mail && *name == '.')
        return true;
    if (g_str_equal(name, "tmp") || g_str_equal(name, "subscriptions"))
        return folder->is_maildir;
    return is_file_of_store(span_of(name));
}

/* Returns what went wrong, or NULL. *is_loop tells whether the walk has been there. */
static const char *enter_folder(file_walk_t *walk, const struct stat *status, bool *is_loop)
{
    const char *path = walk->path->str;

    for (guint i = 0; i < walk->folders->len; i++) {
        const struct folder *outer = walk->folders->pdata[i];

        *is_loop = outer->device == status->st_dev && outer->inode == status->st_ino;
        if (*is_loop)
            return "it leads back to a folder that holds it";
    }

    struct folder *folder = g_new(struct folder, 1);

    /* Archives and version control drop empty folders, so cur or new alone is enough. */
    *folder =
        (struct folder){ .path_len = walk->path->len,
                         .device = status->st_dev,
                         .inode = status->st_ino,
                         .is_maildir = has_folder(path, "cur") || has_folder(path, "new"),
                         .holds_maildir_mail = is_maildir_shelf(path),
                         .is_profile = is_profile(path),
                         .is_apple_store = strstr(path, "/Data") && has_folder(path, "Messages") };
    g_ptr_array_add(walk->folders, folder);
    folder->count = scandir(path, &folder->entries, NULL, by_name);
    return folder->count < 0 ? g_strerror(errno) : NULL;
}

/* Moves walk->path on. *parent is NULL for a path that was given. */
static bool next_path(file_walk_t *walk, const struct folder **parent)
{
    while (walk->folders->len > 0) {
        struct folder *folder = walk->folders->pdata[walk->folders->len - 1];

        if (folder->next >= folder->count) {
            g_ptr_array_remove_index(walk->folders, walk->folders->len - 1);
            continue;
        }

        const char *name = folder->entries[folder->next++]->d_name;

        if (is_passed_over(folder, name))
            continue;
        g_string_truncate(walk->path, folder->path_len);
        if (!g_str_has_suffix(walk->path->str, "/"))
            g_string_append_c(walk->path, '/');
        g_string_append(walk->path, name);
        *parent = folder;
        return true;
    }
    *parent = NULL;
    if (walk->started)
        return false;
    walk->started = true;
    return true;
}

bool file_walk_next(file_walk_t *walk, struct found_file *file)
{
    const struct folder *parent;
    struct stat status;

    if (!next_path(walk, &parent))
        return false;
    *file =
        (struct found_file){ .path = walk->path->str,
                             .in_maildir = (parent && parent->holds_maildir_mail) ||
                                           file_kind_by_path(walk->path->str) == FILE_IN_MAILDIR };
    if (g_str_equal(file->path, "-"))
        return true;
    if (stat(file->path, &status) != 0) {
        file->problem = g_strerror(errno);
    } else if (S_ISDIR(status.st_mode)) {
        file->is_folder = true;
        file->problem = enter_folder(walk, &status, &file->holds_no_mail);
    } else if (S_ISREG(status.st_mode)) {
        file->size = (uint64_t)status.st_size;
    } else if (parent) {
        /* A pipe might never end, so it is read only when asked for by name. */
        file->problem = "it is not a regular file";
        file->holds_no_mail = true;
    }
    return true;
}
