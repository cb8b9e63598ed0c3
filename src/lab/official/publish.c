/* publish.c - writes the site, and replaces nothing but what it wrote before. */
#include "lab/official/official.h"

#include "base/draft.h"
#include "conf/identity.h"
#include "report/site/site.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Tells our list of digests from anyone else's. sha256sum skips it. */
#define FIRST_LINE "# The files of this site, written by spamlab publish.\n"

static char *digest_line(const char *name, const char *content, size_t len)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)content, len);

    return g_strdup_printf("%s  %s\n", digest, name);
}

static bool is_as_published(const char *folder, const char *name, const char *digests)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *content = NULL;
    gsize len;

    if (!digests || !g_str_has_prefix(digests, FIRST_LINE))
        return false;
    if (g_str_equal(name, SITE_DIGESTS))
        return true;
    if (!strstr(digests, name) || !g_file_get_contents(path, &content, &len, NULL))
        return false;

    g_autofree char *line = digest_line(name, content, len);
    return strstr(digests, line) != NULL;
}

static draft_t *site_draft(const char *folder, GError **error)
{
    g_autofree char *list = g_build_filename(folder, SITE_DIGESTS, NULL);
    g_autofree char *place = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(place);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *digests = NULL;

    /* A draft would make them private. If this fails, so does the draft, and says why. */
    (void)g_mkdir_with_parents(parent, 0755);
    if (!entries || !g_file_get_contents(list, &digests, NULL, NULL))
        return draft_folder(folder, error);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (!is_as_published(folder, name, digests)) {
            fail(error,
                 "%s/%s was added or changed since the site was published, and would be "
                 "lost; move it away, or name a new folder",
                 folder, name);
            return NULL;
        }
    return draft_replacement(folder, error);
}

/* A web server runs as another user, so all may read it. The draft syncs it. */
static bool write_file(const draft_t *draft, const char *name, const GString *content,
                       GError **error)
{
    g_autofree char *path = g_build_filename(draft_path(draft), name, NULL);

    return (g_file_set_contents_full(path, content->str, (gssize)content->len,
                                     G_FILE_SET_CONTENTS_NONE, 0644, NULL) &&
            chmod(path, 0644) == 0) ||
           fail(error, "cannot write %s of the site: %s", name, g_strerror(errno));
}

/* A folder that is there keeps its mode and, if we may give it that, its group. */
static bool open_to_readers(const draft_t *draft, const char *folder, GError **error)
{
    struct stat earlier;
    bool is_there = stat(folder, &earlier) == 0;

    return ((!is_there || chown(draft_path(draft), (uid_t)-1, earlier.st_gid) == 0 ||
             errno == EPERM) &&
            chmod(draft_path(draft), is_there ? earlier.st_mode & 07777 : 0755) == 0) ||
           fail(error, "cannot write %s: %s", folder, g_strerror(errno));
}

bool lab_publish(lab_t *lab, const char *folder, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GTree) files = site_make(txn, lab_settings(lab), error);
    g_autoptr(draft_t) draft = files && txn_check(txn, error) ? site_draft(folder, error) : NULL;
    g_autoptr(GString) digests = g_string_new(FIRST_LINE);

    if (!draft)
        return false;
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        const GString *content = g_tree_node_value(node);
        g_autofree char *line = digest_line(g_tree_node_key(node), content->str, content->len);

        g_string_append(digests, line);
        if (!write_file(draft, g_tree_node_key(node), content, error))
            return false;
    }
    if (!write_file(draft, SITE_DIGESTS, digests, error) ||
        !open_to_readers(draft, folder, error) || !draft_publish(draft, error))
        return false;
    document_init(result);
    g_string_append_printf(result->text, "Published %d files. The front page is index.html.\n",
                           g_tree_nnodes(files) + 1);
    if (!lab_settings(lab)->identity->title)
        document_warn(result,
                      "the site and its badges bear no lab's name; set title in the group lab");
    return true;
}
