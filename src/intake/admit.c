/* admit.c - a feed's sample and pace, and mail that loops. */
#include "intake/live.h"

#include "base/shuffle.h"
#include "mail/returned.h"
#include "mail/scan.h"
#include "parser/confined.h"
#include "store/trials/journal.h"
#include "store/trials/live.h"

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

static bool has_looped(txn_t *txn, struct span content)
{
    enum notice notice;

    if (has_our_stamp(txn, returned_header_ids(content)))
        return true;
    /* Most mail has none attached, and is spared the trip to a parser. */
    return (span_contains(content, "/rfc822") || span_contains(content, "/octet-stream")) &&
           has_our_stamp(txn, confined_read_return(txn, content, NULL, &notice));
}

bool admit(txn_t *txn, const settings_t *settings, const struct feed *feed,
           const struct arrival *arrival, const char *const *recipients)
{
    if (has_looped(txn, arrival->content))
        return false;

    g_autoptr(intake_t) intake = intake_prepare(settings, arrival);
    const char *const named[] = { intake->record.recipient, NULL };
    bool is_new;

    /* A stop between the commit and the move of a file leaves a stored mail in new/. */
    if (!recipients && mail_is_stored(txn, arrival->source, intake->record.digest))
        return true;

    mail_id mail = intake_store(txn, intake, &is_new);
    bool is_drawn = (double)(scramble(settings->seed, mail) >> 11) * 0x1p-53 < feed->sample;

    /* Before any product can be sent this mail. */
    for (const char *const *each = recipients ? recipients : named; *each; each++)
        traps_remember_recipient(txn, settings, feed, *each);
    if (is_drawn && feed->pace > 0)
        live_hold(txn, mail_row_get(txn, mail).feed, mail);
    else if (is_drawn)
        live_release(txn, mail);
    return true;
}
