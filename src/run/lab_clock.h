/* lab_clock.h - the time that counts against a product: it passes only while the lab could take
 * the product's mail back. Each stop ends a session, and no delay is measured across two. */
#ifndef RUN_LAB_CLOCK_H
#define RUN_LAB_CLOCK_H

#include "store/trials/journal.h"

struct lab_clock;

/* steady_now, or a test's own clock. */
typedef usec_t steady_fn(void);

enum lab_clock_hold {
    HOLD_FOR_STORE = 1 << 0,    /* commits fail or hang */
    HOLD_FOR_PRODUCTS = 1 << 1, /* no full product is being tested */
};

/* Goes on from the stored moment, in a new session. Free it with g_free. */
struct lab_clock *lab_clock_new(struct moment stored, steady_fn *steady);

/* Read it at least once a second: a gap of five means that the process was stopped. */
struct moment lab_clock_read(struct lab_clock *clock);

/* It stands still while any reason holds. */
void lab_clock_hold(struct lab_clock *clock, enum lab_clock_hold reason, bool holds);
bool lab_clock_is_held(const struct lab_clock *clock);

void lab_clock_new_session(struct lab_clock *clock);

/* The steady time beneath it, which never stands still. */
usec_t lab_clock_steady(const struct lab_clock *clock);

#endif
