/* label_index.c - finds the files that a label file names, and then the label of each mail. */
#include "intake/label_file.h"

#include "base/log.h"

#include <sys/stat.h>

/* A mail, known by its file's inode, so that links and ".." make no difference. */
struct place {
    dev_t device;
    ino_t inode;
    uint32_t position; /* in an mbox, from 1; 0 for the whole file */
    uint8_t categories;
    bool used;
};

static guint place_hash(const void *key)
{
    const struct place *place = key;

    return (guint)place->inode * 2654435761U + place->position;
}

static gboolean place_equal(const void *a, const void *b)
{
    const struct place *x = a, *y = b;

    return x->device == y->device && x->inode == y->inode && x->position == y->position;
}

/* Cuts a position off the path, unless the file's own name ends like one. */
static bool locate(char *path, struct place *place, bool *is_folder)
{
    char *colon = strrchr(path, ':');
    guint64 position = 0;
    struct stat status;

    if (stat(path, &status) != 0) {
        if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &position, NULL))
            return false;
        *colon = '\0';
        if (stat(path, &status) != 0)
            return false;
    }
    *place = (struct place){ status.st_dev, status.st_ino, (uint32_t)position, 0, false };
    *is_folder = S_ISDIR(status.st_mode);
    return true;
}

static char *path_in(const char *folder, const char *name)
{
    if (g_path_is_absolute(name) || g_str_equal(folder, "."))
        return g_strdup(name);
    return g_build_filename(folder, name, NULL);
}

/* Leaves *found NULL if there is no such file. */
static bool search(const label_index_t *index, const char *name, char **found, struct place *place,
                   GError **error)
{
    for (guint i = 0; i < index->folders->len; i++) {
        g_autofree char *path = path_in(index->folders->pdata[i], name);
        struct place here;
        bool is_folder;

        if (!locate(path, &here, &is_folder))
            continue;
        if (is_folder)
            return fail_usage(error, "%s is a folder; name each mail's file", path);
        if (*found && !place_equal(&here, place))
            return fail_usage(error, "\"%s\" could be %s or %s; give more of its path", name,
                              *found, path);
        if (!*found)
            *found = g_steal_pointer(&path);
        *place = here;
    }
    return true;
}

static struct place *enter(label_index_t *index, struct place key)
{
    struct place *place = g_hash_table_lookup(index->places, &key);

    if (!place) {
        place = g_memdup2(&key, sizeof key);
        g_hash_table_add(index->places, place);
    }
    return place;
}

/* The entry for the whole file also notes that the file has been seen. */
static struct place *add_place(label_index_t *index, struct place key, const char *path)
{
    struct place file = { .device = key.device, .inode = key.inode };

    if (!g_hash_table_contains(index->places, &file))
        g_ptr_array_add(index->files, g_strdup(path));
    enter(index, file);
    return enter(index, key);
}

static bool add_entry(const struct label_entry *entry, void *context, GError **error)
{
    label_index_t *index = context;
    g_autofree char *from_windows = g_strdelimit(g_strdup(entry->mail), "\\", '/');
    g_autofree char *path = NULL;
    struct place key = { 0 }, *place;

    if (!search(index, entry->mail, &path, &key, error) ||
        (!path && !search(index, from_windows, &path, &key, error)))
        return false;
    if (!path) {
        log_warning("skipping %s: the label file names it, but there is no such file", entry->mail);
        index->missing++;
        return true;
    }
    place = add_place(index, key, path);
    if (place->categories && entry->categories && place->categories != entry->categories)
        return fail_usage(error, "%s has another label further up", entry->mail);
    if (!place->categories && entry->categories) {
        place->categories = (uint8_t)entry->categories;
        index->unused++;
    }
    return true;
}

label_index_t *label_index_read(const char *file, const char *const *paths, GError **error)
{
    g_autoptr(label_index_t) index = g_new0(label_index_t, 1);

    index->places = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
    index->files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    index->folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(index->folders, g_path_get_dirname(file));
    for (; *paths; paths++)
        if (g_file_test(*paths, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(index->folders, g_strdup(*paths));
    if (!g_str_equal(index->folders->pdata[0], "."))
        g_ptr_array_add(index->folders, g_strdup("."));
    if (!label_file_read(file, LABELS_BY_PATH, add_entry, index, error))
        return NULL;
    if (index->unused == 0) {
        fail(error, "%s gives no mail a label", file);
        return NULL;
    }
    return g_steal_pointer(&index);
}

void label_index_free(label_index_t *index)
{
    g_ptr_array_unref(index->folders);
    g_hash_table_unref(index->places);
    g_ptr_array_unref(index->files);
    g_free(index);
}

static unsigned use(label_index_t *index, struct place key, uint32_t position)
{
    struct place *place;

    key.position = position;
    place = g_hash_table_lookup(index->places, &key);
    if (!place || !place->categories)
        return 0;
    index->unused -= !place->used;
    place->used = true;
    return place->categories;
}

unsigned label_index_find(label_index_t *index, const char *source)
{
    g_autofree char *path = g_strdup(source);
    struct place key;
    unsigned own;
    bool is_folder;

    if (!locate(path, &key, &is_folder))
        return 0;

    /* A mail that is alone in its file has no position, but a row may call it the first. */
    own = use(index, key, MAX(key.position, 1));
    return own ? own : use(index, key, 0);
}
