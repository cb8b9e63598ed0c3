/* sketch.h - what a mail says, as numbers, and the MinHash by which like mails are found. */
#ifndef STORE_MAIL_SKETCH_H
#define STORE_MAIL_SKETCH_H

#include "base/span.h"

enum {
    WORDS_MAX = 1500,
    WORDS_ENOUGH = 12, /* with fewer, a mail is like too many others to be known by its text */
    SHINGLE_WORDS = 3,
    WORD_IS_NUMBER = 1, /* a bit of a word's hash */

    MINHASH_HASHES = 64,
    MINHASH_KEYS = 12,
};

struct sketch {
    uint64_t subject, hosts, files, layout; /* a hash of each; the last three are 0 for none */
    size_t count;
    uint32_t words[WORDS_MAX];
};

/* Its bytes, less the room that it does not use. */
struct span sketch_bytes(const struct sketch *sketch);

/* Takes those off the front of bytes; false if they are none. */
bool sketch_take(struct sketch *sketch, struct span *bytes);

/* A hash of each run of three words, in order. Returns their number. */
size_t sketch_shingles(const struct sketch *sketch, uint32_t shingles[WORDS_MAX]);

/* Two MinHashes agree in about the share of shingles that the mails have in common. */
struct minhash {
    uint8_t hashes[MINHASH_HASHES]; /* a byte of each */
    uint32_t keys[MINHASH_KEYS];    /* of its least shingles, least first; 0 past the last */
};

struct minhash sketch_minhash(const struct sketch *sketch);

#endif
