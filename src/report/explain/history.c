/* history.c - a mail's labels over time, and its disputes. */
#include "report/explain/explain.h"

#include "store/mail/history.h"

#include <inttypes.h>

static const char *if_automatic(enum label_source source)
{
    return source != LABEL_NONE && label_is_automatic(source) ? " (automatic)" : "";
}

static void put_first_label(page_t *page, struct label label, usec_t stored)
{
    g_autofree char *text = label_format(label), *when = time_format(stored);

    if (label.source == LABEL_NONE)
        page_put(page, BLOCK_LINE, "%s: %s", when, text);
    else
        page_put(page, BLOCK_LINE, "%s: %s, from %s%s", when, text, label_source_name(label.source),
                 if_automatic(label.source));
}

static void put_change(page_t *page, const struct label_change *change)
{
    g_autofree char *before = label_format(change->before), *after = label_format(change->after);
    g_autofree char *signature = signature_format(&change->signature);
    g_autofree char *dispute = g_strdup_printf(", by dispute %" PRIu64, change->dispute);
    bool relabelled = change->before.excluded == change->after.excluded;

    page_put(page, BLOCK_LINE, "%s", signature);
    page_put(page, BLOCK_DETAIL, "%s -> %s%s%s", before, after,
             relabelled ? if_automatic(change->after.source) : "", change->dispute ? dispute : "");
}

static void put_labels(page_t *page, txn_t *txn, mail_id mail)
{
    g_autoptr(GArray) history = label_history(txn, mail);
    const struct label_change *changes = (const void *)history->data;
    struct mail_row row = mail_row_get(txn, mail);

    page_put(page, BLOCK_SECTION, "Label history");
    put_first_label(page, history->len ? changes[0].before : label_of(&row),
                    mail_record_get(txn, mail).stored);
    for (guint i = 0; i < history->len; i++)
        put_change(page, &changes[i]);
}

static void put_logs(page_t *page, txn_t *txn, uint64_t dispute)
{
    g_autoptr(GPtrArray) logs = dispute_logs(txn, dispute);

    for (guint i = 0; i < logs->len; i++) {
        const struct dispute_log *log = logs->pdata[i];
        g_autofree char *attached = signature_format(&log->attached);

        page_put(page, BLOCK_LINE, "log %u, %s (%zu bytes), attached %s", i + 1, log->name,
                 log->content.len, attached);
    }
}

void explain_dispute_course(page_t *page, txn_t *txn, const struct dispute *dispute)
{
    g_autofree char *opened = signature_format(&dispute->opened);
    g_autofree char *decided = signature_format(&dispute->decided);
    const char *state = dispute_state_word(dispute->state);

    page_put(page, BLOCK_SECTION, "Dispute %" PRIu64 " (%s): mail %u, product %s, run %s%s%s",
             dispute->number, state, dispute->mail, dispute->product, dispute->run,
             dispute->period ? ", period " : "", dispute->period ? dispute->period : "");
    page_put(page, BLOCK_LINE, "opened%s %s", dispute->late ? " late," : "", opened);
    put_logs(page, txn, dispute->number);
    if (dispute->state != DISPUTE_OPEN)
        page_put(page, BLOCK_LINE, "%s %s", state, decided);
    if (dispute->before && dispute->after)
        page_put(page, BLOCK_DETAIL, "%s: %s -> %s",
                 dispute->state == DISPUTE_LABEL_CORRECTED ? "the label, for all products"
                                                           : "this product's trial",
                 dispute->before, dispute->after);
}

void explain_dispute(GString *out, txn_t *txn, const struct dispute *dispute)
{
    page_t *page = page_begin(out, PAGE_TEXT);

    explain_dispute_course(page, txn, dispute);
    page_end(page);
}

void explain_history(page_t *page, txn_t *txn, mail_id mail)
{
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    put_labels(page, txn, mail);
    for (guint i = 0; i < disputes->len; i++)
        if (((const struct dispute *)disputes->pdata[i])->mail == mail)
            explain_dispute_course(page, txn, disputes->pdata[i]);
}
