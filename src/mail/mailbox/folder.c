/* folder.c - the names of special folders, in the layouts of common mail programs. */
#include "mail/mailbox/source.h"

#include <stdlib.h>

#include "base/data.h"
#include "base/text.h"
#include "mail/header.h"
#include "mail/scan.h"

#define MOZILLA_EXPUNGED 0x0008
#define MOZILLA_IMAP_DELETED 0x00200000

char *folder_name_decode(const char *name)
{
    char *decoded = g_convert(name, -1, "UTF-8", "UTF-7-IMAP", NULL, NULL, NULL);

    return decoded ? decoded : g_utf8_make_valid(name, -1);
}

static char *folded(const char *name)
{
    g_autofree char *lower = g_utf8_casefold(name, -1);

    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFC);
}

/* A folded name gives its role; one that says "no junk" gives FOLDER_PLAIN. */
static void *load_roles(G_GNUC_UNUSED void *unused)
{
    static const char *const role_words[] = { "ham", "junk", "own", "trash", NULL };
    const struct data_table *table = data_table(DATA_FOLDERS);
    GHashTable *roles = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 0; i < table->count; i++)
        for (char **name = table->rows[i] + 1; *name; name++)
            g_hash_table_insert(roles, folded(*name),
                                GINT_TO_POINTER(MAX(words_find(role_words, *table->rows[i]), 0)));
    return roles;
}

/* False for a name that the table lacks. A number after it, as in Junk-1 or "Spam 2024", changes
 * nothing. */
static bool look_up(const char *name, enum folder_role *role)
{
    static GOnce roles = G_ONCE_INIT;
    g_autofree char *key = folded(name);
    void *found = NULL;

    for (size_t len = strlen(key); len > 0 && char_in(key[len - 1], G_CSET_DIGITS " -_.()");)
        key[--len] = '\0';

    /* Where the server parts folders by dots, a copy on disk has names such as INBOX.Sent. Any
     * other name with a dot, such as mail.bin, can only be junk. */
    const char *last = span_after_last(span_of(key), '.').data;
    bool is_known =
        g_hash_table_lookup_extended(g_once(&roles, load_roles, NULL), last, NULL, &found);

    *role = GPOINTER_TO_INT(found);
    return is_known &&
           (last == key || *key == '[' || g_str_has_prefix(key, "inbox.") || *role <= FOLDER_JUNK);
}

static enum folder_role role_of_name(const char *name)
{
    enum folder_role role;

    return look_up(name, &role) ? role : FOLDER_PLAIN;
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
        /* Maildir++ keeps a whole path in one name, as in .Archive.2025. */
        g_autofree char *name =
            folder_name_decode(*bare == '.' ? g_strdelimit(bare + 1, ".", '/') : bare);

        g_string_append_printf(title, "%s%s", title->len ? "/" : "", name);
    }
    return g_string_free(title, FALSE);
}

enum folder_role folder_role(const char *path)
{
    g_autofree char *title = folder_title(path);
    g_auto(GStrv) names = g_strsplit(title, "/", -1);
    enum folder_role role = FOLDER_PLAIN, own;

    for (char **name = names; *name; name++)
        if (look_up(*name, &own))
            role = own == FOLDER_PLAIN && role == FOLDER_JUNK ? own : MAX(role, own);
    return role;
}

char *folder_by_gmail_labels(struct span header)
{
    struct span field = header_find(header, "X-Gmail-Labels");
    g_autofree char *text = field.data ? header_decode(field) : NULL;

    if (!text)
        return NULL;

    g_auto(GStrv) labels = g_strsplit(text, ",", -1);
    const char *chosen = "All mail";

    for (char **label = labels; *label; label++)
        if (role_of_name(g_strstrip(*label)) > role_of_name(chosen))
            chosen = *label;
    return g_strdup(chosen);
}

static unsigned long hex_field(struct span header, const char *name)
{
    g_autofree char *value = span_dup(header_find(header, name));

    return strtoul(value, NULL, 16);
}

bool header_says_deleted(struct span header)
{
    return (hex_field(header, "X-Mozilla-Status") & MOZILLA_EXPUNGED) ||
           (hex_field(header, "X-Mozilla-Status2") & MOZILLA_IMAP_DELETED) ||
           span_has(header_find(header, "X-Status"), 'D');
}
