/* delay.h - how long a product held ham: percentiles, colours and the distribution. */
#ifndef SCORE_DELAY_H
#define SCORE_DELAY_H

#include "base/clock.h"

/* A product may judge older mail otherwise than it would have judged it fresh. */
#define OLD_MAIL DAY

/* Best first. */
enum colour {
    COLOUR_GREEN,
    COLOUR_YELLOW,
    COLOUR_ORANGE,
    COLOUR_RED
};
extern const char *const colour_names[];

enum percentile {
    P10,
    P50,
    P95,
    P98,
    PERCENTILE_COUNT
};
extern const char *const percentile_names[];

/* Bin n holds the delays of less than 2^n microseconds that no earlier bin holds. */
#define DELAY_BINS 40

struct delay {
    uint64_t count; /* if 0, nothing else has a meaning */
    usec_t at[PERCENTILE_COUNT];
    enum colour colour[PERCENTILE_COUNT];
    uint64_t bins[DELAY_BINS];
};

/* Percentiles are by nearest rank. limits holds the longest delay of each colour but red.
 * Reorders the samples. */
struct delay delay_summarise(usec_t *samples, size_t count, const usec_t *limits);

/* The sample of nearest rank; count is not 0. Reorders the samples. */
usec_t nearest_rank(usec_t *samples, size_t count, unsigned percent);

#endif
