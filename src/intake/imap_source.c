/* imap_source.c - lists the folders, and fetches from each what its mark does not cover. */
#include "intake/imap.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/log.h"
#include "mail/scan.h"
#include "store/mail/feed.h"

enum {
    FETCHED_AT_ONCE = 500,
    DROPS_MAX = 10, /* of the connection, with no mail between them */
};

struct listed_folder {
    char *name;              /* the server's */
    struct source_folder as; /* owns its title */
    bool is_virtual;         /* a view of mail that other folders hold */
    bool is_all;

    char *url;
    struct imap_mark mark;
    bool is_mark_unsaved;
};

struct session {
    const struct imap_source *source;
    struct source_reader *reader;
    struct imap_account account;
    char *account_url;
    imap_t *imap; /* NULL once it cannot be had again */
    unsigned drops;
    bool is_gmail, wants_id;
    GPtrArray *folders;
    GError *fatal; /* of the reader or the store */

    /* The folder at hand. */
    struct listed_folder *folder;
    uint32_t validity, exists;
    GArray *found;       /* the UIDs that the last search gave */
    bool is_limited;     /* the server has left some out (RFC 9738) */
    GHashTable *pending; /* the UIDs that are wanted and have not come */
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
    struct listed_folder *folder = data;

    g_free(folder->name);
    g_free((char *)folder->as.title);
    g_free(folder->url);
    g_clear_pointer(&folder->mark.missing, g_array_unref);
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
    return span_contains(flags, "\\Junk") ? FOLDER_JUNK : FOLDER_UNKNOWN;
}

static void add_folder(struct session *session, struct span flags, char *name,
                       const char *separator)
{
    struct listed_folder *folder = g_new0(struct listed_folder, 1);
    char *title = folder_name_decode(name);
    enum folder_role use = role_of_flags(flags);

    folder->name = name;
    folder->as = folder_by_title(
        strlen(separator) == 1 ? g_strdelimit(title, separator, '/') : title, FOLDER_UNKNOWN);
    folder->url = g_strconcat(session->account_url, "/", title, NULL);
    folder->is_all = span_contains(flags, "\\All");
    folder->is_virtual =
        folder->is_all || span_contains(flags, "\\Flagged") || span_contains(flags, "\\Important");
    /* Gmail's All Mail has neither spam nor trash. */
    if (span_contains(flags, "\\Archive") || (folder->is_all && session->is_gmail))
        use = FOLDER_ARCHIVE;
    if (use != FOLDER_UNKNOWN)
        folder->as = (struct source_folder){ title, .role = use, .is_declared = true };
    g_ptr_array_add(session->folders, folder);
}

static bool on_listed(const struct imap_reply *reply, void *context, G_GNUC_UNUSED GError **error)
{
    struct session *session = context;
    struct span rest = span_of(reply->text);

    if (span_starts(rest, "CAPABILITY ")) {
        session->is_gmail = span_contains(rest, "X-GM-EXT-1");
        session->wants_id = span_contains(rest, " ID ") || span_ends(rest, " ID");
    }
    if (!span_skip(&rest, "LIST "))
        return true;

    struct span flags = span_take(&rest, span_index(rest, ')') + 1);
    g_autofree char *separator = take_string(&rest);

    if (!span_contains(flags, "\\Noselect") && !span_contains(flags, "\\NonExistent"))
        add_folder(session, flags,
                   reply->literal.data ? span_dup(reply->literal) : take_string(&rest), separator);
    return true;
}

static uint32_t number_after(const char *text, const char *word)
{
    const char *found = strcasestr(text, word);

    return found ? (uint32_t)strtoul(found + strlen(word), NULL, 10) : 0;
}

static bool on_status(const struct imap_reply *reply, void *context, G_GNUC_UNUSED GError **error)
{
    struct session *session = context;
    struct span rest = span_of(reply->text);

    if (span_starts(rest, "OK [UIDVALIDITY "))
        session->validity = number_after(reply->text, "UIDVALIDITY ");
    if (g_ascii_isdigit(span_at(rest, 0)) && span_ends(rest, " EXISTS"))
        session->exists = (uint32_t)strtoul(reply->text, NULL, 10);
    session->exists -= session->exists > 0 && span_ends(rest, " EXPUNGE");
    session->is_limited |= span_contains(rest, "[MESSAGELIMIT ");
    if (!span_skip(&rest, "SEARCH "))
        return true;
    for (char *next = (char *)rest.data; g_ascii_isdigit(*next); next += strspn(next, " ")) {
        uint32_t uid = (uint32_t)strtoul(next, &next, 10);

        g_array_append_val(session->found, uid);
    }
    return true;
}

static bool connect_account(struct session *session, GError **error)
{
    g_clear_pointer(&session->imap, imap_close);
    session->imap = imap_open(&session->account, session->reader->max_size, error);
    if (!session->imap || !imap_command(session->imap, "CAPABILITY", on_listed, session, error))
        return false;
    /* Some providers open no folder for a client that has not named itself (RFC 2971). */
    if (session->wants_id)
        imap_command(session->imap, "ID (\"name\" \"spamlab\")", NULL, NULL, NULL);
    return true;
}

/* A server may drop the connection over one bad mail. */
static bool reconnect(struct session *session, GError **error)
{
    if (session->imap && imap_is_alive(session->imap))
        return true;
    if (!session->imap || ++session->drops > DROPS_MAX)
        fail(error, "the connection was lost");
    else if (connect_account(session, error))
        return true;
    g_clear_pointer(&session->imap, imap_close);
    return false;
}

static bool open_folder(struct session *session, GError **error)
{
    g_autofree char *name = imap_quote(session->folder->name);
    g_autofree char *examine = g_strconcat("EXAMINE ", name, NULL);

    session->validity = session->exists = 0;
    return reconnect(session, error) &&
           imap_command(session->imap, examine, on_status, session, error);
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Adds to session->found the UIDs from first to last that meet the condition. Where the server
 * gives only so many at once, those below and above them are asked for in turn. */
static bool search(struct session *session, uint32_t first, uint32_t last, const char *condition,
                   GError **error)
{
    g_autofree char *end = last == UINT32_MAX ? g_strdup("*") : g_strdup_printf("%u", last);
    g_autofree char *command = g_strdup_printf("UID SEARCH UID %u:%s%s", first, end, condition);
    GArray *found = session->found;
    uint32_t lowest = UINT32_MAX, highest = 0;
    guint had = found->len;

    session->is_limited = false;
    if (!imap_command(session->imap, command, on_status, session, error))
        return false;
    /* A range up to * always includes the last mail. */
    for (guint i = found->len; i-- > had;) {
        uint32_t uid = g_array_index(found, uint32_t, i);

        if (uid < first || uid > last) {
            g_array_remove_index_fast(found, i);
        } else {
            lowest = MIN(lowest, uid);
            highest = MAX(highest, uid);
        }
    }
    if (!session->is_limited || found->len == had)
        return true;
    return (lowest == first || search(session, first, lowest - 1, condition, error)) &&
           (highest == last || search(session, highest + 1, last, condition, error));
}

/* The same from first on, in order. The caller frees them; NULL comes with an error. */
static GArray *find_uids(struct session *session, uint32_t first, const char *condition,
                         GError **error)
{
    g_array_set_size(session->found, 0);
    if (!search(session, first, UINT32_MAX, condition, error))
        return NULL;
    g_array_sort(session->found, by_number);
    return g_array_copy(session->found);
}

/* The list in parentheses after a word, as in FLAGS (\Seen). */
static struct span list_after(struct span text, const char *word)
{
    span_take(&text, span_find(text, word) + strlen(word));
    return span_head(text, span_index(text, ')'));
}

static bool on_fetched(const struct imap_reply *reply, void *context, G_GNUC_UNUSED GError **error)
{
    struct session *session = context;
    struct span text = span_of(reply->text), flags = list_after(text, "FLAGS (");
    uint32_t uid = number_after(reply->text, "UID ");
    g_autofree char *name = g_strdup_printf("%s;UID=%u", session->folder->url, uid);
    struct source_mail mail = { name,
                                reply->literal,
                                .folder = session->folder->as,
                                .keywords = keywords_parse(flags),
                                .deleted = span_contains(flags, "\\Deleted"),
                                .is_draft = span_contains(flags, "\\Draft") };

    if (!span_contains(text, "BODY[] {") || (mail.bytes.len == 0 && !reply->too_big) ||
        !g_hash_table_remove(session->pending, GUINT_TO_POINTER(uid)))
        return true;
    session->drops = 0;
    session->reader->counts.done++;
    if (reply->too_big) {
        source_omit_too_big(session->reader, &mail.folder, name);
        g_array_append_val(session->folder->mark.missing, uid);
        return true;
    }
    /* Gmail's All Mail also holds what the user wrote, and tells so by a label. */
    if (role_of_flags(text) == FOLDER_OWN && mail.folder.role < FOLDER_OWN)
        mail.folder = (struct source_folder){ "Sent", .role = FOLDER_OWN };
    return source_give(session->reader, &mail, &session->fatal);
}

static bool save_marks(struct session *session, bool is_last)
{
    const struct imap_source *source = session->source;
    bool is_durable = false;

    if (session->fatal ||
        !source->commit(session->reader->context, is_last, &is_durable, &session->fatal))
        return false;

    g_autoptr(txn_t) txn = store_write(source->store);

    for (guint i = 0; is_durable && i < session->folders->len; i++) {
        struct listed_folder *folder = session->folders->pdata[i];

        if (folder->is_mark_unsaved)
            imap_mark_put(txn, source->feed, folder->url, folder->mark);
        folder->is_mark_unsaved = false;
    }
    return txn_finish(txn, &session->fatal);
}

static bool is_pending(const struct session *session, uint32_t uid)
{
    return g_hash_table_contains(session->pending, GUINT_TO_POINTER(uid));
}

static void fetch(struct session *session, uint32_t first, uint32_t last, GError **error)
{
    g_autofree char *command = g_strdup_printf("UID FETCH %u:%u (UID FLAGS %sBODY.PEEK[])", first,
                                               last, session->is_gmail ? "X-GM-LABELS " : "");

    imap_command(session->imap, command, on_fetched, session, error);
}

static void give_up_on(struct session *session, uint32_t uid, const GError *problem)
{
    g_autofree char *name = g_strdup_printf("%s;UID=%u", session->folder->url, uid);

    g_hash_table_remove(session->pending, GUINT_TO_POINTER(uid));
    g_array_append_val(session->folder->mark.missing, uid);
    source_omit_named(session->reader, &session->folder->as, LOST_MISSING, name,
                      problem ? problem->message : "the server did not send it");
}

static bool stay_in_folder(struct session *session, GError **error)
{
    if (imap_is_alive(session->imap))
        return true;
    return open_folder(session, error) && (session->validity == session->folder->mark.validity ||
                                           fail(error, "its UIDVALIDITY has changed"));
}

/* The mark moves on over all that has come or been given up. It keeps what an earlier import missed
 * until that has been asked for. */
static void advance_mark(struct session *session, const GArray *uids, guint done, uint32_t old_last)
{
    struct listed_folder *folder = session->folder;

    if (done < uids->len && g_array_index(uids, uint32_t, done) <= old_last)
        return;
    folder->mark.last_uid = MAX(old_last, done ? g_array_index(uids, uint32_t, done - 1) : 0);
    folder->is_mark_unsaved = true;
}

/* After any fault, the first mail that has not come is asked for alone. */
static bool fetch_pending(struct session *session, const GArray *uids, GError **error)
{
    const uint32_t *uid = (const uint32_t *)uids->data;
    uint32_t old_last = session->folder->mark.last_uid;
    guint at_once = FETCHED_AT_ONCE, done = 0, saved = 0;

    while (!session->fatal) {
        while (done < uids->len && !is_pending(session, uid[done]))
            done++;
        advance_mark(session, uids, done, old_last);
        if (done == uids->len || !stay_in_folder(session, error))
            break;
        if (done >= saved + FETCHED_AT_ONCE && save_marks(session, false))
            saved = done;

        guint end = done + 1, wanted = g_hash_table_size(session->pending);
        g_autoptr(GError) problem = NULL;

        while (end < MIN(uids->len, done + at_once) && is_pending(session, uid[end]))
            end++;
        fetch(session, uid[done], uid[end - 1], &problem);

        bool is_whole = wanted - g_hash_table_size(session->pending) >= end - done;

        if (!is_whole && end == done + 1 && !session->fatal)
            give_up_on(session, uid[done], problem);
        at_once = is_whole ? MIN(4 * at_once, FETCHED_AT_ONCE) : 1;
    }
    return done == uids->len;
}

/* Leaves pending only what the server does not know to be too old. Its dates are days, in its own
 * time zone. */
static void skip_old(struct session *session, const GArray *uids, uint32_t first)
{
    g_autofree char *date = time_format_rfc5322(session->source->since - DAY);
    g_auto(GStrv) words = g_strsplit(date, " ", -1);
    g_autofree char *since = g_strdup_printf(" SINCE %s-%s-%s", words[1], words[2], words[3]);
    g_autoptr(GArray) recent = find_uids(session, first, since, NULL);

    for (guint i = 0; recent && !session->is_limited && i < uids->len; i++) {
        const uint32_t *uid = &g_array_index(uids, uint32_t, i);

        if (!g_array_binary_search(recent, uid, by_number, NULL) &&
            g_hash_table_remove(session->pending, GUINT_TO_POINTER(*uid)))
            source_omit(session->reader, &session->folder->as, SKIPPED_OLD, 1);
    }
}

/* Sets what is pending, and gives in order all UIDs from the first of those on. */
static GArray *list_wanted(struct session *session, GError **error)
{
    struct imap_mark *mark = &session->folder->mark;
    GArray *missing = mark->missing;

    g_array_sort(missing, by_number);

    uint32_t first =
        MIN(missing->len ? g_array_index(missing, uint32_t, 0) : UINT32_MAX, mark->last_uid + 1);
    GArray *uids = find_uids(session, first, "", error);

    if (!uids)
        return NULL;
    g_hash_table_remove_all(session->pending);
    for (guint i = 0; i < uids->len; i++) {
        const uint32_t *uid = &g_array_index(uids, uint32_t, i);

        if (*uid > mark->last_uid || g_array_binary_search(missing, uid, by_number, NULL))
            g_hash_table_add(session->pending, GUINT_TO_POINTER(*uid));
    }
    g_array_set_size(missing, 0);

    uint32_t rest = session->exists - MIN(session->exists, g_hash_table_size(session->pending));

    /* The folder's own count says whether a first listing is whole. If not, no mark will hold. */
    if (mark->last_uid == 0 && rest > 0) {
        log_warning("lost %u mails of %s: the server counts them, but does not list them", rest,
                    session->folder->url);
        mark->terms = 0;
    }
    source_omit(session->reader, &session->folder->as,
                mark->last_uid ? SKIPPED_READ_BEFORE : LOST_MISSING, rest);
    if (session->source->since && uids->len > 0)
        skip_old(session, uids, first);
    return uids;
}

static bool load_mark(struct session *session)
{
    const struct imap_source *source = session->source;
    struct listed_folder *folder = session->folder;
    uint64_t terms = source->terms(&folder->as, session->reader->context);
    g_autoptr(txn_t) txn = store_read(source->store);
    struct imap_mark old = imap_mark_get(txn, source->feed, folder->url);

    if (old.validity != 0 && old.validity != session->validity)
        log_warning(
            "%s has a new UIDVALIDITY, so it is read again; what is stored counts as duplicates",
            folder->url);
    folder->mark = (struct imap_mark){ session->validity, .terms = terms, .since = source->since,
                                       .missing = old.missing };
    if (old.validity == session->validity && old.terms == terms && old.since <= source->since)
        folder->mark.last_uid = old.last_uid;
    return txn_finish(txn, &session->fatal);
}

static void read_folder(struct session *session)
{
    const struct source_folder *folder = &session->folder->as;
    struct source_reader *reader = session->reader;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GArray) uids = NULL;
    bool is_open = open_folder(session, &problem);

    if (!reader->folder(folder, reader->context)) {
        source_omit(reader, folder, SKIPPED_FOLDER, session->exists);
        return;
    }
    if (is_open && !load_mark(session))
        return;
    if (!is_open || !(uids = list_wanted(session, &problem))) {
        log_warning("lost the folder %s: %s", session->folder->url, problem->message);
        source_omit(reader, folder, LOST_UNREADABLE, MAX(session->exists, 1));
        return;
    }
    reader->counts.total += g_hash_table_size(session->pending);
    if (fetch_pending(session, uids, &problem) || session->fatal)
        return;
    log_warning("lost the rest of %s: %s", session->folder->url, problem->message);
    source_omit(reader, folder, LOST_MISSING, g_hash_table_size(session->pending));
}

/* Gmail's other folders are labels on the mail of these. */
static bool holds_own_mail(const struct listed_folder *folder, bool has_gmails_all)
{
    if (!has_gmails_all)
        return !folder->is_virtual;
    return folder->is_all || (folder->as.is_declared && folder->as.role != FOLDER_OWN);
}

/* Leaves only the folder that is wanted; with "", all that hold mail of their own. */
static bool keep_named(struct session *session, const char *wanted, GError **error)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    bool has_gmails_all = false;

    for (guint i = 0; i < session->folders->len; i++)
        has_gmails_all |=
            session->is_gmail && ((struct listed_folder *)session->folders->pdata[i])->is_all;
    for (guint i = session->folders->len; i-- > 0;) {
        struct listed_folder *folder = session->folders->pdata[i];

        folder->as.is_named =
            span_is(span_of(folder->as.title), wanted) || span_is(span_of(folder->name), wanted);
        folder->as.is_declared |= folder->as.is_named;
        g_string_prepend(g_string_prepend(titles, folder->as.title), i > 0 ? ", " : "");
        if (!folder->as.is_named && (*wanted || !holds_own_mail(folder, has_gmails_all)))
            g_ptr_array_remove_index(session->folders, i);
    }
    return session->folders->len > 0 ||
           fail(error, "the account has no folder \"%s\"; it has %s", wanted, titles->str);
}

static void read_account(struct session *session, const char *wanted)
{
    struct source_reader *reader = session->reader;
    g_autoptr(GError) problem = NULL;

    if (!connect_account(session, &problem) ||
        !imap_command(session->imap, "LIST \"\" \"*\"", on_listed, session, &problem) ||
        !keep_named(session, wanted, &problem)) {
        source_omit_named(reader, &(struct source_folder){ .title = "" }, LOST_UNREADABLE,
                          session->account_url, problem->message);
        return;
    }
    for (guint i = 0; i < session->folders->len; i++)
        reader->folder(&((struct listed_folder *)session->folders->pdata[i])->as, reader->context);
    for (guint i = 0; i < session->folders->len && !session->fatal; i++) {
        session->folder = session->folders->pdata[i];
        read_folder(session);
    }
    save_marks(session, true);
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
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(folder_free);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) pending = g_hash_table_new(NULL, NULL);
    struct session session = { source,
                               reader,
                               { server, user, source->secret, source->ca_file },
                               account,
                               .folders = folders,
                               .found = found,
                               .pending = pending };

    read_account(&session, wanted);
    g_clear_pointer(&session.imap, imap_close);
    if (session.fatal)
        g_propagate_error(error, session.fatal);
    return !session.fatal;
}
