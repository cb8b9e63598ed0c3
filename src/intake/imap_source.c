/* imap_source.c - lists the folders, and fetches from each what has a UID past its mark. */
#include "intake/imap.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/log.h"
#include "mail/scan.h"
#include "store/mail/feed.h"

enum {
    FETCHED_AT_ONCE = 500
};

struct folder {
    char *name; /* the server's */
    char *title;
    enum folder_role role;
    bool is_virtual; /* a view of mail that other folders hold */
    bool is_all;
};

struct session {
    const struct imap_source *source;
    struct source_reader *reader;
    imap_t *imap;
    char *account_url;
    bool is_gmail;
    GPtrArray *folders;

    /* The folder at hand. */
    struct source_folder folder;
    char *url;
    uint32_t validity;
    GArray *uids;
};

bool imap_is_url(const char *path)
{
    return span_starts(span_of(path), "imap://") || span_starts(span_of(path), "imaps://");
}

/* A user is often an address, whose at sign nobody escapes. */
static GUri *url_parse(const char *url, GError **error)
{
    const char *start = strstr(url, "//") + 2;
    struct span authority = { start, strcspn(start, "/") };
    g_autoptr(GString) escaped = g_string_new(url);

    for (const char *c = span_after_last(authority, '@').data - 1; c-- > start;)
        if (*c == '@')
            g_string_insert(g_string_erase(escaped, c - url, 1), c - url, "%40");

    g_autoptr(GUri) parsed =
        g_uri_parse(escaped->str, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_PARSE_RELAXED, NULL);

    if (parsed && g_uri_get_password(parsed))
        fail_usage(error, "a password in the URL would be stored with each mail; give it by "
                          "--password-env or at the prompt");
    else if (!parsed || !g_uri_get_user(parsed) || !*g_uri_get_user(parsed) ||
             !*g_uri_get_host(parsed))
        fail_usage(error, "an IMAP source is imaps://USER@HOST[:PORT][/FOLDER]");
    else
        return g_steal_pointer(&parsed);
    return NULL;
}

char *imap_account_name(const char *url, GError **error)
{
    g_autoptr(GUri) parsed = url_parse(url, error);

    if (!parsed)
        return NULL;
    return strchr(g_uri_get_user(parsed), '@')
               ? g_strdup(g_uri_get_user(parsed))
               : g_strconcat(g_uri_get_user(parsed), "@", g_uri_get_host(parsed), NULL);
}

static void folder_free(void *data)
{
    struct folder *folder = data;

    g_free(folder->name);
    g_free(folder->title);
    g_free(folder);
}

/* An atom or a quoted string. */
static char *take_string(struct span *rest)
{
    GString *text = g_string_new(NULL);

    *rest = span_trim(*rest);
    if (!span_skip(rest, "\""))
        span_append(text, span_take(rest, span_index(*rest, ' ')));
    else
        while (rest->len > 0 && !span_skip(rest, "\"")) {
            span_skip(rest, "\\");
            span_append(text, span_take(rest, 1));
        }
    return g_string_free(text, FALSE);
}

/* The special use of RFC 6154. */
static enum folder_role role_of_flags(struct span flags)
{
    if (span_contains(flags, "\\Trash"))
        return FOLDER_TRASH;
    if (span_contains(flags, "\\Sent") || span_contains(flags, "\\Draft"))
        return FOLDER_OWN;
    return span_contains(flags, "\\Junk") ? FOLDER_JUNK : FOLDER_PLAIN;
}

static bool on_listed(const struct imap_reply *reply, void *context, G_GNUC_UNUSED GError **error)
{
    struct session *session = context;
    struct span rest = span_of(reply->text);

    if (span_starts(rest, "CAPABILITY "))
        session->is_gmail = span_contains(rest, "X-GM-EXT-1");
    if (!span_skip(&rest, "LIST "))
        return true;

    struct span flags = span_take(&rest, span_index(rest, ')') + 1);
    g_autofree char *separator = take_string(&rest);

    if (span_contains(flags, "\\Noselect") || span_contains(flags, "\\NonExistent"))
        return true;

    struct folder *folder = g_new(struct folder, 1);

    folder->name = reply->literal.data ? span_dup(reply->literal) : take_string(&rest);
    folder->title = folder_name_decode(folder->name);
    if (strlen(separator) == 1)
        g_strdelimit(folder->title, separator, '/');
    folder->role = MAX(role_of_flags(flags), folder_role(folder->title));
    folder->is_all = span_contains(flags, "\\All");
    folder->is_virtual =
        folder->is_all || span_contains(flags, "\\Flagged") || span_contains(flags, "\\Important");
    g_ptr_array_add(session->folders, folder);
    return true;
}

static uint32_t number_after(const char *text, const char *word)
{
    const char *found = strcasestr(text, word);

    return found ? (uint32_t)strtoul(found + strlen(word), NULL, 10) : 0;
}

static bool on_opened(const struct imap_reply *reply, void *context, G_GNUC_UNUSED GError **error)
{
    struct session *session = context;
    struct span rest = span_of(reply->text);

    if (span_starts(rest, "OK [UIDVALIDITY "))
        session->validity = number_after(reply->text, "UIDVALIDITY ");
    if (!span_skip(&rest, "SEARCH "))
        return true;
    for (char *next = (char *)rest.data; g_ascii_isdigit(*next); next += strspn(next, " ")) {
        uint32_t uid = (uint32_t)strtoul(next, &next, 10);

        g_array_append_val(session->uids, uid);
    }
    return true;
}

static bool on_fetched(const struct imap_reply *reply, void *context, GError **error)
{
    struct session *session = context;
    struct source_reader *reader = session->reader;
    struct span text = span_of(reply->text);
    g_autofree char *name =
        g_strdup_printf("%s;UID=%u", session->url, number_after(reply->text, "UID "));
    struct source_mail mail = { name, reply->literal, .folder = session->folder,
                                .deleted = span_contains(text, "\\Deleted") };

    if (!span_contains(text, "BODY[] {"))
        return true;
    reader->counts.done++;
    if (reply->too_big) {
        log_warning("skipped %s: the mail is over the size limit of %zu bytes", name,
                    reader->max_size);
        reader->counts.too_big++;
        return true;
    }
    /* Gmail's All Mail also holds what the user wrote, and tells so by a label. */
    if (role_of_flags(text) == FOLDER_OWN && mail.folder.role < FOLDER_OWN)
        mail.folder = (struct source_folder){ "Sent", FOLDER_OWN, false };
    reader->counts.mails++;
    return mail.bytes.len == 0 || reader->mail(&mail, reader->context, error);
}

static bool save_mark(const struct session *session, uint32_t last_uid, GError **error)
{
    if (!session->source->commit(session->reader->context, error))
        return false;

    g_autoptr(txn_t) txn = store_write(session->source->store);

    imap_mark_put(txn, session->source->feed, session->url,
                  (struct imap_mark){ session->validity, last_uid });
    return txn_finish(txn, error);
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool fetch_after(struct session *session, uint32_t last_uid, GError **error)
{
    g_autofree char *search = g_strdup_printf("UID SEARCH UID %u:*", last_uid + 1);
    GArray *uids = g_array_set_size(session->uids, 0);

    if (!imap_command(session->imap, search, on_opened, session, error))
        return false;
    g_array_sort(uids, by_number);
    /* A UID range always includes the last mail, even one that was fetched before. */
    if (uids->len == 1 && g_array_index(uids, uint32_t, 0) <= last_uid)
        return true;
    session->reader->counts.total += uids->len;
    for (guint i = 0; i < uids->len; i += FETCHED_AT_ONCE) {
        uint32_t last = g_array_index(uids, uint32_t, MIN(i + FETCHED_AT_ONCE, uids->len) - 1);
        g_autofree char *fetch = g_strdup_printf("UID FETCH %u:%u (UID FLAGS %sBODY.PEEK[])",
                                                 g_array_index(uids, uint32_t, i), last,
                                                 session->is_gmail ? "X-GM-LABELS " : "");

        if (!imap_command(session->imap, fetch, on_fetched, session, error) ||
            !save_mark(session, last, error))
            return false;
    }
    return true;
}

static bool read_folder(struct session *session, const struct folder *folder, GError **error)
{
    g_autoptr(GString) quoted = g_string_new(folder->name);
    g_autofree char *url = session->url =
        g_strconcat(session->account_url, "/", folder->title, NULL);
    g_autoptr(txn_t) txn = store_read(session->source->store);
    struct imap_mark mark = imap_mark_get(txn, session->source->feed, url);

    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);

    g_autofree char *examine =
        g_strdup_printf("EXAMINE \"%s\"", g_strdelimit(quoted->str, "\r\n", ' '));

    if (!txn_finish(txn, error) || !imap_command(session->imap, examine, on_opened, session, error))
        return false;
    if (mark.validity != 0 && mark.validity != session->validity) {
        log_warning(
            "%s has a new UIDVALIDITY, so it is read again; what is stored counts as duplicates",
            url);
        mark.last_uid = 0;
    }
    return fetch_after(session, mark.last_uid, error);
}

/* Leaves only the folder that is wanted, and gives its role; with "", all that hold mail of their
 * own. */
static bool keep_named(struct session *session, const char *wanted, enum folder_role *role,
                       GError **error)
{
    g_autoptr(GString) titles = g_string_new(NULL);

    for (guint i = session->folders->len; i-- > 0;) {
        const struct folder *folder = session->folders->pdata[i];
        bool is_named =
            span_is(span_of(folder->title), wanted) || span_is(span_of(folder->name), wanted);

        g_string_prepend(g_string_prepend(titles, folder->title), i > 0 ? ", " : "");
        if (is_named)
            *role = folder->role;
        else if (*wanted || (folder->is_virtual && !(folder->is_all && session->is_gmail)))
            g_ptr_array_remove_index(session->folders, i);
    }
    return session->folders->len > 0 ||
           fail(error, "the account has no folder \"%s\"; it has %s", wanted, titles->str);
}

static bool tell_of(struct session *session, const struct folder *folder, enum folder_role named)
{
    session->folder = (struct source_folder){ folder->title, folder->role, folder->role <= named };
    return session->reader->folder(&session->folder, session->reader->context);
}

static bool read_account(struct session *session, const char *wanted, GError **error)
{
    enum folder_role named = FOLDER_PLAIN;

    if (!imap_command(session->imap, "CAPABILITY", on_listed, session, error) ||
        !imap_command(session->imap, "LIST \"\" \"*\"", on_listed, session, error) ||
        !keep_named(session, wanted, &named, error))
        return false;
    for (guint i = 0; i < session->folders->len; i++)
        tell_of(session, session->folders->pdata[i], named);
    for (guint i = 0; i < session->folders->len; i++) {
        const struct folder *folder = session->folders->pdata[i];
        g_autoptr(GError) problem = NULL;

        if (!tell_of(session, folder, named) || read_folder(session, folder, &problem))
            continue;
        if (!imap_is_alive(session->imap))
            return fail(error,
                        "%s: %s; what came whole is stored, and the next import goes on from there",
                        folder->title, problem->message);
        log_warning("skipped the folder %s: %s", folder->title, problem->message);
        session->reader->counts.unreadable++;
    }
    return true;
}

bool imap_read(const struct imap_source *source, struct source_reader *reader, GError **error)
{
    g_autoptr(GUri) url = url_parse(source->url, error);

    if (!url)
        return false;

    const char *scheme = g_uri_get_scheme(url), *host = g_uri_get_host(url),
               *user = g_uri_get_user(url);
    g_autofree char *server =
        g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, g_uri_get_port(url), "", NULL, NULL);
    g_autofree char *account =
        g_strdup_printf("%s://%s@%s", scheme, user, strstr(server, "//") + 2);
    g_autofree char *wanted = span_dup(span_trim_set(span_of(g_uri_get_path(url)), "/"));
    g_autoptr(imap_t) imap =
        imap_open(&(struct imap_account){ server, user, source->secret, source->ca_file },
                  reader->max_size, error);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(folder_free);
    g_autoptr(GArray) uids = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    return imap && read_account(&(struct session){ source, reader, imap, account,
                                                   .folders = folders, .uids = uids },
                                wanted, error);
}
