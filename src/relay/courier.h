/* courier.h - sends one product's attempts by its transport, within its concurrency and its rate.
 * It knows no store: a run's lane records what it reports, and check keeps that in memory. */
#ifndef RELAY_COURIER_H
#define RELAY_COURIER_H

#include "relay/attempt.h"
#include "relay/daemon/daemon.h"
#include "run/lab_clock.h"

#include <event2/event.h>

struct courier;

struct courier_options {
    struct event_base *base;
    struct lab_clock *clock; /* nothing is sent while it is held */
    usec_t longest_wait;     /* caps the product's time-out and its pace; 0 for no cap */

    /* Borrows attempt and end for the call. It may add attempts. */
    void (*ended)(const struct attempt *attempt, const struct full_event *end, void *context);

    /* The passing of time has made room. May be NULL. */
    void (*has_room)(void *context);
    void *context;
};

/* How much more it can take. The last mail may be larger than the bytes that are left. */
struct room {
    unsigned mails;
    size_t bytes;
};

/* Configure it before any other use. */
struct courier *courier_new(const struct courier_options *options);

/* product belongs to settings, and state is as in struct transport_options. Nothing is sent while
 * the daemon, which may be NULL, is not ready. What is being sent goes on under the old settings.
 * An error names the product. */
bool courier_configure(struct courier *courier, settings_t *settings, const struct product *product,
                       const char *state, struct daemon *daemon, GError **error);

/* most_bytes bounds the mail that it holds in memory. */
struct room courier_room(const struct courier *courier, size_t most_bytes);

/* Takes the attempt. */
void courier_add(struct courier *courier, struct attempt *attempt);

/* Sends what may go now. Call it when the clock has been released, or the daemon is ready. */
void courier_pump(struct courier *courier);

/* Whether an attempt is waiting to be sent. */
bool courier_has_more(const struct courier *courier);

/* Whether every attempt that it was given has ended. */
bool courier_is_idle(const struct courier *courier);

/* Hangs up without calling back, and sends no more. */
void courier_stop(struct courier *courier);
void courier_free(struct courier *courier);

#endif
