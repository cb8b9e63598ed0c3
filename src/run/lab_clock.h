/* lab_clock.h - the time that counts against a product: it passes only while the lab could take
 * its mail back. Read it at least once a second. */
#ifndef RUN_LAB_CLOCK_H
#define RUN_LAB_CLOCK_H

#include "store/journal.h"

struct lab_clock {
    struct moment last;
    usec_t read_at; /* steady */
    unsigned troubles;
};

/* Goes on from the stored moment, in a new session. */
struct lab_clock lab_clock_start(struct moment stored, usec_t steady);

/* troubles counts the times that commits have begun to fail, and paused is whether they do now. */
struct moment lab_clock_read(struct lab_clock *clock, usec_t steady, bool paused,
                             unsigned troubles);

#endif
