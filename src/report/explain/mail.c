/* mail.c - a mail's particulars, and its fair copy. */
#include "report/explain/explain.h"

#include "mail/spam_report.h"
#include "mail/traits.h"
#include "relay/fair_copy.h"
#include "store/mail/history.h"
#include "store/names.h"

#include <inttypes.h>

static void put_origin(page_t *page, const struct origin *origin)
{
    if (origin->ip.version)
        page_field(page, "origin", "%s, HELO %s, rDNS %s", ip_text(&origin->ip).str,
                   *origin->helo ? origin->helo : "unknown",
                   *origin->rdns ? origin->rdns : "unknown");
    else
        page_field(page, "origin", "unknown");
}

static void put_size(page_t *page, const struct mail_record *record, const struct mail_row *row)
{
    g_autoptr(GString) digest = g_string_new(NULL);

    for (size_t i = 0; i < DIGEST_SIZE; i++)
        g_string_append_printf(digest, "%02x", record->digest[i]);
    page_field(page, "stored", "%" PRIu64 " bytes%s, SHA-256 %s", record->size,
               row->flags & MAIL_PRUNED ? " (the body is pruned)" : "", digest->str);
}

void explain_particulars(page_t *page, txn_t *txn, mail_id mail, const struct origin *origin)
{
    g_autoptr(GBytes) header = original_header(txn, mail);
    struct mail_record record = mail_record_get(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);
    g_autofree char *subject = mail_subject(span_of_bytes(header));
    g_autofree char *label = label_format(label_of(&row));
    g_autofree char *arrived = time_format(row.arrived);

    page_field(page, "subject", "%s", subject);
    if (row.source == LABEL_NONE)
        page_field(page, "label", "%s", label);
    else
        page_field(page, "label", "%s, from %s", label, label_source_name(row.source));
    page_field(page, "feed", "%s%s", name_of(txn, NAME_FEED, row.feed),
               row.flags & MAIL_HELD ? " (held back by its sample or pace)" : "");
    page_field(page, "source", "%s", record.source);
    page_field(page, "arrived", "%s", arrived);
    page_field(page, "envelope", "<%s> to <%s>", record.sender, record.recipient);
    put_origin(page, origin);
    put_size(page, &record, &row);
}

void explain_copy(page_t *page, txn_t *txn, uint32_t run, mail_id mail)
{
    g_autoptr(copy_plan_t) plan = fair_copy_find(txn, run, mail);
    g_autoptr(GBytes) content = plan ? mail_content(txn, mail) : NULL;

    if (!plan || !txn_check(txn, NULL))
        return;
    g_auto(GStrv) changes = copy_describe(plan, span_of_bytes(content));
    page_field(page, "envelope", "<%s> to <%s>", plan->sender, plan->recipient);
    put_origin(page, &plan->origin);
    for (char **change = changes; *change; change++)
        page_field(page, change == changes ? "changes" : "", "%s", *change);
    if (!*changes)
        page_field(page, "changes", "none");
}
