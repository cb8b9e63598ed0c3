/* delay.c - how long a product held ham: percentiles, colours and the distribution. */
#include "score/delay.h"

#include <gsl/gsl_statistics_long.h>

const char *const colour_names[] = { "green", "yellow", "orange", "red", NULL };
const char *const percentile_names[] = { "p10", "p50", "p95", "p98", NULL };

static size_t index_of(unsigned percent, size_t count)
{
    return (count * percent + 99) / 100 - 1;
}

usec_t nearest_rank(usec_t *samples, size_t count, unsigned percent)
{
    return gsl_stats_long_select(samples, 1, count, index_of(percent, count));
}

static enum colour colour_of(usec_t delay, const usec_t *limits)
{
    enum colour colour = COLOUR_GREEN;

    while (colour < COLOUR_RED && delay > limits[colour])
        colour++;
    return colour;
}

struct delay delay_summarise(usec_t *samples, size_t count, const usec_t *limits)
{
    static const unsigned percents[PERCENTILE_COUNT] = { 10, 50, 95, 98 };
    struct delay delay = { .count = count };
    size_t smaller = 0;

    for (size_t i = 0; i < count; i++)
        delay.bins[MIN(g_bit_storage((gulong)samples[i]), DELAY_BINS - 1)]++;

    /* A selection leaves the smaller samples in front, where the next need not look. */
    for (int p = 0; p < PERCENTILE_COUNT && count > 0; p++) {
        size_t index = index_of(percents[p], count);

        delay.at[p] = gsl_stats_long_select(samples + smaller, 1, count - smaller, index - smaller);
        delay.colour[p] = colour_of(delay.at[p], limits);
        smaller = index;
    }
    return delay;
}
