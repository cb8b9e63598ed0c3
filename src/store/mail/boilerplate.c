/* boilerplate.c - passages by their id, and ids by a few shingles of each, which are its anchors.
 *
 * One more record has a bit for each anchor, so that most shingles need no lookup. */
#include "store/mail/boilerplate.h"

#include "base/fingerprints.h"
#include "store/lmdb/table.h"

enum {
    PASSAGE_WORDS = 6, /* at least */
    OWN_WORDS = 5,     /* in a row, at least; fewer are a name or a date that was filled in */
    OWN_PERCENT = 10,  /* of the mail, at least; fewer may be filler, unless they come first */
    NEW_PERCENT = 60,  /* of those words are not in the other mail, at least */
    NOTE_PERCENT = 25, /* a note ends within so much of the mail */
    ANCHORS = 4,
    ANCHOR_BITS = 1 << 19,
    TRIES_PER_MAIL = 4 * PASSAGES_PER_MAIL,
};

/* The first byte of a key. */
enum {
    KEY_BITS,
    KEY_ANCHOR,
    KEY_PASSAGE,
};

/* What is known of each word of a mail. */
enum mark {
    MARK_KNOWN = 1 << 0,  /* it is in a known passage */
    MARK_USUAL = 1 << 1,  /* in one that usually comes with a text of its own */
    MARK_SHARED = 1 << 2, /* the other mail has it */
};

struct passage {
    uint32_t apart; /* campaigns that have it beside a text of their own */
    uint32_t alone; /* mails that say nothing else */
    uint32_t count;
    uint16_t shingles[WORDS_MAX]; /* the low half of each; only count of them are stored */
};

struct reading {
    size_t words, count;
    uint32_t shingles[WORDS_MAX];
    uint8_t marks[WORDS_MAX];
};

static struct key key_of(unsigned kind, uint32_t number)
{
    return key_plus(key_number(kind, 1), number, sizeof number);
}

static bool has_bit(const uint8_t *bits, uint32_t number)
{
    return bits[number / 8] >> number % 8 & 1;
}

static void set_bit(uint8_t *bits, uint32_t number)
{
    bits[number / 8] |= (uint8_t)(1 << number % 8);
}

static bool passage_get(txn_t *txn, uint32_t id, struct passage *passage)
{
    return table_get_row(txn, TABLE_BOILERPLATE, key_of(KEY_PASSAGE, id), passage,
                         sizeof *passage) &&
           passage->count <= WORDS_MAX;
}

static void passage_put(txn_t *txn, uint32_t id, const struct passage *passage)
{
    size_t size = offsetof(struct passage, shingles) + passage->count * sizeof *passage->shingles;

    table_put(txn, TABLE_BOILERPLATE, key_of(KEY_PASSAGE, id),
              (struct span){ (const char *)passage, size });
}

static struct passage passage_of(const uint32_t *shingles, size_t count)
{
    struct passage passage = { .count = (uint32_t)count };

    for (size_t i = 0; i < count; i++)
        passage.shingles[i] = (uint16_t)shingles[i];
    return passage;
}

/* Marks the words that the passage has too, unless the mail has under least of its shingles. */
static bool mark_passage(struct reading *reading, const struct passage *passage, size_t least,
                         unsigned mark)
{
    uint8_t in_passage[(UINT16_MAX + 1) / 8] = { 0 };
    uint16_t places[WORDS_MAX];
    size_t found = 0;

    for (size_t i = 0; i < passage->count; i++)
        set_bit(in_passage, passage->shingles[i]);
    for (size_t i = 0; i < reading->count; i++)
        if (has_bit(in_passage, (uint16_t)reading->shingles[i]))
            places[found++] = (uint16_t)i;
    for (size_t i = 0; found >= least && i < found * SHINGLE_WORDS; i++)
        reading->marks[places[i / SHINGLE_WORDS] + i % SHINGLE_WORDS] |= mark;
    return found >= least;
}

/* How many words from that one on have just its marks. */
static size_t run_at(const struct reading *reading, size_t word)
{
    size_t end = word + 1;

    while (end < reading->words && reading->marks[end] == reading->marks[word])
        end++;
    return end - word;
}

static enum own_text own_text_of(const struct reading *reading)
{
    size_t own = 0, scattered = 0, end = 0;

    for (size_t word = 0, run; word < reading->words; word += run) {
        run = run_at(reading, word);
        if (reading->marks[word] == 0)
            *(run >= OWN_WORDS ? &own : &scattered) += run;
        if (reading->marks[word] == 0 && run >= OWN_WORDS)
            end = word + run;
    }
    if (own == 0 || own < 4 * scattered)
        return OWN_NOTHING;
    if (own * 100 >= reading->words * OWN_PERCENT)
        return OWN_TEXT;
    return end * 100 <= reading->words * NOTE_PERCENT ? OWN_NOTE : OWN_LITTLE;
}

/* Of the anchors that the mail has, each passage once. Returns their number. */
static size_t find_anchored(txn_t *txn, const struct reading *reading, uint32_t ids[TRIES_PER_MAIL])
{
    struct span bits = table_value(txn, TABLE_BOILERPLATE, key_of(KEY_BITS, 0));
    size_t count = 0;

    if (bits.len != ANCHOR_BITS / 8)
        return 0;
    for (size_t i = 0; i < reading->count && count < TRIES_PER_MAIL; i++) {
        size_t first = 0;

        if (!has_bit((const uint8_t *)bits.data, reading->shingles[i] % ANCHOR_BITS) ||
            !table_get_row(txn, TABLE_BOILERPLATE, key_of(KEY_ANCHOR, reading->shingles[i]),
                           &ids[count], sizeof *ids))
            continue;
        while (ids[first] != ids[count])
            first++;
        count += first == count;
    }
    return count;
}

static struct sighting read_mail(txn_t *txn, const struct sketch *sketch, struct reading *reading)
{
    struct sighting sighting = { 0 };
    uint32_t ids[TRIES_PER_MAIL];
    struct passage passage;

    reading->words = sketch->count;
    reading->count = sketch_shingles(sketch, reading->shingles);
    memset(reading->marks, 0, sizeof reading->marks);

    size_t count = find_anchored(txn, reading, ids);

    for (size_t i = 0; i < count && sighting.count < PASSAGES_PER_MAIL; i++) {
        if (!passage_get(txn, ids[i], &passage))
            continue;

        bool is_usual = passage.apart >= 2 && passage.apart > passage.alone / 2;

        if (mark_passage(reading, &passage, passage.count / 2 + 1,
                         MARK_KNOWN | (is_usual ? MARK_USUAL : 0)))
            sighting.passages[sighting.count++] = ids[i];
    }
    sighting.own = sighting.count > 0 ? own_text_of(reading) : OWN_TEXT;
    return sighting;
}

struct sighting boilerplate_strip(txn_t *txn, struct sketch *sketch)
{
    struct reading reading;
    struct sighting sighting = read_mail(txn, sketch, &reading);
    unsigned unwanted = sighting.own >= OWN_NOTE ? MARK_KNOWN : MARK_USUAL;

    sketch->count = 0;
    for (size_t i = 0; i < reading.words; i++)
        if (!(reading.marks[i] & unwanted))
            sketch->words[sketch->count++] = sketch->words[i];
    return sighting;
}

void boilerplate_count(txn_t *txn, const struct sighting *sighting, bool began_campaign)
{
    bool is_apart = sighting->own >= OWN_NOTE && began_campaign;
    bool is_alone = sighting->own == OWN_NOTHING;
    struct passage passage;

    for (unsigned i = 0; i < sighting->count && (is_apart || is_alone); i++) {
        if (passage_get(txn, sighting->passages[i], &passage)) {
            passage.apart += is_apart;
            passage.alone += is_alone;
            passage_put(txn, sighting->passages[i], &passage);
        }
    }
}

static void add_passage(txn_t *txn, const uint32_t *shingles, size_t count)
{
    struct passage passage = passage_of(shingles, count);
    uint32_t id =
        (uint32_t)fingerprint((struct span){ (const char *)shingles, count * sizeof *shingles });
    g_autofree uint8_t *bits = g_malloc(ANCHOR_BITS / 8);
    struct key bits_key = key_of(KEY_BITS, 0);

    passage_put(txn, id, &passage);
    table_get_row(txn, TABLE_BOILERPLATE, bits_key, bits, ANCHOR_BITS / 8);
    for (size_t i = 0; i < ANCHORS; i++) {
        uint32_t anchor = shingles[count * (2 * i + 1) / 2 / ANCHORS];

        set_bit(bits, anchor % ANCHOR_BITS);
        table_put(txn, TABLE_BOILERPLATE, key_of(KEY_ANCHOR, anchor), ROW_SPAN(&id));
    }
    table_put(txn, TABLE_BOILERPLATE, bits_key,
              (struct span){ (const char *)bits, ANCHOR_BITS / 8 });
}

/* A few altered words that stand close together also leave a stretch without a shared shingle, but
 * the other mail has most of its words. */
static bool has_new_words(const struct reading *reading, const struct sketch *sketch,
                          const struct sketch *other)
{
    uint8_t in_other[(UINT16_MAX + 1) / 8] = { 0 };
    size_t own = 0, fresh = 0;

    for (size_t i = 0; i < other->count; i++)
        set_bit(in_other, other->words[i] >> 16);
    for (size_t word = 0, run; word < reading->words; word += run) {
        run = run_at(reading, word);
        for (size_t i = word; reading->marks[word] == 0 && run >= OWN_WORDS && i < word + run;
             i++) {
            own++;
            fresh += !has_bit(in_other, sketch->words[i] >> 16);
        }
    }
    return fresh >= OWN_WORDS && fresh * 100 >= own * NEW_PERCENT;
}

bool boilerplate_learn(txn_t *txn, const struct sketch *sketch, const struct sketch *other)
{
    struct reading reading;
    uint32_t shingles[WORDS_MAX];
    struct passage whole = passage_of(shingles, sketch_shingles(other, shingles));
    unsigned learned = 0;

    read_mail(txn, sketch, &reading);
    mark_passage(&reading, &whole, 0, MARK_SHARED);
    /* Under the same subject, a note is rather a line that was filled in. */
    if (own_text_of(&reading) < (sketch->subject == other->subject ? OWN_TEXT : OWN_NOTE) ||
        !has_new_words(&reading, sketch, other))
        return false;
    for (size_t word = 0, run; word < reading.words && learned < PASSAGES_PER_MAIL; word += run) {
        run = run_at(&reading, word);
        if (reading.marks[word] == MARK_SHARED && run >= PASSAGE_WORDS) {
            add_passage(txn, reading.shingles + word, run - (SHINGLE_WORDS - 1));
            learned++;
        }
    }
    return learned > 0;
}
