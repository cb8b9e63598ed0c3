/* erase.c - removes one mail's content for good, and keeps its label and its outcomes. */
#include "lab/upkeep.h"

#include "lab/official/erasure.h"
#include "mail/summary.h"
#include "relay/fair_copy.h"
#include "store/mail/catalogue.h"
#include "store/official/guard.h"
#include "store/trials/journal.h"
#include "store/trials/live.h"

#define ERASED "Subject: (erased)\n\n"

static bool erase_trials(txn_t *txn, const run_t *run, mail_id mail, GError **error)
{
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);
    g_autoptr(GBytes) header = mail_header(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);
    bool is_needed = run_covers(run, mail, &row) && !(row.flags & MAIL_PRUNED);

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        struct full_row result;

        if (is_needed && !entry->abandoned && entry_covers(entry, mail) &&
            !entry_has_settled(txn, entry, mail))
            return fail(error,
                        "%s has not finished with mail %u in the run \"%s\"; let it, or see "
                        "spamlab runs abandon",
                        entry->name, mail, run->name);
        if (entry->track == TRACK_FULL &&
            full_row_get(txn, (struct trial){ run->number, entry->product, mail }, &result))
            journal_blank(txn, &result, span_of_bytes(header));
    }
    return true;
}

/* The summary and the plans of its copies quote it. */
static void erase_derived(txn_t *txn, const settings_t *settings, const GPtrArray *runs,
                          mail_id mail)
{
    g_autoptr(GString) summary = g_string_new(NULL), packed = g_string_new(NULL);
    g_autoptr(copy_plan_t) plan = fair_copy_plan(txn, settings, mail, span_of(ERASED));

    summary_pack(summary, span_of(ERASED), NULL);
    summary_put(txn, mail, span_of_string(summary));
    if (!plan)
        return;
    pack_copy_plan(packed, plan);
    for (guint i = 0; i < runs->len; i++) {
        const run_t *run = runs->pdata[i];

        if (copy_record_get(txn, run->number, mail, &(struct span){ 0 }))
            copy_record_put(txn, run->number, mail, span_of_string(packed));
    }
}

bool lab_erase(lab_t *lab, const char *id, struct signature who, document_t *result, GError **error)
{
    g_autoptr(GPtrArray) whole = erasure_find_whole(lab, id);
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    mail_id named = signature_needs_reason(&who, error) ? mail_id_parse(txn, id, error) : 0;

    if (!named)
        return false;

    g_autoptr(GArray) twins = mail_twins(txn, named);
    g_autoptr(GPtrArray) runs = run_list(txn);
    g_autofree char *signature = signature_format(&who);
    g_autofree char *note = g_strconcat("erased ", signature, NULL);

    /* Events are read with the help of the header, which twins share. */
    for (guint i = 0; i < twins->len; i++)
        for (guint r = 0; r < runs->len; r++)
            if (!erase_trials(txn, runs->pdata[r], g_array_index(twins, mail_id, i), error))
                return false;
    document_init(result);
    for (guint i = 0; i < twins->len; i++) {
        mail_id mail = g_array_index(twins, mail_id, i);
        struct mail_row row = mail_row_get(txn, mail);

        if (row.flags & MAIL_ITEM)
            return fail(error, "%u is an item, and no mail", mail);
        if (live_is_waiting(txn, row.feed, mail))
            return fail(error, "mail %u still waits for its turn in the feed's pace", mail);
        if (row.flags & MAIL_ERASED)
            continue;
        guard_note_mail(txn, mail, &row);
        erasure_withdraw_reports(txn, mail);
        mail_erase(txn, mail, span_of(ERASED), note);
        erase_derived(txn, lab_settings(lab), runs, mail);
        g_string_append_printf(result->text, "Erased mail %u.\n", mail);
    }
    return decision_finish(txn, result, error) && erasure_reseal(lab, whole, error);
}
