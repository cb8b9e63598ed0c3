/* recipe.c - lays the product's config over the site's settings, and data/daemons over both. */
#include "relay/daemon/recipe.h"

#include "base/data.h"
#include "conf/daemon.h"
#include "relay/program.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SETTINGS_BYTES = 256 << 20,
    DIGEST_DIGITS = 12,
};

#define PATTERNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* What rspamd takes of the site: rules, scores and their lists. Any other file might name the
 * site's Redis, its keys or its reporting services. */
static const char *const rspamd_site_files[] = {
    "actions.conf",
    "composites.conf",
    "groups.conf",
    "*_group.conf",
    "metrics.conf",
    "chartable.conf",
    "force_actions.conf",
    "forged_recipients.conf",
    "hfilter.conf",
    "maillist.conf",
    "mid.conf",
    "mime_types.conf",
    "multimap.conf",
    "phishing.conf",
    "once_received.conf",
    "rbl.conf",
    "regexp.conf",
    "settings.conf",
    "spamassassin.conf",
    "whitelist.conf",
    "options.inc",
    "*.map",
    "*.list",
    "maps.d/*",
    "*list*.inc",
    "mid.inc",
    "redirectors.inc",
    NULL,
};

static int by_path(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

static GTree *files_new(void)
{
    return g_tree_new_full(by_path, NULL, g_free, (GDestroyNotify)g_bytes_unref);
}

/* Reading the files of one folder, and of those in it. */
struct gathering {
    GTree *files;
    const char *folder, *prefix; /* the second goes before each path in files */
    const char *const *patterns;
    GPtrArray *secrets; /* if not NULL, it gets the paths of those that are not read */
    size_t bytes;
};

static bool is_wanted(const struct gathering *gathering, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1); /* GLib aborts on other bytes */

    for (const char *const *pattern = gathering->patterns; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, valid) && !strchr(*pattern, '/') == !strchr(name, '/'))
            return true;
    return false;
}

static bool gather_file(struct gathering *gathering, const char *path, const char *name,
                        GError **error)
{
    g_autoptr(GError) problem = NULL;
    struct stat status;
    char *text;
    gsize len;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    /* The copy that root makes is for a group that other daemons are in too. */
    if (gathering->secrets && (geteuid() == 0 ? !(status.st_mode & S_IROTH) : access(path, R_OK))) {
        g_ptr_array_add(gathering->secrets, g_strdup(path));
        return true;
    }
    if ((gathering->bytes += (size_t)status.st_size) > MOST_SETTINGS_BYTES)
        return fail_usage(error, "%s holds more than %d MB of settings", gathering->folder,
                          MOST_SETTINGS_BYTES >> 20);
    if (!g_file_get_contents(path, &text, &len, &problem))
        return fail_usage(error, "%s", problem->message);
    /* Neither daemon reads a line that an editor has put a byte order mark before. */
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, len);
    size_t mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    g_tree_replace(gathering->files, g_build_filename(gathering->prefix, name, NULL),
                   g_bytes_new_from_bytes(bytes, mark, len - mark));
    return true;
}

static bool gather(struct gathering *gathering, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);

    if (gathering->folder)
        g_ptr_array_add(folders, g_strdup(""));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *folder = g_build_filename(gathering->folder, folders->pdata[i], NULL);
        g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

        if (!entries && i == 0)
            return fail_usage(error, "cannot read the folder %s: %s", folder, g_strerror(errno));
        for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(folder, entry, NULL);
            g_autofree char *name = g_build_filename(folders->pdata[i], entry, NULL);

            if (*entry == '.')
                continue;
            if (i == 0 && g_file_test(path, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(folders, g_steal_pointer(&name));
            else if (is_wanted(gathering, name) && !gather_file(gathering, path, name, error))
                return false;
        }
    }
    return true;
}

/* A config of the other daemon's files would be ignored, and the run would seem to have tried it.
 */
static bool gather_config(GTree *files, const struct daemon_settings *daemon, const char *prefix,
                          const char *ending, GError **error)
{
    g_autoptr(GDir) entries = daemon->config ? g_dir_open(daemon->config, 0, NULL) : NULL;
    bool has_any = false, has_settings = false;

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        has_any |= *name != '.';
        has_settings |= g_regex_match_simple(ending, name, G_REGEX_RAW, 0);
    }
    if (has_any && !has_settings)
        return fail_usage(error,
                          "%s holds no settings: spamd reads files named *.cf, and rspamd those "
                          "of its local.d, such as groups.conf",
                          daemon->config);
    return gather(
        &(struct gathering){ files, daemon->config, prefix, .patterns = PATTERNS("*", "*/*") },
        error);
}

static bool gather_spamd(recipe_t *recipe, GError **error)
{
    const struct daemon_settings *daemon = &recipe->product->full->daemon;

    recipe->ping = "PING SPAMC/1.5\r\n\r\n";
    return gather(&(struct gathering){ recipe->files, daemon->site, "site",
                                       PATTERNS("*.cf", "*.pre", "*.pm", "*/*.cf", "*/*.pm"),
                                       .secrets = recipe->secrets },
                  error) &&
           gather_config(recipe->files, daemon, "config", "\\.cf$", error);
}

/* Where both have a file of settings, the site's is moved aside, and read first. */
static gboolean lay_over_site(void *name, void *content, void *files)
{
    char *path = g_build_filename("local.d", name, NULL);
    GBytes *site = g_tree_lookup(files, path);

    if (!site || !(g_str_has_suffix(name, ".conf") || g_str_equal(name, "options.inc"))) {
        g_tree_replace(files, path, g_bytes_ref(content));
        return FALSE;
    }
    char *both = g_strdup_printf(".include(priority=1) \"$LOCAL_CONFDIR/site/%s\"\n"
                                 ".include(priority=2; duplicate=merge) "
                                 "\"$LOCAL_CONFDIR/config/%s\"\n",
                                 (char *)name, (char *)name);
    g_tree_replace(files, g_build_filename("site", name, NULL), g_bytes_ref(site));
    g_tree_replace(files, g_build_filename("config", name, NULL), g_bytes_ref(content));
    g_tree_replace(files, path, g_bytes_new_take(both, strlen(both)));
    return FALSE;
}

static bool gather_rspamd(recipe_t *recipe, GError **error)
{
    static const char bayes[] = ".include(priority=10) \"$LOCAL_CONFDIR/bayes.conf\"\n";
    const struct daemon_settings *daemon = &recipe->product->full->daemon;
    g_autoptr(GTree) config = files_new();

    recipe->ping = "GET /ping HTTP/1.0\r\n\r\n";
    if (access(daemon->site, X_OK) != 0)
        return fail_usage(error, "cannot read the folder %s: %s", daemon->site, g_strerror(errno));
    for (const char *const *part = PATTERNS("local.d", "override.d"); *part; part++) {
        g_autofree char *folder = g_build_filename(daemon->site, *part, NULL);

        if (g_file_test(folder, G_FILE_TEST_EXISTS) &&
            !gather(&(struct gathering){ recipe->files, folder, *part, rspamd_site_files,
                                         .secrets = recipe->secrets },
                    error))
            return false;
    }
    if (!gather_config(config, daemon, "", "\\.(conf|inc|lua|map)$|^maps\\.d$", error))
        return false;
    g_tree_foreach(config, lay_over_site, recipe->files);
    g_tree_replace(recipe->files, g_strdup("override.d/classifier-bayes.conf"),
                   g_bytes_new_static(bayes, strlen(bayes)));
    return true;
}

/* Debian has spamd in a folder that is not in an ordinary user's PATH. */
char *daemon_find_program(const char *type)
{
    g_autofree char *for_root = g_build_filename("/usr/sbin", type, NULL);
    char *path = g_find_program_in_path(type);

    return path ? path : g_find_program_in_path(for_root);
}

static gboolean digest_file(void *path, void *content, void *checksum)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);

    g_checksum_update(checksum, path, (gssize)strlen(path) + 1);
    g_checksum_update(checksum, (guchar *)digest, -1);
    return FALSE;
}

/* It shapes no verdict, so it is left out of the digest. */
static void add_scanner_count(recipe_t *recipe)
{
    char *line = g_strdup_printf("count = %u;\n",
                                 MIN(product_concurrency(recipe->product), g_get_num_processors()));

    g_tree_replace(recipe->files, g_strdup("count.inc"), g_bytes_new_take(line, strlen(line)));
}

static bool read_own(recipe_t *recipe, GChecksum *checksum, GError **error)
{
    const char *type = recipe->product->type;
    bool is_spamd = recipe->product->full->transport == TRANSPORT_SPAMD;
    g_autofree char *all = data_folder("daemons"), *templates = g_build_filename(all, type, NULL);

    if (!(recipe->program = daemon_find_program(type)))
        return fail_usage(error, "%s is not installed. Install it, or name a running one as server",
                          type);
    if (!(is_spamd ? gather_spamd(recipe, error) : gather_rspamd(recipe, error)) ||
        !gather(
            &(struct gathering){ recipe->files, templates, "", .patterns = PATTERNS("*", "*/*") },
            error))
        return false;
    if (!recipe->offline)
        g_tree_remove(recipe->files, is_spamd ? "offline.cf" : "offline.conf");
    g_tree_foreach(recipe->files, digest_file, checksum);
    if (!is_spamd)
        add_scanner_count(recipe);
    return true;
}

recipe_t *recipe_new(const settings_t *settings, const struct product *product, bool live,
                     GError **error)
{
    const struct daemon_settings *daemon = &product->full->daemon;
    g_autoptr(recipe_t) recipe = g_new(recipe_t, 1);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    *recipe = (recipe_t){ product, .offline = daemon_is_offline(daemon, live), .files = files_new(),
                          .secrets = g_ptr_array_new_with_free_func(g_free) };
    if (daemon->kind == DAEMON_OWN ? !read_own(recipe, checksum, error)
                                   : !program_check(settings, daemon->start, error)) {
        g_prefix_error(error, "product %s: ", product->name);
        return NULL;
    }
    for (const char *const *word = daemon->start; word && *word; word++)
        g_checksum_update(checksum, (const guchar *)*word, (gssize)strlen(*word) + 1);
    recipe->digest = g_strndup(g_checksum_get_string(checksum), DIGEST_DIGITS);
    return g_steal_pointer(&recipe);
}

void recipe_free(recipe_t *recipe)
{
    g_tree_unref(recipe->files);
    g_ptr_array_unref(recipe->secrets);
    g_free(recipe->program);
    g_free(recipe->digest);
    g_free(recipe);
}

G_GNUC_PRINTF(2, 3) static void add_word(GStrvBuilder *words, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *word = g_strdup_vprintf(format, args);
    va_end(args);
    g_strv_builder_add(words, word);
}

static void add_spamd_words(GStrvBuilder *words, const recipe_t *recipe,
                            const struct daemon_place *place)
{
    const char *include = "--cf=include", *folder = place->folder;
    unsigned children = product_concurrency(recipe->product);

    g_strv_builder_add_many(words, "--nouser-config", "--allow-tell", "--round-robin",
                            "--syslog=stderr", "--socketmode=0600", NULL);
    add_word(words, "--socketpath=%s/" DAEMON_SCANNER, folder);
    add_word(words, "--siteconfigpath=%s/" DAEMON_SETTINGS "/site", folder);
    add_word(words, "--helper-home-dir=%s/" DAEMON_SCRATCH, folder);
    add_word(words, "--max-children=%u", children);
    if (place->group)
        g_strv_builder_add(words, "--username=" DAEMON_USER);

    add_word(words, "%s %s/" DAEMON_SETTINGS "/defaults.cf", include, folder);
    for (GTreeNode *file = g_tree_node_first(recipe->files); file; file = g_tree_node_next(file)) {
        const char *path = g_tree_node_key(file);

        if (g_regex_match_simple("^config/[^/]+\\.cf$", path, G_REGEX_RAW, 0))
            add_word(words, "%s %s/" DAEMON_SETTINGS "/%s", include, folder, path);
    }
    add_word(words, "%s %s/" DAEMON_SETTINGS "/private.cf", include, folder);
    add_word(words, "--cf=bayes_path %s/" DAEMON_MEMORY "/bayes", folder);
    if (recipe->offline) {
        add_word(words, "%s %s/" DAEMON_SETTINGS "/offline.cf", include, folder);
        g_strv_builder_add(words, "--local");
    }
}

static void add_rspamd_words(GStrvBuilder *words, const struct daemon_place *place)
{
    static const char *const folders[][2] = {
        { "LOCAL_CONFDIR", DAEMON_SETTINGS }, { "SOCKETS", DAEMON_SOCKETS },
        { "MEMORY", DAEMON_MEMORY },          { "DBDIR", DAEMON_SCRATCH },
        { "RUNDIR", DAEMON_SCRATCH },         { "LOGDIR", DAEMON_SCRATCH },
    };

    g_strv_builder_add(words, "--no-fork");
    add_word(words, "--config=%s/" DAEMON_SETTINGS "/rspamd.conf", place->folder);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        add_word(words, "--var=%s=%s/%s", folders[i][0], place->folder, folders[i][1]);
    if (place->group) {
        g_strv_builder_add(words, "--user=" DAEMON_USER);
        add_word(words, "--group=%s", place->group);
    }
}

static char **started_command(const char *const *start, const struct daemon_place *place)
{
    g_autofree char *port = g_strdup_printf("%u", place->port);
    g_autofree char *socket = g_build_filename(place->folder, DAEMON_SCANNER, NULL);
    g_auto(GStrv) with_port = program_expand(start, PORT_PLACEHOLDER, port);
    g_auto(GStrv) with_address =
        program_expand((const char *const *)with_port, SOCKET_PLACEHOLDER, socket);

    return program_expand((const char *const *)with_address, STATE_PLACEHOLDER, place->state);
}

char **recipe_command(const recipe_t *recipe, const struct daemon_place *place)
{
    const struct full_product *full = recipe->product->full;

    if (full->daemon.kind == DAEMON_STARTED)
        return started_command(full->daemon.start, place);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, recipe->program);
    if (full->transport == TRANSPORT_SPAMD)
        add_spamd_words(words, recipe, place);
    else
        add_rspamd_words(words, place);
    return g_strv_builder_end(words);
}

/* From "SpamAssassin Server version 4.0.1" or "Rspamd daemon version 3.4". */
static char *version_of(char *program)
{
    g_autofree char *output = NULL;

    g_spawn_sync(NULL, (char *[]){ program, "--version", NULL }, NULL, G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &output, NULL, NULL, NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("^(\\w+) .*version ([!-~]+)", output ? output : "", G_REGEX_RAW, 0);
    return g_strv_length(parts) > 2 ? g_strjoin(" ", parts[1], parts[2], NULL)
                                    : g_path_get_basename(program);
}

void recipe_add_shape(const recipe_t *recipe, GPtrArray *shape)
{
    const char *const *start = recipe->product->full->daemon.start;
    g_autofree char *version = start ? g_path_get_basename(*start) : version_of(recipe->program);

    shape_add(shape, SHAPE_DAEMON, "%s", version);
    shape_add(shape, SHAPE_DAEMON_DIGEST, "%s", recipe->digest);
    if (!start)
        shape_add(shape, SHAPE_NETWORK, "%s", recipe->offline ? "false" : "true");
}
