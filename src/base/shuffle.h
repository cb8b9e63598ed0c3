/* shuffle.h - seeded chance that needs no state. Not for secrets. */
#ifndef BASE_SHUFFLE_H
#define BASE_SHUFFLE_H

#include <stdint.h>

/* Looks random, and is the same for the same seed and number. */
uint64_t scramble(uint64_t seed, uint64_t number);

/* For each seed, maps the numbers below count onto themselves, one to one. */
uint32_t shuffle(uint64_t seed, uint32_t count, uint32_t index);

#endif
