/* maildir_watch.c - a mail in new/ is stored, and only then moved to cur/. */
#include "intake/live.h"

#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_EVERY (250 * MILLISECOND)

enum {
    BATCH = 64,
    BATCH_BYTES = 32 << 20 /* a commit holds all its mail in memory */
};

struct maildir_watch {
    struct runner *runner;
    struct event *timer;
    GHashTable *left_alone; /* paths that have been warned of */
    unsigned taking;
};

struct take {
    struct maildir_watch *watch;
    settings_t *settings;
    const struct feed *feed;
    char *path;
    char *refusal; /* why it was not stored */
};

bool maildir_check(const struct feed *feed, GError **error)
{
    g_autofree char *incoming = g_build_filename(feed->maildir, "new", NULL);
    g_autofree char *seen = g_build_filename(feed->maildir, "cur", NULL);

    if (access(incoming, R_OK | W_OK | X_OK) == 0 && access(seen, W_OK | X_OK) == 0)
        return true;
    return fail_usage(error, "feed %s: %s must be a Maildir whose new/ and cur/ can be written: %s",
                      feed->name, feed->maildir, g_strerror(errno));
}

/* Returns why it cannot be taken, or NULL. */
static char *take_file(txn_t *txn, const struct take *take)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    struct span content = { 0 };
    struct stat file;

    if (stat(take->path, &file) != 0 || !S_ISREG(file.st_mode))
        return g_strdup("it is not a file");
    if ((size_t)file.st_size > take->settings->max_size)
        return g_strdup("it is larger than max_size");
    if (!g_file_get_contents(take->path, &text, &content.len, &error))
        return g_strdup(error->message);
    content.data = text;
    if (content.len == 0)
        return g_strdup("it is empty");
    if (!admit(txn, take->settings, take->feed,
               &(struct arrival){ take->feed->name, content, take->path, .live = true }, NULL))
        return g_strdup("the lab itself sent it, so it has looped");
    return NULL;
}

static void write_take(txn_t *txn, void *job)
{
    struct take *take = job;

    g_free(take->refusal);
    take->refusal = take_file(txn, take);
}

static void look_after(struct maildir_watch *watch, usec_t pause)
{
    struct timeval delay = timeval_of(pause);

    evtimer_add(watch->timer, &delay);
}

static void take_written(bool stored, void *job)
{
    g_autofree struct take *take = job;
    struct maildir_watch *watch = take->watch;
    const char *name = strrchr(take->path, '/') + 1;
    g_autofree char *seen =
        g_strconcat(take->feed->maildir, "/cur/", name, strchr(name, ':') ? "" : ":2,S", NULL);

    if (stored && !take->refusal && rename(take->path, seen) != 0)
        take->refusal = g_strdup_printf("it is stored, but cannot be moved: %s", g_strerror(errno));
    if (stored && take->refusal) {
        log_warning("%s is left in place: %s", take->path, take->refusal);
        g_hash_table_add(watch->left_alone, g_steal_pointer(&take->path));
    }
    if (--watch->taking == 0)
        look_after(watch, stored ? 0 : LOOK_EVERY);
    runner_wake(watch->runner);
    settings_unref(take->settings);
    g_free(take->path);
    g_free(take->refusal);
}

static void look_into(struct maildir_watch *watch, const struct feed *feed)
{
    g_autofree char *folder = g_build_filename(feed->maildir, "new", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    unsigned taken = 0;
    off_t bytes = 0;

    for (const char *name;
         files && taken < BATCH && bytes < BATCH_BYTES && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat file;

        if (*name == '.' || g_hash_table_contains(watch->left_alone, path))
            continue;
        bytes += stat(path, &file) == 0 ? file.st_size : 0;
        struct take *take = g_new(struct take, 1);
        *take = (struct take){ watch, settings_ref(runner_settings(watch->runner)), feed,
                               .path = g_steal_pointer(&path) };
        writer_offer(runner_writer(watch->runner), write_take, take_written, take);
        taken++;
    }
    watch->taking += taken;
}

static void on_timer(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct maildir_watch *watch = context;
    const GPtrArray *feeds = runner_settings(watch->runner)->feeds;

    for (guint i = 0; i < feeds->len && !runner_is_paused(watch->runner); i++)
        if (((const struct feed *)feeds->pdata[i])->maildir)
            look_into(watch, feeds->pdata[i]);
    if (watch->taking == 0)
        look_after(watch, LOOK_EVERY);
}

struct maildir_watch *maildir_watch_new(struct runner *runner)
{
    struct maildir_watch *watch = g_new0(struct maildir_watch, 1);

    watch->runner = runner;
    watch->left_alone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch->timer = evtimer_new(runner_base(runner), on_timer, watch);
    look_after(watch, 0);
    return watch;
}

void maildir_watch_free(struct maildir_watch *watch)
{
    event_free(watch->timer);
    g_hash_table_unref(watch->left_alone);
    g_free(watch);
}
