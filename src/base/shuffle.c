/* shuffle.c - a permutation that is computed, so that a million mails need no list. */
#include "base/shuffle.h"

#include <glib.h>

enum {
    ROUNDS = 6
};

/* SplitMix64's output function. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t scramble(uint64_t seed, uint64_t number)
{
    return mix(mix(seed) + (number + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

/* A Feistel network over the next power of four, applied until the result is in range. */
uint32_t shuffle(uint64_t seed, uint32_t count, uint32_t index)
{
    unsigned half = (g_bit_storage(count) + 1) / 2;
    uint32_t mask = (UINT32_C(1) << half) - 1;

    do {
        uint32_t left = index >> half, right = index & mask;

        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint32_t next = left ^ (scramble(seed, round << 32 | right) & mask);

            left = right;
            right = next;
        }
        index = left << half | right;
    } while (index >= count);
    return index;
}
