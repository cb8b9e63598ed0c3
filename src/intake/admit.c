/* admit.c - a feed's sample and pace, and mail that loops. */
#include "intake/live.h"

#include "base/shuffle.h"
#include "mail/returned.h"
#include "mail/scan.h"
#include "parser/confined.h"
#include "store/trials/journal.h"
#include "store/trials/live.h"

void admit(txn_t *txn, const settings_t *settings, const struct feed *feed, const intake_t *intake,
           const char *const *recipients)
{
    bool is_new;
    mail_id mail = intake_store(txn, intake, &is_new);
    double lot = (double)(scramble(settings->seed, mail) >> 11) * 0x1p-53;

    g_autofree char *named = recipients ? NULL : g_strdup(mail_record_get(txn, mail).recipient);

    /* Before any product can be sent this mail. */
    for (const char *const *each = recipients ? recipients : (const char *[]){ named, NULL }; *each;
         each++)
        traps_remember_recipient(txn, settings, feed, *each);
    if (lot >= feed->sample)
        return;
    if (feed->pace > 0)
        live_hold(txn, mail_row_get(txn, mail).feed, mail);
    else
        live_release(txn, mail);
}

static bool has_our_stamp(txn_t *txn, GArray *ids)
{
    g_autoptr(GArray) found = ids;
    struct trial trial;

    for (guint i = 0; i < found->len; i++) {
        const struct returned_id *id = &g_array_index(found, struct returned_id, i);

        if (id->place != ID_IN_TEXT && trial_find(txn, id->text, &trial))
            return true;
    }
    return false;
}

bool has_looped(txn_t *txn, struct span content)
{
    enum notice notice;

    if (has_our_stamp(txn, returned_header_ids(content)))
        return true;
    /* Most mail has none attached, and is spared the trip to a parser. */
    return (span_contains(content, "/rfc822") || span_contains(content, "/octet-stream")) &&
           has_our_stamp(txn, confined_read_return(txn, content, NULL, &notice));
}
