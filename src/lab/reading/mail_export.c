/* mail_export.c - stored mail written out as a mailbox, with its labels, to be imported again. */
#include "lab/reading/mails.h"

#include "base/draft.h"
#include "base/log.h"
#include "lab/reading/selection.h"
#include "mail/header.h"
#include "mail/mailbox/mailbox.h"
#include "page/json_put.h"
#include "parser/confined.h"
#include "relay/attempt.h"
#include "relay/survey.h"
#include "store/names.h"

#include <errno.h>

typedef struct mail_export {
    const struct export_request *request;
    const settings_t *settings;
    draft_t *mailbox, *labels; /* either may be NULL */
    char *prefix;              /* the mailbox, as the label file calls it */
    listing_t *rows;
    unsigned count;
} mail_export_t;

static void mail_export_clear(mail_export_t *export)
{
    g_clear_pointer(&export->rows, listing_free);
    g_clear_pointer(&export->mailbox, draft_free);
    g_clear_pointer(&export->labels, draft_free);
    g_free(export->prefix);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mail_export_t, mail_export_clear)

/* Relative where the two lie side by side, so that they can be moved together. */
static char *path_from(const char *labels, const char *mailbox)
{
    g_autofree char *target = g_canonicalize_filename(mailbox, NULL);
    g_autofree char *file = g_canonicalize_filename(labels, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    size_t len = strlen(folder);

    if (g_str_has_prefix(target, folder) && (target[len] == '/' || target[len] == '\0'))
        return g_strconcat(".", target + len, NULL);
    return g_steal_pointer(&target);
}

static bool open_files(mail_export_t *export, GError **error)
{
    static const struct listing_column columns[] = {
        { .key = "file" }, { .key = "categories" }, { .key = "feed" }, { .key = "id" }, { 0 }
    };
    const struct export_request *request = export->request;
    bool is_maildir = request->format == EXPORT_MAILDIR;

    if ((request->path &&
         !(export->mailbox = (is_maildir ? draft_folder : draft_file)(request->path, error))) ||
        (is_maildir && !maildir_create(draft_path(export->mailbox), error)) ||
        (request->labels && !(export->labels = draft_file(request->labels, error))))
        return false;
    if (export->labels) {
        export->prefix = path_from(request->labels, request->path);
        export->rows = listing_new(draft_stream(export->labels), LISTING_CSV);
        listing_columns(export->rows, columns);
    }
    return true;
}

static bool put_entry(mail_export_t *export, const GString *entry, GError **error)
{
    return fwrite(entry->str, 1, entry->len,
                  export->mailbox ? draft_stream(export->mailbox) : export->request->stream) ==
               entry->len ||
           fail(error, "cannot write the mail: %s", g_strerror(errno));
}

static bool add_as_json(mail_export_t *export, mail_id mail, struct span content, GError **error)
{
    g_autofree char *body = confined_body_text(content, error);
    g_autofree char *subject = header_decode(header_find(content, "Subject"));
    g_autofree char *raw = g_utf8_make_valid(content.data, (gssize)content.len);

    if (!body)
        return false;

    json_object *row = json_object_new_object();

    put_count(row, "id", mail);
    put_text(row, "subject", subject);
    put_text(row, "body", body);
    put_text(row, "raw", raw);

    g_autoptr(GString) line =
        g_string_new(json_object_to_json_string_ext(row, JSON_C_TO_STRING_NOSLASHESCAPE));

    json_object_put(row);
    return put_entry(export, g_string_append_c(line, '\n'), error);
}

/* As a command gets it, but with the mail's id in the lab's Received field. NULL comes with an
 * error in the transaction. */
static GBytes *fair_content(txn_t *txn, const settings_t *settings, mail_id mail)
{
    static const struct full_product command = {
        TRANSPORT_COMMAND,
        .received =
            "from {helo} ({client} [{ip_literal}]) by {hostname} with {protocol} id {id}; {date}"
    };
    g_autoptr(GBytes) stored = mail_content(txn, mail);
    copy_plan_t *plan = fair_copy_plan(txn, settings, mail, span_of_bytes(stored));
    struct trial_id id;

    if (!plan)
        return NULL;

    g_snprintf(id.text, sizeof id.text, "%u", mail);

    struct attempt *attempt =
        attempt_new(settings, &command, plan, copy_apply(plan, span_of_bytes(stored)), id);
    GString *whole = g_string_new(attempt->stamp);

    span_append(whole, span_of_bytes(attempt->content));
    attempt_free(attempt);
    return g_string_free_to_bytes(whole);
}

static bool add_to_mbox(mail_export_t *export, const struct mail_record *record,
                        struct span content, usec_t arrived, GError **error)
{
    g_autoptr(GString) entry = g_string_new(NULL);

    mbox_append(entry, content, span_of(record->from_line), record->sender, arrived);
    return put_entry(export, entry, error);
}

/* An excluded mail has no label that could be relied on. */
static void add_label(mail_export_t *export, txn_t *txn, mail_id mail, const struct mail_row *row,
                      const char *name)
{
    g_autofree char *file = export->request->format != EXPORT_MAILDIR
                                ? g_strdup_printf("%s:%u", export->prefix, export->count)
                                : g_strdup_printf("%s/cur/%s:2,", export->prefix, name);

    listing_text(export->rows, file);
    listing_categories(export->rows, row->flags & MAIL_EXCLUDED ? 0 : row->categories);
    listing_text(export->rows, name_of(txn, NAME_FEED, row->feed));
    listing_count(export->rows, mail);
}

static bool add_mail(mail_export_t *export, txn_t *txn, mail_id mail, const struct mail_row *row,
                     GError **error)
{
    g_autoptr(GBytes) content =
        export->request->fair ? fair_content(txn, export->settings, mail) : mail_content(txn, mail);
    struct mail_record record = mail_record_get(txn, mail);
    g_autofree char *name = g_strdup_printf("%010u.spamlab", mail);

    if (!txn_check(txn, error))
        return false;
    export->count++;
    if (export->rows)
        add_label(export, txn, mail, row, name);
    if (export->request->format == EXPORT_MAILDIR)
        return maildir_add(draft_path(export->mailbox), name, span_of_bytes(content), error);
    if (export->request->format == EXPORT_JSON)
        return add_as_json(export, mail, span_of_bytes(content), error);
    if (export->request->fair) /* its From line gives the id, as a Maildir's file name does */
        record = (struct mail_record){ .sender = name };
    return add_to_mbox(export, &record, span_of_bytes(content), row->arrived, error);
}

bool lab_export_mail(lab_t *lab, const struct query *query, const struct export_request *request,
                     uint64_t *written, uint64_t *pruned, GError **error)
{
    if (request->fair && !survey_feeds(lab_store(lab), error))
        return false;

    g_autoptr(selection_t) selection = selection_new(lab, query, SELECT_MAIL, error);
    txn_t *txn = selection ? selection_scope(selection)->txn : NULL;
    g_auto(mail_export_t) export = { request, .settings = lab_settings(lab) };
    struct progress progress = progress_start("exporting", "mails");
    struct mail_row row;

    if (!selection || !open_files(&export, error))
        return false;
    for (mail_id mail; selection_next_mail(selection, &mail, &row); txn_yield(txn)) {
        if (row.flags & MAIL_PRUNED)
            ++*pruned;
        else if (add_mail(&export, txn, mail, &row, error))
            progress_show(&progress, ++*written, mail, mail_last(txn));
        else
            return false;
    }
    progress_clear();
    g_clear_pointer(&export.rows, listing_free);
    return txn_finish(txn, error) && (!export.mailbox || draft_publish(export.mailbox, error)) &&
           (!export.labels || draft_publish(export.labels, error));
}
