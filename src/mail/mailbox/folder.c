/* folder.c - what the names of folders say, in the layouts of common mail programs. */
#include "mail/mailbox/formats.h"

#include "base/data.h"
#include "base/text.h"
#include "mail/scan.h"

enum {
    HINT_MIN_BYTES = 4 /* a shorter name, such as Bin, is part of too many words */
};

char *folder_name_decode(const char *name)
{
    char *decoded = g_convert(name, -1, "UTF-8", "UTF-7-IMAP", NULL, NULL, NULL);

    return decoded ? decoded : g_utf8_make_valid(name, -1);
}

char *folder_name_fold(struct span name)
{
    g_autofree char *valid = g_utf8_make_valid(name.len ? name.data : "", (gssize)name.len);
    g_autofree char *lower = g_utf8_casefold(valid, -1);

    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFC);
}

/* One spelling for names that differ in case, in the signs between their words, in a plural s, or
 * in a number at the end, as Junk-1 and "Spam 2024" do. */
static char *plain_name(struct span name)
{
    char *plain = folder_name_fold(name);
    size_t len = 0;

    for (const char *c = plain; *c; c++)
        if (!char_in(*c, " -_."))
            plain[len++] = *c;
    while (len > 0 && char_in(plain[len - 1], G_CSET_DIGITS "()"))
        len--;
    plain[len > 0 && plain[len - 1] == 's' ? len - 1 : len] = '\0';
    return plain;
}

struct known_names {
    GHashTable *roles;
    GPtrArray *hints; /* the names that make a longer one doubtful */
};

static void *load_names(G_GNUC_UNUSED void *unused)
{
    static const char *const role_words[] = { "",     "archive", "inbox", "ham", "doubt",
                                              "junk", "own",     "trash", NULL };
    const struct data_table *table = data_table(DATA_FOLDERS);
    struct known_names *known = g_new(struct known_names, 1);

    *known = (struct known_names){ g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new() };
    for (size_t i = 0; i < table->count; i++) {
        int role = MAX(words_find(role_words, *table->rows[i]), 0);

        for (char **name = table->rows[i] + 1; *name; name++) {
            g_autofree char *plain = plain_name(span_of(*name));

            g_hash_table_insert(known->roles, g_strdup(plain), GINT_TO_POINTER(role));
            if (role >= FOLDER_DOUBTFUL && role != FOLDER_OWN && strlen(plain) >= HINT_MIN_BYTES)
                g_ptr_array_add(known->hints, g_strdup(plain));
        }
    }
    return known;
}

static enum folder_role role_of_name(struct span name)
{
    static GOnce once = G_ONCE_INIT;
    const struct known_names *known = g_once(&once, load_names, NULL);
    g_autofree char *plain = plain_name(name);
    enum folder_role role = GPOINTER_TO_INT(g_hash_table_lookup(known->roles, plain));

    for (guint i = 0; role == FOLDER_UNKNOWN && i < known->hints->len; i++)
        if (strstr(plain, known->hints->pdata[i]))
            role = FOLDER_DOUBTFUL;
    return role;
}

static struct span without_endings(struct span name)
{
    static const char *const endings[] = { "mbox", "mbx", "sbd", "gz",  "bz2", "xz",  "zst",
                                           "lz4",  "zip", "tar", "tgz", "7z",  "pst", NULL };

    for (struct span last;
         (last = span_after_last(name, '.')).len + 1 < name.len && span_listed(last, endings);)
        name.len -= last.len + 1;
    return name;
}

/* Whether the part of a path is a mail store's own, and no folder that its user sees. */
static bool is_plumbing(const char *part)
{
    static const char *const names[] = {
        ".", "..", "cur", "new", "mbox", "Data", "Messages", NULL
    };

    return !*part || g_strv_contains(names, part) || g_uuid_string_is_valid(part) ||
           (g_ascii_isdigit(*part) && !part[1]);
}

char *folder_title(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    GString *title = g_string_new(NULL);

    for (char **part = parts; *part; part++) {
        if (is_plumbing(*part))
            continue;

        g_autofree char *bare = span_dup(without_endings(span_of(*part)));
        /* Maildir++ keeps a whole path in one name, as in .Archive.2025. So do copies of an account
         * whose server parts folders by dots. */
        bool is_path = *bare == '.' || *bare == '[' || span_starts(span_of(bare), "INBOX.");
        g_autofree char *name =
            folder_name_decode(is_path ? g_strdelimit(bare + (*bare == '.'), ".", '/') : bare);

        g_string_append_printf(title, "%s%s", title->len ? "/" : "", name);
    }
    return g_string_free(title, FALSE);
}

/* The role of a folder whose own name says inner, within one that says outer. */
static enum folder_role role_within(enum folder_role outer, enum folder_role inner)
{
    if (outer > FOLDER_JUNK || inner == FOLDER_UNKNOWN)
        return MAX(outer, inner);
    return outer == FOLDER_JUNK && inner != FOLDER_HAM ? MAX(inner, FOLDER_DOUBTFUL) : inner;
}

struct source_folder folder_by_title(const char *title, enum folder_role outer)
{
    struct source_folder folder = { title, .role = outer };
    size_t parent_len = 0;

    for (struct span rest = span_of(title); rest.len > 0; span_take(&rest, 1)) {
        struct span name = span_take(&rest, span_index(rest, '/'));
        enum folder_role role = role_of_name(name);

        /* Some servers keep all folders under INBOX, and Gmail its own under [Gmail]. */
        if (rest.len > 0 && (role == FOLDER_INBOX || span_starts(name, "[")))
            continue;
        if (role_within(folder.role, role) != folder.role || role == FOLDER_INBOX ||
            folder.role == FOLDER_UNKNOWN)
            folder.mailbox_len = parent_len;
        folder.role = role_within(folder.role, role);
        parent_len = (size_t)(span_end(name) - title);
    }
    return folder;
}

enum folder_role folder_role(const char *path)
{
    g_autofree char *title = folder_title(path);

    return folder_by_title(title, FOLDER_UNKNOWN).role;
}

static struct span parent_of(struct span path)
{
    return span_head(path, path.len - MIN(span_after_last(path, '/').len + 1, path.len));
}

static enum folder_role role_of_last(struct span path)
{
    g_autofree char *name = span_dup(span_after_last(path, '/'));

    return folder_role(name);
}

/* A mailbox's root is what holds an inbox, or a special folder of Maildir++ such as .Sent. Any
 * other Maildir is entered as false: it may be a root or a folder, but holds no users. */
static void note_maildir(GHashTable *mailboxes, struct span maildir)
{
    enum folder_role role = role_of_last(maildir);
    bool is_dotted = span_starts(span_after_last(maildir, '/'), ".");
    bool shows_root = role == FOLDER_INBOX || (is_dotted && role != FOLDER_UNKNOWN);
    struct span root = shows_root ? parent_of(maildir) : maildir;
    g_autofree char *path = span_dup(role_of_last(root) == FOLDER_INBOX ? parent_of(root) : root);
    g_autofree char *title = folder_title(path);

    if (shows_root || (folder_role(path) < FOLDER_JUNK && !g_hash_table_contains(mailboxes, title)))
        g_hash_table_insert(mailboxes, g_steal_pointer(&title), GINT_TO_POINTER(shows_root));
}

/* Mail programs spell their folders with a capital. In small letters, bin may be a user. */
static bool is_login_name(struct span name)
{
    return span_count_in(name, G_CSET_a_2_z G_CSET_DIGITS) == name.len;
}

/* What holds an inbox of any other kind holds no users. It is a root if it is named like a user
 * whose mail would otherwise pass for trash. */
static void note_inbox(GHashTable *mailboxes, struct span inbox)
{
    struct span holder = parent_of(inbox);
    bool is_user =
        is_login_name(span_after_last(holder, '/')) && role_of_last(holder) > FOLDER_JUNK;
    g_autofree char *path = span_dup(holder);
    g_autofree char *title = folder_title(path);

    if (is_user || !g_hash_table_contains(mailboxes, title))
        g_hash_table_insert(mailboxes, g_steal_pointer(&title), GINT_TO_POINTER(is_user));
}

/* The title of the innermost root around this one, or NULL. The caller frees it. */
static char *root_of(GHashTable *mailboxes, const char *title, bool *is_in_mailbox)
{
    g_autofree char *key = g_strdup(title);

    for (; !g_hash_table_lookup(mailboxes, key); key[parent_of(span_of(key)).len] = '\0') {
        *is_in_mailbox |= g_hash_table_contains(mailboxes, key);
        if (!*key)
            return NULL;
    }
    return g_steal_pointer(&key);
}

struct source_folder folder_in_source(GHashTable *mailboxes, const char *path, bool is_shelf,
                                      enum folder_role outer)
{
    char *title = folder_title(path);
    struct span bare = span_trim_set(span_of(path), "/");
    bool is_in_mailbox = false;

    if (is_shelf)
        note_maildir(mailboxes, parent_of(bare));
    else if (role_of_last(bare) == FOLDER_INBOX)
        note_inbox(mailboxes, bare);
    /* A name such as "archive" or "spam-corpus" says nothing of the folders within. */
    if (*title && outer != FOLDER_HAM && outer < FOLDER_JUNK)
        outer = FOLDER_UNKNOWN;

    g_autofree char *root = root_of(mailboxes, title, &is_in_mailbox);
    size_t root_len = root ? strlen(root) : 0;
    const char *inner = title + root_len + (title[root_len] == '/');
    enum folder_role owner = root ? folder_by_title(root, outer).role : FOLDER_UNKNOWN;

    if (root)
        outer = owner >= FOLDER_JUNK || (*inner && owner < FOLDER_HAM) ? FOLDER_UNKNOWN : owner;

    struct source_folder folder = folder_by_title(inner, outer);
    struct span deciding = span_trim_set(span_of(inner + folder.mailbox_len), "/");

    folder.may_be_user =
        !root && !is_in_mailbox && folder.role > MAX(outer, FOLDER_JUNK) &&
        (is_shelf || is_login_name(span_head(deciding, span_index(deciding, '/'))));
    /* What spam@ keeps is not sure to be ham. */
    if (folder.may_be_user || (owner == FOLDER_JUNK && folder.role < FOLDER_HAM))
        folder.role = FOLDER_DOUBTFUL;
    folder.title = title;
    folder.is_named = !*title || (folder.role <= outer && folder.role != FOLDER_DOUBTFUL);
    folder.is_maildir = is_shelf;
    folder.is_declared = root && folder.mailbox_len == 0;
    folder.mailbox_len += folder.mailbox_len > 0 ? (size_t)(inner - title) : root_len;
    return folder;
}
