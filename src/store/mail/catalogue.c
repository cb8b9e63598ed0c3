/* catalogue.c - summaries and sketches by mail, and campaigns by a sketch's key and mail.
 *
 * Summaries are not compressed, so that a search reads millions a second. */
#include "store/mail/catalogue.h"

#include "store/lmdb/table.h"

void summary_put(txn_t *txn, mail_id mail, struct span packed)
{
    struct key key = key_number(mail, sizeof mail);

    table_put(txn, TABLE_SUMMARIES, &key, packed);
}

bool summary_get(txn_t *txn, mail_id mail, struct span *packed)
{
    struct key key = key_number(mail, sizeof mail);

    return table_get(txn, TABLE_SUMMARIES, &key, packed);
}

mail_id summary_last(txn_t *txn)
{
    return (mail_id)table_last_number(txn, TABLE_SUMMARIES, sizeof(mail_id));
}

enum {
    /* Two copies of a text with a tenth of the words changed in each share 36 % of their shingles.
     */
    LEAST_AGREEMENT = SKETCH_HASHES * 30 / 100,
    /* A campaign is filed under its first few keys. A copy tries all of its own, since its altered
     * words push those that it shares down the order. */
    KEYS_FILED = 4,

    /* A copy that missed its campaign begins a second one, which must not draw off half the rest.
     * So the older of two wins, unless the other agrees better by more than chance gives. */
    SENIORITY = SKETCH_HASHES / 5,

    /* A stock phrase is the key of many campaigns, of which the latest are the likeliest. */
    CANDIDATES_PER_KEY = 6,
};

static unsigned agreement(txn_t *txn, mail_id campaign, const struct sketch *sketch)
{
    struct key key = key_number(campaign, sizeof campaign);
    struct span stored = { 0 };
    unsigned equal = 0;

    table_get(txn, TABLE_SKETCHES, &key, &stored);
    for (size_t i = 0; i < MIN(stored.len, SKETCH_HASHES); i++)
        equal += (uint8_t)stored.data[i] == sketch->hashes[i];
    return equal;
}

static void begin_campaign(txn_t *txn, mail_id mail, const struct sketch *sketch)
{
    struct key own = key_number(mail, sizeof mail);

    table_append(txn, TABLE_SKETCHES, &own,
                 (struct span){ (const char *)sketch->hashes, SKETCH_HASHES });
    for (size_t i = 0; i < KEYS_FILED && sketch->keys[i] != 0; i++) {
        struct key key = key_number(sketch->keys[i], sizeof *sketch->keys);

        key_add_number(&key, mail, sizeof mail);
        table_put(txn, TABLE_CAMPAIGNS, &key, span_of(""));
    }
}

mail_id campaign_join(txn_t *txn, mail_id mail, const struct sketch *sketch)
{
    unsigned best = 0;
    mail_id chosen = mail;

    if (sketch->keys[0] == 0)
        return mail;
    for (size_t i = 0; i < SKETCH_KEYS && sketch->keys[i] != 0; i++) {
        struct key prefix = key_number(sketch->keys[i], sizeof *sketch->keys);
        g_auto(cursor_t) cursor = cursor_open(txn, TABLE_CAMPAIGNS, &prefix);

        for (unsigned tried = 0; tried < CANDIDATES_PER_KEY && cursor_previous(&cursor); tried++) {
            mail_id candidate = key_read(cursor.key, prefix.len, sizeof candidate);
            unsigned equal = candidate == chosen ? 0 : agreement(txn, candidate, sketch);

            bool is_better =
                candidate < chosen ? equal + SENIORITY > best : equal > best + SENIORITY;

            if (equal > LEAST_AGREEMENT && is_better) {
                best = equal;
                chosen = candidate;
            }
        }
    }
    if (chosen == mail)
        begin_campaign(txn, mail, sketch);
    return chosen;
}
