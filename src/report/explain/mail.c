/* mail.c - a mail's particulars, and its fair copy. */
#include "report/explain/explain.h"

#include "base/category.h"
#include "mail/spam_report.h"
#include "mail/traits.h"
#include "relay/fair_copy.h"
#include "store/mail/history.h"
#include "store/mail/place.h"
#include "store/names.h"

#include <inttypes.h>

enum {
    COPIES_SHOWN_MAX = 100
};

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

static void put_places(page_t *page, txn_t *txn, mail_id mail, const char *source)
{
    g_autoptr(GArray) places = places_of(txn, mail);

    for (guint i = 0; i < places->len; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        g_autofree char *label = categories_format(place->categories);
        g_autofree char *day = time_format_day(place->found);

        page_field(page, "found", "%s on %s%s%s: %s%s", place->name ? place->name : source, day,
                   *place->folder ? ", in " : "", place->folder,
                   place->categories ? label : "no label",
                   place->is_left ? ", and since moved" : "");
    }
}

/* Its own places, and those of the other copies of its message. */
static void put_all_places(page_t *page, txn_t *txn, mail_id mail, struct span header)
{
    g_autoptr(GArray) copies = message_copies(txn, mail_message(header));

    put_places(page, txn, mail, mail_record_get(txn, mail).source);
    for (guint i = 0; i < MIN(copies->len, COPIES_SHOWN_MAX); i++) {
        mail_id copy = g_array_index(copies, mail_id, i);

        if (copy == mail)
            continue;
        page_field(page, "copy", "mail %u has the same Message-ID", copy);
        put_places(page, txn, copy, mail_record_get(txn, copy).source);
    }
    if (copies->len > COPIES_SHOWN_MAX)
        page_field(page, "copy", "the message has %u copies in all", copies->len);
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
    if ((row.flags & MAIL_CONTESTED) && row.source != LABEL_PERSON)
        page_field(page, "contested",
                   "it is labelled both spam and legitimate, so it is not scored");
    page_field(page, "feed", "%s%s", name_of(txn, NAME_FEED, row.feed),
               row.flags & MAIL_HELD ? " (held back by its sample or pace)" : "");
    page_field(page, "source", "%s", record.source);
    put_all_places(page, txn, mail, span_of_bytes(header));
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
