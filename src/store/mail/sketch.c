/* sketch.c - MinHash over shingles of three words. */
#include "store/mail/sketch.h"

#include "base/shuffle.h"

enum {
    HEAD_SIZE = offsetof(struct sketch, words),
    SENTENCE_WORDS = 6, /* more than a greeting, or than "Sent from my phone" */
};

struct span sketch_bytes(const struct sketch *sketch)
{
    return (struct span){ (const char *)sketch, HEAD_SIZE + sketch->count * sizeof *sketch->words };
}

bool sketch_take(struct sketch *sketch, struct span *bytes)
{
    if (bytes->len < HEAD_SIZE)
        return false;
    memcpy(sketch, bytes->data, HEAD_SIZE);
    if (sketch->count > WORDS_MAX || bytes->len < sketch_bytes(sketch).len)
        return false;
    memcpy(sketch->words, bytes->data + HEAD_SIZE, sketch->count * sizeof *sketch->words);
    span_advance(bytes, sketch_bytes(sketch).len);
    return true;
}

size_t sketch_shingles(const struct sketch *sketch, uint32_t shingles[WORDS_MAX])
{
    size_t count = sketch->count - MIN(sketch->count, SHINGLE_WORDS - 1);

    for (size_t i = 0; i < count; i++) {
        uint64_t hash = 0;

        /* A number is mostly an amount, a date or a code that each copy has its own of. */
        for (const uint32_t *word = sketch->words + i; word < sketch->words + i + SHINGLE_WORDS;
             word++)
            hash = (hash + (*word & WORD_IS_NUMBER ? 1 : *word)) * UINT64_C(0x9e3779b97f4a7c15);
        shingles[i] = (uint32_t)(hash >> 32);
    }
    return count;
}

/* Few words must be the very same, and so must something that tells more than a link's host. */
static uint32_t short_mail_feature(const struct sketch *sketch)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < sketch->count; i++)
        hash = scramble(hash, sketch->words[i]);
    if (sketch->files)
        return (uint32_t)scramble(hash, sketch->files);
    hash = scramble(hash, sketch->hosts);
    if (sketch->hosts && sketch->count >= SENTENCE_WORDS)
        return (uint32_t)hash;
    return (uint32_t)scramble(hash, sketch->count == 0 && sketch->layout ? sketch->layout
                                                                         : sketch->subject);
}

static void offer_key(uint32_t *keys, uint32_t key)
{
    size_t place = MINHASH_KEYS;

    while (place > 0 && key < keys[place - 1])
        place--;
    if (place == MINHASH_KEYS || (place > 0 && key == keys[place - 1]))
        return;
    memmove(keys + place + 1, keys + place, (MINHASH_KEYS - 1 - place) * sizeof *keys);
    keys[place] = key;
}

/* The hashes have 16 bits, since any processor then works out eight at once. */
static void hash_features(uint8_t hashes[MINHASH_HASHES], const uint32_t *features, size_t count)
{
    uint16_t factors[MINHASH_HASHES];
    int16_t least[MINHASH_HASHES];

    for (size_t h = 0; h < MINHASH_HASHES; h++) {
        factors[h] = (uint16_t)scramble(1, h) | 1;
        least[h] = INT16_MAX;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t low = features[i] & UINT16_MAX, high = features[i] >> 16;

        for (size_t h = 0; h < MINHASH_HASHES; h++)
            least[h] = MIN(least[h], (int16_t)(low * factors[h] + high));
    }
    for (size_t h = 0; h < MINHASH_HASHES; h++)
        hashes[h] = (uint8_t)least[h];
}

struct minhash sketch_minhash(const struct sketch *sketch)
{
    uint32_t features[WORDS_MAX], keys[MINHASH_KEYS];
    struct minhash minhash = { 0 };
    size_t count = 1;

    if (sketch->count >= WORDS_ENOUGH)
        count = sketch_shingles(sketch, features);
    else
        features[0] = short_mail_feature(sketch);
    hash_features(minhash.hashes, features, count);
    memset(keys, 0xff, sizeof keys);
    for (size_t i = 0; i < count; i++)
        offer_key(keys, features[i]);
    for (size_t i = 0; i < MINHASH_KEYS && keys[i] != UINT32_MAX; i++)
        minhash.keys[i] = (uint32_t)scramble(3, keys[i]) | 1;
    return minhash;
}
