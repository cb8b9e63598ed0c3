/* explain.c - all the evidence on one mail. */
#include "lab/reading/explain.h"

#include "base/wording.h"
#include "conf/daemon.h"
#include "intake/intake.h"
#include "mail/spam_report.h"
#include "mail/summary.h"
#include "report/explain/explain.h"
#include "store/mail/history.h"
#include "store/names.h"

#include <inttypes.h>

mail_view_t mail_view_read(txn_t *txn, mail_id mail)
{
    struct mail_summary summary = summary_of(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);

    return (mail_view_t){
        .id = mail,
        .campaign = row.campaign ? row.campaign : mail,
        .arrived = row.arrived,
        .ip = mail_record_get(txn, mail).sending_ip,
        .feed = g_strdup(name_of(txn, NAME_FEED, row.feed)),
        .name = g_strdup(summary.name),
        .sender = g_strdup(summary.sender),
        .subject = g_strdup(summary.subject),
        .files = g_strdup(summary.files),
        .categories = row.categories,
        .label = label_format(label_of(&row)),
        .labelled_by = row.source != LABEL_NONE ? label_source_name(row.source) : NULL,
        .is_excluded = row.flags & MAIL_EXCLUDED,
        .is_decided = row.source == LABEL_PERSON || (row.flags & MAIL_EXCLUDED),
        .dispute = label_dispute(txn, mail),
        .is_pruned = row.flags & MAIL_PRUNED,
        .verdicts = g_array_new(FALSE, FALSE, sizeof(struct mail_verdict)),
    };
}

void mail_view_add(mail_view_t *view, const scope_t *scope, const struct scope_trial *trial)
{
    const struct correction *correction = correction_for(trial->product, trial->id);
    struct mail_verdict verdict = {
        g_intern_string(scope->run->name), g_intern_string(trial->product->name),
        correction ? correction_outcome(correction) : trial_outcome(trial), scope->track,
        correction ? correction->verdict == CORRECTED_BLOCKED : trial->blocked
    };

    g_array_append_val(view->verdicts, verdict);
}

void mail_view_clear(mail_view_t *view)
{
    char *texts[] = {
        view->feed, view->name, view->sender, view->subject, view->files, view->label
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&view->content, g_bytes_unref);
    g_clear_pointer(&view->verdicts, g_array_unref);
}

bool lab_mail(lab_t *lab, const char *id, mail_view_t *view, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    mail_id mail = mail_id_parse(txn, id, error);

    if (mail == 0)
        return false;
    *view = mail_view_read(txn, mail);
    view->content = mail_content(txn, mail);
    return txn_finish(txn, error);
}

/* A scope for each track, unless the array has it already. */
static bool add_scopes(GPtrArray *scopes, lab_t *lab, txn_t *txn, struct query query,
                       GError **error)
{
    for (enum track_kind track = 0; track < TRACK_COUNT; track++) {
        query.track = track_words[track];

        g_autoptr(scope_t) scope = scope_resolve(txn, lab_settings(lab), &query, error);

        if (!scope)
            return false;

        bool is_new = scope->products->len > 0;

        for (guint i = 0; i < scopes->len; i++) {
            const scope_t *other = scopes->pdata[i];

            is_new &= other->track != track || other->run->number != scope->run->number;
        }
        if (is_new)
            g_ptr_array_add(scopes, g_steal_pointer(&scope));
    }
    return true;
}

static GPtrArray *scopes_of(lab_t *lab, txn_t *txn, const struct query *query,
                            const struct mail_row *row, GError **error)
{
    g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func((GDestroyNotify)scope_free);
    struct query named = { query->run, .period = query->period };
    struct query official = { .period = period_holding(txn, lab_settings(lab), row->arrived) };

    if (!query->run && !lab_has_run(lab))
        return g_steal_pointer(&scopes);
    if ((query->versus &&
         !add_scopes(scopes, lab, txn, (struct query){ .run = query->versus }, error)) ||
        (!query->run && official.period && !add_scopes(scopes, lab, txn, official, error)) ||
        !add_scopes(scopes, lab, txn, named, error))
        return NULL;
    return g_steal_pointer(&scopes);
}

bool lab_mail_verdicts(lab_t *lab, const struct query *query, mail_view_t *view, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct mail_row mail = mail_row_get(txn, view->id);
    g_autoptr(GPtrArray) scopes = scopes_of(lab, txn, query, &mail, error);
    struct scope_trial trial;
    union trial_row row;

    for (guint i = 0; scopes && i < scopes->len; i++) {
        const scope_t *scope = scopes->pdata[i];

        for (guint p = 0; p < scope->products->len; p++)
            if (trial_get(scope, scope->products->pdata[p], view->id, &mail, &row, &trial))
                mail_view_add(view, scope, &trial);
    }
    return scopes && txn_check(txn, error);
}

static bool is_in_outage(const scope_t *scope, const struct scope_product *product, mail_id mail)
{
    struct mail_row mail_row = mail_row_get(scope->txn, mail);
    struct scope_trial trial;
    union trial_row row;

    return trial_get(scope, product, mail, &mail_row, &row, &trial) &&
           outage_holds(product, trial_due(&trial, scope->run, mail_row.arrived));
}

static void put_trial(page_t *page, const scope_t *scope, const struct scope_product *product,
                      mail_id mail, bool whole)
{
    struct trial trial = product_trial(product, mail);
    txn_t *txn = scope->txn;

    page_put(page, BLOCK_SUBSECTION, "%s", product->name);
    if (is_in_outage(scope, product, mail))
        page_put(page, BLOCK_LINE, "in an outage that the lab accepted, and so in no score");
    if (product->entry->track == TRACK_FULL) {
        g_auto(dossier_t) dossier = dossier_read(txn, trial);
        g_autofree char *daemon = daemon_shape_describe(product->entry->shape);

        if (daemon)
            page_put(page, BLOCK_LINE, "run by the lab: %s", daemon);
        explain_full_trial(page, txn, &dossier, product->settings ? product->settings->full : NULL,
                           whole);
        explain_lesson(page, txn, trial);
    } else {
        explain_partial_trial(page, txn, trial, product->settings);
    }
}

static void put_trials(page_t *page, const scope_t *scope, mail_id mail, bool whole)
{
    page_put(page, BLOCK_SECTION, "%s, run %s",
             scope->track == TRACK_FULL ? worded("Full solutions", "Filters")
                                        : worded("Partial solutions", "Blocklists"),
             scope->run->name);
    if (scope->track == TRACK_FULL) {
        page_fold(page, "The copy that they got");
        explain_copy(page, scope->txn, scope->run->number, mail);
        page_unfold(page);
    }
    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];

        if (entry_covers(product->entry, mail))
            put_trial(page, scope, product, mail, whole);
    }
}

static void put_lessons(page_t *page, const scope_t *scope, mail_id mail)
{
    for (guint i = 0; i < scope->products->len; i++) {
        const entry_t *entry = ((const struct scope_product *)scope->products->pdata[i])->entry;
        struct trial trial = { entry->run, entry->product, mail };

        if (lesson_get(scope->txn, trial, &(struct lesson){ 0 })) {
            page_put(page, BLOCK_SUBSECTION, "%s", entry->name);
            explain_lesson(page, scope->txn, trial);
        }
    }
}

static void put_mail(page_t *page, txn_t *txn, const settings_t *settings, mail_id mail,
                     const struct mail_row *row)
{
    g_autoptr(GBytes) header = original_header(txn, mail);
    struct mail_record record = mail_record_get(txn, mail);
    const struct feed *feed = settings_feed(settings, name_of(txn, NAME_FEED, row->feed));
    struct origin origin = intake_origin(feed, &record, span_of_bytes(header));

    page_put(page, BLOCK_SECTION, "Mail %u", mail);
    explain_particulars(page, txn, mail, &origin);
    explain_history(page, txn, mail);
}

bool lab_explain(lab_t *lab, const struct query *query, mail_id mail, bool whole, page_t *page,
                 GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct mail_row row = mail_row_get(txn, mail);
    g_autoptr(GPtrArray) scopes = scopes_of(lab, txn, query, &row, error);
    uint32_t last_run = 0;

    if (!scopes)
        return false;
    /* The console has said already what the mail is, so there the verdicts come first. */
    if (!page_is_html(page))
        put_mail(page, txn, lab_settings(lab), mail, &row);
    for (guint i = 0; i < scopes->len; i++) {
        const scope_t *scope = scopes->pdata[i];
        const run_t *run = scope->run;
        bool is_reached = run_reaches(run, mail, &row) && !run_passes_over(run, &row);

        if (!run_covers(run, mail, &row) && run->number != last_run)
            page_put(page, BLOCK_TEXT,
                     is_reached ? "Run %s teaches it, and does not test it."
                                : worded("It is not part of run %s; --run names another.",
                                         "It is not part of run %s."),
                     run->name);
        if (is_reached && run_teaches(run, mail, &row))
            put_lessons(page, scope, mail);
        else if (is_reached && track_takes(scope->track, &row))
            put_trials(page, scope, mail, whole);
        last_run = run->number;
    }
    if (page_is_html(page))
        put_mail(page, txn, lab_settings(lab), mail, &row);
    return txn_check(txn, error);
}

bool lab_explain_unmatched(lab_t *lab, const struct query *query, bool whole, page_t *page,
                           GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct query full = { query->run, query->period, .track = track_words[TRACK_FULL] };
    g_autoptr(scope_t) scope = scope_resolve(txn, lab_settings(lab), &full, error);

    if (!scope)
        return false;

    uint64_t count = stray_count(txn, scope->run->number);

    page_put(page, BLOCK_TEXT, "%" PRIu64 " returned mails matched no trial during run %s", count,
             scope->run->name);
    for (uint64_t number = 1; number <= count; number++) {
        g_autofree struct full_event *stray = stray_get(txn, scope->run->number, number);

        if (stray) {
            page_put(page, BLOCK_SUBSECTION, "Return %" PRIu64, number);
            explain_unmatched(page, stray, whole);
        }
    }
    return txn_check(txn, error);
}

GBytes *lab_mail_as_sent(lab_t *lab, const struct query *query, mail_id mail, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(scope_t) scope = scope_resolve(txn, lab_settings(lab), query, error);

    if (!scope)
        return NULL;

    const entry_t *entry = ((const struct scope_product *)scope->products->pdata[0])->entry;
    g_auto(dossier_t) dossier =
        dossier_read(txn, (struct trial){ entry->run, entry->product, mail });
    g_autoptr(GBytes) sent = dossier_as_sent(txn, &dossier);

    if (!txn_check(txn, error))
        return NULL;
    if (!sent)
        fail(error, "mail %u was not sent to %s in run %s", mail, entry->name, scope->run->name);
    return g_steal_pointer(&sent);
}
