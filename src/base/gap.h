/* gap.h - what a stored mail cannot show a filter, though a mail at the door would. */
#ifndef BASE_GAP_H
#define BASE_GAP_H

#include <stdbool.h>

/* The numbers are stored. A set of gaps has a bit for each. */
enum gap {
    GAP_REVERSE_NAME, /* its receiver recorded none, nor that the client had none */
    GAP_HELO,
    GAP_CLIENT, /* it has no hop from outside */
    GAP_FIELDS, /* it never passed a mail server, and lacks fields that any mail has */
    GAP_AGE,    /* its Date was fresh when it arrived, and has aged in the store */
    GAP_COUNT
};

static inline unsigned gap_bit(enum gap gap)
{
    return 1U << gap;
}

static inline bool gaps_have(unsigned gaps, enum gap gap)
{
    return gaps & gap_bit(gap);
}

#endif
