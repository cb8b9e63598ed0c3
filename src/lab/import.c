/* import.c - which mail of a source is taken, into which feed, and with which label. */
#include "lab/import.h"

#include "base/error.h"
#include "base/fingerprints.h"
#include "base/log.h"
#include "base/text.h"
#include "intake/catalogue.h"
#include "intake/imap.h"
#include "lab/testing/testing.h"
#include "mail/header.h"
#include "mail/mailbox/mailbox.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/traits.h"
#include "partial/items.h"
#include "score/relays.h"
#include "store/names.h"

enum {
    FEED_NAME_MAX_BYTES = 64,
    FEEDS_MAX = 8, /* more paths than this are one collection, as a shell's * gives it */
};

struct import {
    lab_t *lab;
    const struct import_request *request;
    import_result_t result;
    GArray *rules; /* of struct folder_rule */
    importer_t *importer;
    struct source_reader reader;
    struct progress progress;
    guint accounts; /* that have been read */

    /* The source at hand. */
    filing_t *filing;
    const char *feed;
    const GArray *trusted;
    unsigned categories; /* that the request or the feed gives all its mail */
    bool has_inbound;
    FILE *waiting; /* the spool of its other mail, until it has; or NULL */
};

static bool names_one_mail(const char *path)
{
    static const char *const names[] = { "*.eml", "*.emlx", "*.msg", "*.txt", NULL };

    return span_listed(span_of(path), names) && !imap_is_url(path);
}

static char *feed_named_after(const char *path)
{
    g_autofree char *title = mailbox_title(path);
    struct span name = span_of(title);

    if (span_ends(name, ".eml") || span_ends(name, ".msg") || span_ends(name, ".emlx"))
        name.len -= span_after_last(name, '.').len + 1;

    g_autofree char *cut =
        g_utf8_make_valid(name.data, (gssize)MIN(name.len, FEED_NAME_MAX_BYTES - 3));

    return g_strdup(name_is_valid(g_strdelimit(cut, "/", '.')) ? cut : "mail");
}

static char *choose_feed(const struct import_request *request, const char *path)
{
    guint count = g_strv_length((char **)request->paths);
    g_autofree char *parent = g_path_get_dirname(count > 0 ? *request->paths : request->labels);
    g_autofree char *account = imap_is_url(path) ? imap_account_name(path, NULL) : NULL;

    if (request->feed || account)
        return g_strndup(request->feed ? request->feed : account, FEED_NAME_MAX_BYTES);
    return feed_named_after(
        count == 0 || count > FEEDS_MAX || (count > 1 && names_one_mail(path)) ? parent : path);
}

static bool is_skipped(const struct import *import, const struct source_folder *folder)
{
    bool is_legitimate = import->categories && !categories_have(import->categories, CATEGORY_SPAM);

    if (folder->role == FOLDER_JUNK)
        return is_legitimate;
    return !folder->is_named &&
           (folder->role > FOLDER_JUNK || (folder->role == FOLDER_DOUBTFUL && is_legitimate));
}

static struct folder *folder_of(struct import *import, const struct source_folder *as)
{
    bool is_new;
    struct folder *folder = filing_folder(import->filing, as, &is_new);

    if (is_new) {
        g_autofree char *title = g_build_path("/", import->filing->title, as->title, NULL);
        const struct folder_rule *rule = folder_rule_for(import->rules, title, as->role);

        folder->is_ruled = rule != NULL;
        folder->categories = rule ? rule->categories : 0;
        folder->is_skipped = rule ? !rule->categories : is_skipped(import, as);
    }
    return folder;
}

static bool on_folder(const struct source_folder *folder, void *import)
{
    return !folder_of(import, folder)->is_skipped;
}

static void on_omitted(const struct source_folder *as, enum omission why, uint64_t count,
                       void *import)
{
    struct folder_sum *sum = &folder_of(import, as)->sum;

    sum->held += count;
    sum->omitted[why] += count;
}

static void on_spoiled(uint64_t since, void *context)
{
    struct import *import = context;

    filing_spoil(import->filing, (uint32_t)since + 1, (uint32_t)import->reader.counts.mails + 1);
}

/* The source is a mailbox, then, and no corpus whose mail has lost its hops. */
static void note_inbound(struct import *import)
{
    import->has_inbound = true;
    g_clear_pointer(&import->waiting, fclose);
    for (guint i = 0; i < import->filing->folders->len; i++) {
        struct folder *folder = import->filing->folders->pdata[i];

        folder->sum.omitted[SKIPPED_INTERNAL] += folder->waiting;
    }
}

/* OMISSION_COUNT if it is not. */
static enum omission why_omitted(struct import *import, const struct folder *folder,
                                 const struct source_mail *mail)
{
    bool takes_own = import->request->internal || mail->is_row || folder->as.role == FOLDER_OWN;
    bool is_inbound = mail_is_inbound(spam_report_original(mail->bytes), import->trusted);
    usec_t arrived = import->request->since ? mail_arrival(mail->bytes) : 0;

    if (is_inbound && !import->has_inbound && !mail->is_row &&
        header_find(mail->bytes, "Received").data)
        note_inbound(import);
    if (folder->is_skipped)
        return SKIPPED_FOLDER;
    if (mail->deleted && folder->as.role != FOLDER_TRASH)
        return SKIPPED_DELETED;
    if (mail->is_draft && !takes_own)
        return SKIPPED_DRAFT;
    if (arrived != 0 && arrived < import->request->since)
        return SKIPPED_OLD;
    return is_inbound || takes_own ? OMISSION_COUNT : SKIPPED_INTERNAL;
}

static bool on_mail(const struct source_mail *mail, void *context, GError **error)
{
    struct import *import = context;
    const struct source_counts *counts = &import->reader.counts;
    struct folder *folder = folder_of(import, &mail->folder);
    unsigned indexed =
        import->result.index ? label_index_find(import->result.index, mail->name) : 0;
    unsigned given = folder->categories ? 0 : import->request->categories;
    enum omission why = why_omitted(import, folder, mail);
    g_autofree char *from_line = mail->from_line.len ? span_dup(mail->from_line) : NULL;
    struct arrival arrival = { import->feed,
                               mail->bytes,
                               mail->name,
                               from_line,
                               indexed ? indexed
                               : given ? given
                                       : mail->categories,
                               .rebuilt = mail->rebuilt,
                               .is_unchecked = mail->is_unchecked };
    struct sighting sighting = { folder, .serial = (uint32_t)counts->mails,
                                 .keywords = mail->keywords };

    progress_show(&import->progress, counts->mails, counts->done, counts->total);
    folder->sum.held++;
    /* A mail that the label file names has been asked for. */
    if (why == OMISSION_COUNT || (indexed && why != SKIPPED_OLD && !folder->is_ruled))
        return importer_add(import->importer, &arrival, &sighting, error);
    if (why != SKIPPED_INTERNAL || import->has_inbound) {
        folder->sum.omitted[why]++;
        return true;
    }
    folder->waiting++;
    return spool_add(&import->waiting, &arrival, &sighting, error);
}

static bool settle(struct import *import, GError **error)
{
    return importer_commit(import->importer, error) &&
           filing_settle(import->filing, lab_store(import->lab), error);
}

/* Where no hop shows any mail of a source to be inbound, it is a corpus, and is taken whole. */
static bool end_source(struct import *import, GError **error)
{
    bool taken = !import->waiting || spool_import(import->waiting, import->importer, error);

    g_clear_pointer(&import->waiting, fclose);
    return taken && (!import->filing || settle(import, error));
}

static bool on_imap_commit(void *context, bool is_last, bool *is_durable, GError **error)
{
    struct import *import = context;

    *is_durable = is_last || !import->waiting;
    return is_last ? end_source(import, error) : settle(import, error);
}

/* A folder is read again when anything changes that decides on its mail. */
static uint64_t imap_terms(const struct source_folder *as, void *context)
{
    struct import *import = context;
    const struct folder *folder = folder_of(import, as);

    if (!import->filing->is_judged)
        filing_judge(import->filing);

    g_autofree char *terms = g_strdup_printf(
        "%u %d %u %d %d %u", import->request->categories, import->request->internal, folder->label,
        import->filing->by_names, import->result.index != NULL, folder->filed);

    return fingerprint(span_of(terms));
}

/* A later import of an account sees only its new mail, which may all be the owner's own. */
static bool feed_has_inbound(store_t *store, const char *name)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    uint16_t feed = name_find(txn, NAME_FEED, name);
    struct mail_row row;

    for (mail_id mail; feed && mail_scan_next(scan, &mail, &row);)
        if (row.feed == feed && mail_record_get(txn, mail).sending_ip.version)
            return true;
    return false;
}

static bool read_account(struct import *import, const char *url, GError **error)
{
    const struct import_request *request = import->request;
    struct imap_source source = { url,
                                  request->imap_secrets[import->accounts++],
                                  request->ca_file,
                                  lab_store(import->lab),
                                  import->feed,
                                  request->since,
                                  imap_terms,
                                  on_imap_commit };

    import->has_inbound = feed_has_inbound(source.store, import->feed);
    return imap_read(&source, &import->reader, error);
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
    struct folder *folder = folder_of(import, &(struct source_folder){ .title = "" });

    if (!item_file_read(path, on_item, &file, error))
        return false;
    for (guint i = 0; i < contents->len; i++) {
        struct arrival arrival = { import->feed, span_of(contents->pdata[i]), path,
                                   .categories = g_array_index(labels, unsigned, i),
                                   .is_item = true };

        progress_show(&import->progress, i, i, contents->len);
        folder->sum.held++;
        if (!importer_add(import->importer, &arrival, &(struct sighting){ .folder = folder },
                          error))
            return false;
    }
    return contents->len > 0 || fail(error, "%s names no item", path);
}

/* path is the source, or the folder of single mails that together are one. */
static void begin_source(struct import *import, const char *path, const char *feed_name)
{
    const struct feed *feed = settings_feed(lab_settings(import->lab), feed_name);
    GPtrArray *feeds = import->result.feeds;
    bool is_account = imap_is_url(path);
    g_autofree char *title = is_account ? imap_account_name(path, NULL) : mailbox_title(path);
    /* Two pipes are never known to bring one mailbox. */
    g_autofree char *origin = is_account               ? g_strdup(title)
                              : g_str_equal(path, "-") ? g_uuid_string_random()
                                                       : g_canonicalize_filename(path, NULL);
    guint known;

    if (!g_ptr_array_find_with_equal_func(feeds, feed_name, g_str_equal, &known)) {
        known = feeds->len;
        g_ptr_array_add(feeds, g_strdup(feed_name));
    }
    import->feed = feeds->pdata[known];
    import->trusted = feed->trusted_relays;
    import->categories =
        import->request->categories ? import->request->categories : feed->categories;
    import->has_inbound = false;
    import->reader.spam_label = import->request->spam_label;
    import->reader.has_own_labels = import->request->categories != 0;
    import->filing = filing_new(
        title, origin, !import->categories && !import->result.index && feed->conditions->len == 0,
        &import->result.counts);
    g_ptr_array_add(import->result.filings, import->filing);
}

/* Single mails that are named one after another are one source. So are all that a label file
 * names. */
static bool are_one_source(const struct import_request *request, const char *a, const char *b)
{
    return b && (!*request->paths || (!request->items && names_one_mail(a) && names_one_mail(b)));
}

static bool read_all(struct import *import, const char *const *paths, GError **error)
{
    const struct import_request *request = import->request;

    for (const char *const *path = paths; *path; path++)
        import->reader.counts.total += imap_is_url(*path) ? 0 : mailbox_size(*path);
    for (const char *const *path = paths; *path; path++) {
        g_autofree char *feed = choose_feed(request, *path);
        g_autofree char *parent = g_path_get_dirname(*path);

        if (path == paths || !are_one_source(request, path[-1], *path)) {
            if (!end_source(import, error))
                return false;
            begin_source(import, are_one_source(request, *path, path[1]) ? parent : *path, feed);
        }
        if (!(request->items       ? read_items(import, *path, error)
              : imap_is_url(*path) ? read_account(import, *path, error)
                                   : mailbox_read(*path, &import->reader, error)))
            return false;
    }
    return end_source(import, error);
}

static bool check_request(const struct import_request *request, GError **error)
{
    if (request->feed && !name_is_valid(request->feed))
        return fail_usage(error, "a feed's name is 1 to 64 bytes of printable text");
    if (request->items && (request->labels || request->folders))
        return fail_usage(error, "items take their labels from their own file, or from --category");
    return true;
}

/* Returns the number of mails stored. */
static uint64_t summarise(struct import *import, document_t *summary)
{
    uint64_t stored = import_summarise(&import->result, summary);

    for (guint i = 0; i < import->rules->len; i++)
        if (!g_array_index(import->rules, struct folder_rule, i).is_used)
            document_warn(summary, "--folder %s fits no folder", import->request->folders[i]);
    return stored;
}

bool lab_import(lab_t *lab, const struct import_request *request, document_t *summary,
                GError **error)
{
    g_autoptr(GArray) rules = NULL;
    g_autoptr(label_index_t) index = NULL;

    if (!check_request(request, error) || !(rules = folder_rules_parse(request->folders, error)) ||
        (request->labels && !(index = label_index_read(request->labels, request->paths, error))))
        return false;
    if (request->dry_run)
        store_begin_dry_run(lab_store(lab));

    g_autoptr(GPtrArray) feeds = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) filings = g_ptr_array_new_with_free_func((GDestroyNotify)filing_free);
    struct import import = {
        lab,
        request,
        { feeds, filings, .index = index, .is_dry_run = request->dry_run },
        rules,
        importer_new(lab_store(lab), lab_settings(lab), request->dry_run, &import.result.counts),
        { on_mail, on_folder, on_omitted, on_spoiled, &import,
          .max_size = lab_settings(lab)->max_size },
        .progress = progress_start("importing", request->items ? "items" : "mails")
    };
    const char *const *paths =
        index && !*request->paths ? (const char *const *)index->files->pdata : request->paths;
    bool done = read_all(&import, paths, error);

    importer_free(import.importer);
    progress_clear();
    g_clear_pointer(&import.waiting, fclose);

    uint64_t stored = feeds->len > 0 ? summarise(&import, summary) : 0;

    if (!done || request->dry_run)
        return done;
    if (stored > 0)
        lab_note_present_filter(lab);
    return catalogue_catch_up(lab_store(lab), lab_settings(lab), error) &&
           (stored == 0 || (lab_warn_of_forwarders(lab, "before you run it", error) &&
                            warn_of_unfair_mail(lab_store(lab), lab_settings(lab), error)));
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
