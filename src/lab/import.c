/* import.c - which mail of a source is taken, into which feed, and with which label. */
#include "lab/import.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "intake/catalogue.h"
#include "intake/imap.h"
#include "intake/label_file.h"
#include "mail/mailbox/mailbox.h"
#include "mail/scan.h"
#include "partial/items.h"
#include "score/relays.h"

enum {
    FEED_NAME_MAX_BYTES = 64,
    FEEDS_MAX = 8, /* more paths than this are one collection, as a shell's * gives it */
};

struct import {
    lab_t *lab;
    const struct import_request *request;
    import_result_t *result;
    label_index_t *index; /* or NULL */
    importer_t *importer;
    struct source_reader reader;
    struct progress progress;
    GHashTable *folders; /* those of the result, by title */

    const char *feed;
    unsigned categories; /* that the request or the feed gives all its mail */
    bool labels_by_folder;
};

static char *feed_named_after(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *base = g_path_get_basename(g_str_equal(path, "-") ? "stdin" : whole);
    g_autofree char *title = folder_title(base);
    struct span name = span_of(*title ? title : base);

    if (span_ends(name, ".eml") || span_ends(name, ".msg") || span_ends(name, ".emlx"))
        name.len -= span_after_last(name, '.').len + 1;

    g_autofree char *cut =
        g_utf8_make_valid(name.data, (gssize)MIN(name.len, FEED_NAME_MAX_BYTES - 3));

    return g_strdup(name_is_valid(g_strdelimit(cut, "/", '.')) ? cut : "mail");
}

static char *choose_feed(const struct import_request *request, const char *path, GError **error)
{
    guint count = g_strv_length((char **)request->paths);
    g_autofree char *parent = g_path_get_dirname(count > 0 ? *request->paths : request->labels);
    bool is_mail = span_ends(span_of(path), ".eml") || span_ends(span_of(path), ".emlx") ||
                   span_ends(span_of(path), ".msg") || span_ends(span_of(path), ".txt");

    if (imap_is_url(path)) {
        g_autofree char *account = imap_account_name(path, error);

        return !account        ? NULL
               : request->feed ? g_strdup(request->feed)
                               : g_strndup(account, FEED_NAME_MAX_BYTES);
    }
    if (request->feed)
        return g_strdup(request->feed);
    return feed_named_after(count == 0 || count > FEEDS_MAX || (count > 1 && is_mail) ? parent
                                                                                      : path);
}

static bool is_skipped(const struct import *import, const struct source_folder *folder)
{
    if (folder->role == FOLDER_JUNK)
        return import->categories != 0 && !categories_have(import->categories, CATEGORY_SPAM);
    return folder->role != FOLDER_PLAIN && !folder->named;
}

static struct imported_folder *note_folder(struct import *import,
                                           const struct source_folder *folder)
{
    const char *title = *folder->title ? folder->title : import->feed;
    struct imported_folder *noted = g_hash_table_lookup(import->folders, title);

    if (!noted) {
        noted = g_new(struct imported_folder, 1);
        *noted = (struct imported_folder){ g_strdup(title), folder->role,
                                           .is_skipped = is_skipped(import, folder) };
        g_ptr_array_add(import->result->folders, noted);
        g_hash_table_insert(import->folders, noted->title, noted);
    }
    import->result->by_folder |= folder->role == FOLDER_JUNK && import->labels_by_folder;
    return noted;
}

static bool on_folder(const struct source_folder *folder, void *import)
{
    note_folder(import, folder);
    return !is_skipped(import, folder);
}

static bool on_mail(const struct source_mail *mail, void *context, GError **error)
{
    struct import *import = context;
    const struct source_counts *counts = &import->reader.counts;
    struct imported_folder *folder = note_folder(import, &mail->folder);
    unsigned indexed = import->index ? label_index_find(import->index, mail->name) : 0;
    g_autofree char *from_line = mail->from_line.len ? span_dup(mail->from_line) : NULL;
    struct arrival arrival = { import->feed,
                               mail->bytes,
                               mail->name,
                               from_line,
                               indexed ? indexed : import->request->categories,
                               .rebuilt = mail->rebuilt };

    progress_show(&import->progress, counts->mails, counts->done, counts->total);
    if (!indexed && is_skipped(import, &mail->folder)) {
        folder->skipped++;
        return true;
    }
    if (!indexed && mail->deleted && mail->folder.role != FOLDER_TRASH) {
        folder->deleted++;
        return true;
    }
    /* Until a junk folder has turned up, the rest waits for its label. */
    if (import->labels_by_folder && import->result->by_folder &&
        mail->folder.role != FOLDER_TRASH) {
        arrival.categories =
            category_bit(mail->folder.role == FOLDER_JUNK ? CATEGORY_SPAM : CATEGORY_HAM);
        arrival.by_folder = true;
    }
    folder->taken++;
    import->result->rebuilt += mail->rebuilt;
    return importer_add(import->importer, &arrival, error);
}

static bool commit(void *import, GError **error)
{
    return importer_commit(((struct import *)import)->importer, error);
}

struct item_file {
    unsigned categories; /* for a row without any */
    GPtrArray *contents;
    GArray *labels; /* of unsigned */
};

static bool on_item(const struct label_entry *entry, void *context, GError **error)
{
    struct item_file *file = context;
    unsigned categories = entry->categories ? entry->categories : file->categories;
    g_auto(subject_t) subject = { 0 };

    if (*entry->mail == '#' || *entry->mail == ';')
        return true;
    if (!subject_parse(entry->mail, &subject) ||
        (subject.kind == SUBJECT_NAME && !strchr(subject.text, '.')))
        return fail_usage(error,
                          "\"%.80s\" is no single IP address, domain, URL, mail address or hash",
                          entry->mail);
    if (!categories)
        return fail_usage(error, "this item has no label; give it one, or use --category");
    g_ptr_array_add(file->contents, item_as_mail(subject.text));
    g_array_append_val(file->labels, categories);
    return true;
}

/* Nothing of a file is stored unless all its rows are right. */
static bool read_items(struct import *import, const char *path, GError **error)
{
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(unsigned));
    struct item_file file = { import->categories, contents, labels };

    if (!label_file_read(path, LABELS_BY_ITEM, on_item, &file, error))
        return false;
    for (guint i = 0; i < contents->len; i++) {
        struct arrival arrival = { import->feed, span_of(contents->pdata[i]), path,
                                   .categories = g_array_index(labels, unsigned, i),
                                   .is_item = true };

        progress_show(&import->progress, i, i, contents->len);
        if (!importer_add(import->importer, &arrival, error))
            return false;
    }
    return contents->len > 0 || fail(error, "%s names no item", path);
}

static bool read_source(struct import *import, const char *path, GError **error)
{
    const struct import_request *request = import->request;
    g_autofree char *name = choose_feed(request, path, error);
    GPtrArray *feeds = import->result->feeds;
    guint known;

    if (!name)
        return false;
    if (!g_ptr_array_find_with_equal_func(feeds, name, g_str_equal, &known)) {
        known = feeds->len;
        g_ptr_array_add(feeds, g_strdup(name));
    }

    const struct feed *feed = settings_feed(lab_settings(import->lab), name);

    import->feed = feeds->pdata[known];
    import->categories = request->categories ? request->categories : feed->categories;
    import->labels_by_folder = !import->categories && !import->index && feed->conditions->len == 0;
    if (request->items)
        return read_items(import, path, error);
    if (!imap_is_url(path))
        return mailbox_read(path, &import->reader, error);
    return imap_read(&(struct imap_source){ path, request->imap_secret, request->ca_file,
                                            lab_store(import->lab), import->feed, commit },
                     &import->reader, error);
}

static bool read_all(struct import *import, const char *const *paths, GError **error)
{
    bool is_whole = true;

    for (const char *const *path = paths; *path; path++)
        import->reader.counts.total += imap_is_url(*path) ? 0 : mailbox_size(*path);
    for (; is_whole && *paths; paths++)
        is_whole = read_source(import, *paths, error);
    /* What came before a source broke off is kept. */
    if (!is_whole && !imap_is_url(paths[-1]))
        return false;
    return importer_commit(import->importer, is_whole ? error : NULL) && is_whole &&
           (!import->result->by_folder || importer_label_the_rest(import->importer, error));
}

static void folder_free(void *data)
{
    g_autofree struct imported_folder *folder = data;

    g_free(folder->title);
}

bool lab_import(lab_t *lab, const struct import_request *request, import_result_t *result,
                GError **error)
{
    g_autoptr(label_index_t) index = NULL;

    if (request->feed && !name_is_valid(request->feed))
        return fail_usage(error, "a feed's name is 1 to 64 bytes of printable text");
    if (request->items && request->labels)
        return fail_usage(error, "items take their labels from their own file, or from --category");
    if (request->labels && !(index = label_index_read(request->labels, request->paths, error)))
        return false;
    result->feeds = g_ptr_array_new_with_free_func(g_free);
    result->folders = g_ptr_array_new_with_free_func(folder_free);

    g_autoptr(importer_t) importer = importer_new(lab_store(lab), lab_settings(lab));
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    struct import import = { lab,
                             request,
                             result,
                             index,
                             importer,
                             { on_mail, on_folder, &import,
                               .max_size = lab_settings(lab)->max_size },
                             progress_start("importing", request->items ? "items" : "mails"),
                             .folders = folders };
    bool done =
        read_all(&import, *request->paths ? request->paths : label_index_files(index), error);

    progress_clear();
    result->counts = importer_counts(importer);
    result->read = import.reader.counts;
    result->missing = index ? label_index_missing(index) : 0;
    result->unused = index ? label_index_unused(index) : 0;
    return done && catalogue_catch_up(lab_store(lab), lab_settings(lab), error);
}

void import_result_clear(import_result_t *result)
{
    g_clear_pointer(&result->feeds, g_ptr_array_unref);
    g_clear_pointer(&result->folders, g_ptr_array_unref);
}

bool lab_warn_of_forwarders(lab_t *lab, const char *then, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autofree char *relays = relays_in_stored_mail(txn, lab_settings(lab));

    if (!txn_finish(txn, error))
        return false;
    if (relays)
        log_warning("much mail came through a few addresses, with other senders below them. If "
                    "they forward mail to you, add trusted_relays = [ %s ]; to the lab's settings "
                    "%s. Put real senders, such as list servers, in not_relays.",
                    relays, then);
    return true;
}
