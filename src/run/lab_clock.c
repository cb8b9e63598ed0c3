/* lab_clock.c - a steady clock, less the lab's own outages. */
#include "run/lab_clock.h"

/* Unread for longer, the process or its machine was stopped. */
#define LONGEST_GAP (5 * SECOND)

struct lab_clock lab_clock_start(struct moment stored, usec_t steady)
{
    stored.session++;
    return (struct lab_clock){ .last = stored, .read_at = steady };
}

struct moment lab_clock_read(struct lab_clock *clock, usec_t steady, bool paused, unsigned troubles)
{
    usec_t gap = steady - clock->read_at;

    if (paused || troubles != clock->troubles || gap > LONGEST_GAP)
        clock->last.session++;
    else
        clock->last.clock += gap;
    clock->last.wall = wall_now();
    clock->read_at = steady;
    clock->troubles = troubles;
    return clock->last;
}
