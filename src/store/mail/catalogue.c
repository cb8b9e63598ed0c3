/* catalogue.c - summaries and MinHashes by mail, and campaigns by a MinHash's key and mail.
 *
 * Summaries are not compressed, so that a search reads millions a second. */
#include "store/mail/catalogue.h"

#include "store/lmdb/table.h"
#include "store/mail/boilerplate.h"

void summary_put(txn_t *txn, mail_id mail, struct span packed)
{
    table_put(txn, TABLE_SUMMARIES, key_mail(mail), packed);
}

bool summary_get(txn_t *txn, mail_id mail, struct span *packed)
{
    return table_get(txn, TABLE_SUMMARIES, key_mail(mail), packed);
}

mail_id catalogue_last(txn_t *txn)
{
    return (mail_id)meta_get(txn, "last_catalogued");
}

void catalogue_set_last(txn_t *txn, mail_id mail)
{
    meta_put(txn, "last_catalogued", mail);
}

void campaigns_forget(txn_t *txn)
{
    table_clear(txn, TABLE_CAMPAIGNS, ALL_KEYS);
    table_clear(txn, TABLE_SKETCHES, ALL_KEYS);
}

enum {
    /* Two copies of a text with a tenth of the words changed in each share 36 % of their shingles.
     */
    LEAST_AGREEMENT = MINHASH_HASHES * 30 / 100,
    /* A campaign is filed under its first few keys. A copy tries all of its own, since its altered
     * words push those that it shares down the order. */
    KEYS_FILED = 4,

    /* A copy that missed its campaign begins a second one, which must not draw off half the rest.
     * So the older of two wins, unless the other agrees better by more than chance gives. */
    SENIORITY = MINHASH_HASHES / 5,

    /* A stock phrase is the key of many campaigns, of which the latest are the likeliest. */
    CANDIDATES_PER_KEY = 6,

    /* From here on, a mail is too like the first to be worth keeping as a specimen. */
    FULL_AGREEMENT = MINHASH_HASHES * 95 / 100,
    FIRST_SPECIMENS = 64,
    LATER_SPECIMENS = 256,
    MOST_LESSONS = 3, /* from one mail */
};

struct match {
    mail_id campaign;
    unsigned agreement;
};

static unsigned agreement(txn_t *txn, mail_id campaign, const struct minhash *minhash)
{
    struct span stored = table_value(txn, TABLE_SKETCHES, key_mail(campaign));
    unsigned equal = 0;

    for (size_t i = 0; i < MIN(stored.len, MINHASH_HASHES); i++)
        equal += (uint8_t)stored.data[i] == minhash->hashes[i];
    return equal;
}

static void file_minhash(txn_t *txn, mail_id mail, const struct minhash *minhash)
{
    struct key own = key_mail(mail);
    struct span hashes = { (const char *)minhash->hashes, MINHASH_HASHES };

    if (mail > table_last_number(txn, TABLE_SKETCHES, ALL_KEYS, sizeof mail))
        table_append(txn, TABLE_SKETCHES, own, hashes);
    else
        table_put(txn, TABLE_SKETCHES, own, hashes);
    for (size_t i = 0; i < KEYS_FILED && minhash->keys[i] != 0; i++) {
        struct key prefix = key_number(minhash->keys[i], sizeof *minhash->keys);

        table_put(txn, TABLE_CAMPAIGNS, key_plus(prefix, mail, sizeof mail), span_of(""));
    }
}

static struct match best_match(txn_t *txn, mail_id mail, const struct minhash *minhash)
{
    unsigned best = 0;
    mail_id chosen = mail;

    for (size_t i = 0; i < MINHASH_KEYS && minhash->keys[i] != 0 && best < MINHASH_HASHES; i++) {
        struct key prefix = key_number(minhash->keys[i], sizeof *minhash->keys);
        g_auto(cursor_t) cursor = cursor_open(txn, TABLE_CAMPAIGNS, prefix);

        for (unsigned tried = 0; tried < CANDIDATES_PER_KEY && cursor_previous(&cursor); tried++) {
            mail_id candidate = key_read(cursor.key, prefix.len, sizeof candidate);
            unsigned equal = candidate == chosen ? 0 : agreement(txn, candidate, minhash);

            bool is_better =
                candidate < chosen ? equal + SENIORITY > best : equal > best + SENIORITY;

            if (equal > LEAST_AGREEMENT && is_better) {
                best = equal;
                chosen = candidate;
            }
        }
    }
    return (struct match){ chosen, best };
}

/* A MinHash cannot show where two mails differ, so the words of a few are kept as specimens: of the
 * latest first mails, and of later ones that were not quite the same. Each has a slot by its
 * campaign, until another takes it. */
static struct key specimen_key(mail_id campaign, bool is_first)
{
    return key_number(is_first ? campaign % FIRST_SPECIMENS
                               : FIRST_SPECIMENS + campaign % LATER_SPECIMENS,
                      sizeof(uint16_t));
}

static void specimen_put(txn_t *txn, mail_id campaign, bool is_first, const struct sketch *sketch)
{
    g_autoptr(GString) record = g_string_new(NULL);

    if (sketch->count < WORDS_ENOUGH)
        return;
    pack_uint(record, campaign);
    pack_span(record, sketch_bytes(sketch));
    table_put(txn, TABLE_SPECIMENS, specimen_key(campaign, is_first), span_of_string(record));
}

static bool specimen_get(txn_t *txn, mail_id campaign, bool is_first, struct sketch *sketch)
{
    struct span record = table_value(txn, TABLE_SPECIMENS, specimen_key(campaign, is_first));
    struct unpack in = { .rest = record };
    bool is_its = unpack_uint(&in) == campaign;
    struct span bytes = unpack_span(&in);

    return is_its && sketch_take(sketch, &bytes);
}

/* Whether the mail is like the campaign only by a passage that was not known until now. */
static bool shares_boilerplate(txn_t *txn, const struct sketch *sketch, mail_id campaign)
{
    struct sketch other;

    if (!specimen_get(txn, campaign, true, &other))
        return specimen_get(txn, campaign, false, &other) && boilerplate_learn(txn, sketch, &other);
    if (!boilerplate_learn(txn, sketch, &other))
        return false;

    /* Later copies of the first mail will be stripped, and must still find it. */
    struct sighting sighting = boilerplate_strip(txn, &other);
    struct minhash minhash = sketch_minhash(&other);

    boilerplate_count(txn, &sighting, true);
    file_minhash(txn, campaign, &minhash);
    specimen_put(txn, campaign, true, &other);
    return true;
}

mail_id campaign_join(txn_t *txn, mail_id mail, struct sketch *sketch)
{
    struct sighting sighting;
    struct minhash minhash;
    struct match match;
    unsigned lessons = 0;

    do {
        sighting = boilerplate_strip(txn, sketch);
        minhash = sketch_minhash(sketch);
        match = best_match(txn, mail, &minhash);
    } while (match.campaign != mail && lessons++ < MOST_LESSONS &&
             shares_boilerplate(txn, sketch, match.campaign));

    boilerplate_count(txn, &sighting, match.campaign == mail);
    if (match.campaign == mail)
        file_minhash(txn, mail, &minhash);
    if (match.campaign == mail || match.agreement < FULL_AGREEMENT)
        specimen_put(txn, match.campaign, match.campaign == mail, sketch);
    return match.campaign;
}
