/* daemon.c - a daemon's folder, its address, and its life.
 *
 * The memory of the lab's spamd or rspamd is taken out of the lab while the daemon runs, and put
 * back after an orderly end. So the lab never holds a memory that a kill has left half written. */
#include "relay/daemon/daemon.h"

#include "base/log.h"
#include "base/text.h"
#include "relay/daemon/process.h"
#include "relay/program.h"
#include "relay/training/memory.h"

#include <arpa/inet.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAUSE_AFTER_FAILURE (30 * SECOND)

enum {
    LAST_LINES = 6
};

struct daemon {
    struct daemon_options options;
    recipe_t *recipe;
    struct product product; /* with the address */
    struct full_product full;
    GStringChunk *texts; /* of the fields around */

    struct daemon_place place;
    uid_t user; /* with group, whose its files are; -1 leaves them the lab's */
    gid_t group;
    char **argv, **environment;

    struct process *process; /* or NULL */
    bool is_ready, has_been_ready, has_memory, has_died;
    char *failure;
    usec_t failed_at;
};

static bool is_own(const struct daemon *daemon)
{
    return daemon->full.daemon.kind == DAEMON_OWN;
}

static const char *keep(struct daemon *daemon, const char *text)
{
    return g_string_chunk_insert_const(daemon->texts, text);
}

static const char *path_of(struct daemon *daemon, const char *name)
{
    g_autofree char *path = g_build_filename(daemon->place.folder, name, NULL);

    return keep(daemon, path);
}

static bool set_access(const char *path, uid_t user, gid_t group, mode_t mode)
{
    return chown(path, user, group) == 0 && chmod(path, mode) == 0;
}

/* The daemon may read its settings, and not change them. */
static bool write_settings(struct daemon *daemon)
{
    const char *settings = path_of(daemon, DAEMON_SETTINGS);
    GTreeNode *file = g_tree_node_first(daemon->recipe->files);
    bool written = true;

    for (; written && file; file = g_tree_node_next(file)) {
        g_autofree char *path = g_build_filename(settings, g_tree_node_key(file), NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        struct span text = span_of_bytes(g_tree_node_value(file));

        written = g_mkdir_with_parents(folder, 0700) == 0 &&
                  g_file_set_contents_full(path, text.len ? text.data : "", (gssize)text.len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
                  set_access(path, -1, daemon->group, 0640) &&
                  set_access(folder, -1, daemon->group, 0750);
    }
    return written;
}

static bool make_own_folder(struct daemon *daemon, const char *name)
{
    const char *path = path_of(daemon, name);

    return mkdir(path, 0700) == 0 && chown(path, daemon->user, daemon->group) == 0;
}

static bool furnish_folder(struct daemon *daemon)
{
    return mkdir(path_of(daemon, DAEMON_SOCKETS), 0700) == 0 && write_settings(daemon) &&
           make_own_folder(daemon, DAEMON_SCRATCH) && make_own_folder(daemon, DAEMON_CACHE) &&
           make_own_folder(daemon, DAEMON_MEMORY) &&
           (!daemon->place.group || set_access(daemon->place.folder, -1, daemon->group, 0710));
}

/* A program that reads hostile mail should not be root, and spamd refuses to be. */
static bool choose_user(struct daemon *daemon, GError **error)
{
    if (geteuid() != 0 || !is_own(daemon))
        return true;
    const struct passwd *user = getpwnam(DAEMON_USER);
    const struct group *group = user ? getgrgid(user->pw_gid) : NULL;

    if (!group)
        return fail(error, "a lab of root's needs the user " DAEMON_USER " for its daemons");
    daemon->user = user->pw_uid;
    daemon->group = group->gr_gid;
    daemon->place.group = keep(daemon, group->gr_name);
    return true;
}

/* Or 0. */
static uint16_t free_port(void)
{
    struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return 0;
    if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0)
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address });
    close(fd);
    return ntohs(address.sin_port);
}

static bool choose_address(struct daemon *daemon)
{
    struct full_product *full = &daemon->full;
    bool by_port = words_mention(full->daemon.start, PORT_PLACEHOLDER);

    full->server.port = daemon->place.port = by_port ? free_port() : 0;
    full->server.host = by_port ? "127.0.0.1" : path_of(daemon, DAEMON_SCANNER);
    full->controller = full->server;
    if (is_own(daemon))
        full->controller.host = path_of(daemon, DAEMON_CONTROLLER);
    if (full->url) {
        g_autoptr(GString) url = g_string_new(full->url);
        g_autofree char *port = g_strdup_printf("%u", full->server.port);

        g_string_replace(url, PORT_PLACEHOLDER, port, 0);
        full->url = keep(daemon, url->str);
    }
    return !by_port || full->server.port != 0;
}

static bool prepare(struct daemon *daemon, GError **error)
{
    char folder[] = "/tmp/spamlab-daemon-XXXXXX";

    if (!choose_user(daemon, error))
        return false;
    daemon->place.state = keep(daemon, daemon->options.state);
    daemon->place.folder = g_mkdtemp(folder) ? keep(daemon, folder) : NULL;
    if (!daemon->place.folder || !furnish_folder(daemon) || !choose_address(daemon))
        return fail(error, "cannot set up %s for %s: %s", folder, daemon->product.name,
                    g_strerror(errno));

    const char *scratch = path_of(daemon, DAEMON_SCRATCH);
    daemon->argv = recipe_command(daemon->recipe, &daemon->place);
    daemon->environment = program_environment(daemon->options.settings, &daemon->full,
                                              is_own(daemon) ? scratch : daemon->place.state);
    if (is_own(daemon))
        daemon->environment = g_environ_setenv(daemon->environment, "TMPDIR", scratch, TRUE);
    return true;
}

struct daemon *daemon_new(recipe_t *recipe, const struct daemon_options *options, GError **error)
{
    struct daemon *daemon = g_rc_box_new(struct daemon);

    *daemon = (struct daemon){ *options,
                               recipe,
                               *recipe->product,
                               *recipe->product->full,
                               g_string_chunk_new(PATH_MAX),
                               .user = -1,
                               .group = -1 };
    daemon->product.full = &daemon->full;
    settings_ref(options->settings);
    for (guint i = 0; i < recipe->secrets->len; i++)
        log_warning("%s: %s is left out, as not every user may read it", daemon->product.name,
                    (char *)recipe->secrets->pdata[i]);
    if (prepare(daemon, error))
        return daemon;
    daemon_unref(daemon);
    return NULL;
}

static char *last_words(const char *output)
{
    g_autofree char *text = g_strstrip(g_strdup(output));
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\n\\s*", text, G_REGEX_RAW, 0);
    guint count = g_strv_length(lines);

    return g_strjoinv(" | ", lines + count - MIN(count, LAST_LINES));
}

static void give_up(struct daemon *daemon, const char *output)
{
    g_autofree char *words = last_words(output);

    daemon->failure = g_strconcat("its daemon did not start: ", words, NULL);
    daemon->failed_at = steady_now();
    g_clear_pointer(&daemon->process, process_stop);
    daemon->options.changed(daemon->options.context);
}

/* spamd only remarks on a line that it cannot read, and the run would seem to have tried it. */
static char *complaints_of_config(struct daemon *daemon)
{
    g_auto(GStrv) lines = g_strsplit(process_output(daemon->process), "\n", -1);
    const char *copy = path_of(daemon, DAEMON_SETTINGS "/config");
    GString *complaints = g_string_new(NULL);

    for (char **line = lines; *line; line++)
        if (strstr(*line, " config: ") && strstr(*line, copy))
            g_string_append_printf(complaints, "%s\n", *line);
    if (daemon->full.daemon.config)
        g_string_replace(complaints, copy, daemon->full.daemon.config, 0);
    return g_string_free(complaints, complaints->len == 0);
}

static void on_changed(bool is_ready, void *context)
{
    struct daemon *daemon = context;
    g_autofree char *complaints = is_ready ? complaints_of_config(daemon) : NULL;

    daemon->is_ready = is_ready && !complaints;
    if (daemon->is_ready) {
        daemon->has_been_ready = true;
        daemon->options.changed(daemon->options.context);
    } else if (!daemon->has_been_ready) {
        give_up(daemon, complaints ? complaints : process_output(daemon->process));
    } else {
        g_autofree char *words = last_words(process_output(daemon->process));

        log_warning("the daemon of %s has ended, and is started again: %s", daemon->product.name,
                    words);
        daemon->has_died = true;
        g_clear_pointer(&daemon->process, process_stop);
        daemon_need(daemon);
    }
}

/* rspamd takes over ten seconds to compile the list of public suffixes, unless it finds it here. */
static const char *cache_in_lab(struct daemon *daemon)
{
    g_autofree char *path =
        g_build_filename(daemon->options.settings->folder, "cache", daemon->product.type, NULL);

    return keep(daemon, path);
}

static bool take_memory(struct daemon *daemon, GError **error)
{
    const char *state = daemon->place.state;

    if (!is_own(daemon))
        return g_mkdir_with_parents(state, 0700) == 0 ||
               fail(error, "cannot make %s: %s", state, g_strerror(errno));
    if (!daemon->has_memory && g_file_test(state, G_FILE_TEST_IS_DIR) &&
        !memory_copy(state, path_of(daemon, DAEMON_MEMORY), daemon->user, error))
        return false;
    memory_remove(state);
    if (!daemon->has_memory)
        memory_copy(cache_in_lab(daemon), path_of(daemon, DAEMON_CACHE), daemon->user, NULL);
    daemon->has_memory = true;
    return true;
}

/* The folder in the lab appears whole or not at all. */
static bool put_back(struct daemon *daemon, const char *name, const char *target, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s.%d", target, getpid());
    bool copied = memory_copy(path_of(daemon, name), draft, -1, error);

    if (copied) {
        memory_remove(target);
        (void)rename(draft, target);
    }
    memory_remove(draft);
    return copied;
}

static void return_memory(struct daemon *daemon)
{
    g_autoptr(GError) error = NULL;

    if (!put_back(daemon, DAEMON_MEMORY, daemon->place.state, &error))
        log_warning("%s: its memory cannot be kept: %s", daemon->product.name, error->message);
    if (daemon->full.transport == TRANSPORT_RSPAMD)
        put_back(daemon, DAEMON_CACHE, cache_in_lab(daemon), NULL);
}

void daemon_need(struct daemon *daemon)
{
    g_autoptr(GError) error = NULL;

    if (!daemon || daemon->process ||
        (daemon->failure && steady_now() - daemon->failed_at < PAUSE_AFTER_FAILURE))
        return;
    const char *lab = daemon->options.settings->folder;
    struct process_options options = {
        .argv = daemon->argv,
        .environment = daemon->environment,
        .directory = is_own(daemon) ? path_of(daemon, DAEMON_SCRATCH) : lab,
        .folder = daemon->place.folder,
        .key = daemon->full.password_env ? g_getenv(daemon->full.password_env) : NULL,
        .offline = daemon->recipe->offline,
        .socket = daemon->place.port ? NULL : daemon->full.server.host,
        .port = daemon->place.port,
        .ping = daemon->recipe->ping,
        .changed = on_changed,
        .context = daemon,
    };

    g_clear_pointer(&daemon->failure, g_free);
    daemon->has_been_ready = false;
    unlink(path_of(daemon, DAEMON_SCANNER));
    if (!take_memory(daemon, &error) ||
        !(daemon->process = process_start(daemon->options.base, &options, &error)))
        give_up(daemon, error->message);
}

bool daemon_may_have_died(struct daemon *daemon, const struct transport_end *end)
{
    if (!daemon || end->result != SMTP_NO_REPLY || end->answer.len > 0 ||
        strcasestr(end->reply, "timed out"))
        return false;
    if (daemon->is_ready)
        process_await(daemon->process);
    daemon->is_ready = false;
    return true;
}

bool daemon_is_ready(const struct daemon *daemon)
{
    return !daemon || daemon->is_ready;
}

const char *daemon_failure(const struct daemon *daemon)
{
    return daemon ? daemon->failure : NULL;
}

bool daemon_fits(const struct daemon *daemon, const recipe_t *recipe)
{
    return daemon && g_str_equal(daemon->recipe->digest, recipe->digest) &&
           g_str_equal(daemon->product.digest, recipe->product->digest);
}

const struct product *daemon_product(const struct daemon *daemon, const struct product *product)
{
    return daemon ? &daemon->product : product;
}

struct daemon *daemon_ref(struct daemon *daemon)
{
    return daemon ? g_rc_box_acquire(daemon) : NULL;
}

static void daemon_clear(void *object)
{
    struct daemon *daemon = object;

    if (daemon->process && process_stop(daemon->process) && daemon->has_memory && !daemon->has_died)
        return_memory(daemon);
    if (daemon->place.folder)
        memory_remove(daemon->place.folder);
    g_strfreev(daemon->argv);
    g_strfreev(daemon->environment);
    g_free(daemon->failure);
    g_string_chunk_free(daemon->texts);
    recipe_free(daemon->recipe);
    settings_unref(daemon->options.settings);
}

void daemon_unref(struct daemon *daemon)
{
    if (daemon)
        g_rc_box_release_full(daemon, daemon_clear);
}
