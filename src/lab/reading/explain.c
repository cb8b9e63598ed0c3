/* explain.c - all the evidence on one mail. */
#include "lab/reading/explain.h"

#include "intake/intake.h"
#include "mail/spam_report.h"
#include "report/explain/full.h"
#include "report/explain/history.h"
#include "report/explain/mail.h"
#include "report/explain/partial.h"
#include "store/names.h"

#include <inttypes.h>

struct question {
    const settings_t *settings;
    txn_t *txn;
    const run_t *run; /* NULL in a lab that has none */
    mail_id mail;
    bool whole;
};

static void put_trial(page_t *page, const struct question *question, const entry_t *entry)
{
    const struct product *product = settings_product(question->settings, entry->name, NULL);
    struct trial trial = { entry->run, entry->product, question->mail };

    page_put(page, BLOCK_SUBSECTION, "%s", entry->name);
    if (product && product->track != entry->track)
        product = NULL;
    if (entry->track == TRACK_FULL) {
        g_auto(dossier_t) dossier = dossier_read(question->txn, trial);

        explain_full_trial(page, &dossier, product ? product->full : NULL, question->whole);
        explain_lesson(page, question->txn, trial);
    } else {
        explain_partial_trial(page, question->txn, trial, product);
    }
}

static void put_track(page_t *page, const struct question *question, enum track_kind track)
{
    g_autoptr(GPtrArray) entries = entry_list(question->txn, question->run->number, track);

    if (entries->len == 0)
        return;
    page_put(page, BLOCK_SECTION, "%s solutions, run %s", track == TRACK_FULL ? "Full" : "Partial",
             question->run->name);
    if (track == TRACK_FULL)
        explain_copy(page, question->txn, question->run->number, question->mail);
    for (guint i = 0; i < entries->len; i++)
        if (entry_covers(entries->pdata[i], question->mail))
            put_trial(page, question, entries->pdata[i]);
}

static void put_lessons(page_t *page, const struct question *question)
{
    g_autoptr(GPtrArray) entries = entry_list(question->txn, question->run->number, TRACK_FULL);

    page_put(page, BLOCK_TEXT, "Run %s teaches it, and does not test it.", question->run->name);
    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        struct trial trial = { entry->run, entry->product, question->mail };

        if (lesson_get(question->txn, trial, &(struct lesson){ 0 })) {
            page_put(page, BLOCK_SUBSECTION, "%s", entry->name);
            explain_lesson(page, question->txn, trial);
        }
    }
}

static void put_evidence(page_t *page, const struct question *question)
{
    txn_t *txn = question->txn;
    g_autoptr(GBytes) header = original_header(txn, question->mail);
    struct mail_record record = mail_record_get(txn, question->mail);
    struct mail_row row = mail_row_get(txn, question->mail);
    const struct feed *feed = settings_feed(question->settings, name_of(txn, NAME_FEED, row.feed));
    struct origin origin = intake_origin(feed, &record, span_of_bytes(header));

    page_put(page, BLOCK_SECTION, "Mail %u", question->mail);
    explain_particulars(page, txn, question->mail, &origin);
    explain_history(page, txn, question->mail);
    if (question->run && run_reaches(question->run, question->mail, &row) &&
        run_teaches(question->run, question->mail, &row))
        put_lessons(page, question);
    else if (question->run && !run_covers(question->run, question->mail, &row))
        page_put(page, BLOCK_TEXT, "It is not part of run %s; --run names another.",
                 question->run->name);
    else if (question->run)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            if (track_takes(track, &row))
                put_track(page, question, track);
}

static void put_unmatched(page_t *page, const struct question *question)
{
    uint64_t count = stray_count(question->txn, question->run->number);

    page_put(page, BLOCK_TEXT, "%" PRIu64 " returned mails matched no trial during run %s", count,
             question->run->name);
    for (uint64_t number = 1; number <= count; number++) {
        g_autofree struct full_event *stray =
            stray_get(question->txn, question->run->number, number);

        if (stray) {
            page_put(page, BLOCK_SUBSECTION, "Return %" PRIu64, number);
            explain_unmatched(page, stray, question->whole);
        }
    }
}

bool lab_explain(lab_t *lab, const struct explain_request *request, page_t *page, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    bool needs_run = request->run || !request->mail;
    g_autoptr(run_t) run = run_find(txn, request->run, needs_run ? error : NULL);
    struct question question = { lab_settings(lab), txn, run, .whole = request->whole };

    if (needs_run && !run)
        return false;
    if (!request->mail)
        put_unmatched(page, &question);
    else if ((question.mail = mail_id_parse(txn, request->mail, error)) != 0)
        put_evidence(page, &question);
    else
        return false;
    return txn_finish(txn, error);
}

static GBytes *as_sent(txn_t *txn, mail_id mail, const char *run_name, const char *product,
                       GError **error)
{
    g_autoptr(run_t) run = run_find(txn, run_name, error);
    uint16_t number = run ? name_choose(txn, NAME_PRODUCT, product, error) : 0;

    if (number == 0)
        return NULL;

    g_auto(dossier_t) dossier = dossier_read(txn, (struct trial){ run->number, number, mail });
    GBytes *sent = dossier_as_sent(txn, &dossier);

    if (!sent && txn_check(txn, error))
        fail(error, "mail %u was not sent to %s in run %s", mail, product, run->name);
    return sent;
}

GBytes *lab_mail_bytes(lab_t *lab, const struct explain_request *request, const char *product,
                       bool *pruned, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    mail_id mail = mail_id_parse(txn, request->mail, error);

    if (mail == 0)
        return NULL;

    g_autoptr(GBytes) bytes =
        product ? as_sent(txn, mail, request->run, product, error) : mail_content(txn, mail);

    *pruned = mail_row_get(txn, mail).flags & MAIL_PRUNED;
    return bytes && txn_finish(txn, error) ? g_steal_pointer(&bytes) : NULL;
}
