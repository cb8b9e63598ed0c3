/* channel.h - a connected socket on the event loop, with a timer and, on request, TLS.
 *
 * A bufferevent reads 4 KB at a time and goes round the loop for each write. This reads 64 KB,
 * writes at once, and never raises SIGPIPE. */
#ifndef SMTP_CHANNEL_H
#define SMTP_CHANNEL_H

#include "base/clock.h"
#include "base/span.h"

#include <event2/event.h>
#include <openssl/ssl.h>

enum channel_event {
    CHANNEL_INPUT,   /* with the bytes */
    CHANNEL_DRAINED, /* output that had to wait has gone, or channel_wake was called */
    CHANNEL_SECURED, /* with a description, which ends in NUL */
    CHANNEL_CLOSED,  /* with the cause, which ends in NUL; free the channel */
    CHANNEL_TIMEOUT,
};

struct channel;

/* Called from the loop only, never from a function below. It may free the channel. */
typedef void channel_fn(enum channel_event event, struct span data, void *context);

/* Takes the socket, which must not block. */
struct channel *channel_new(struct event_base *base, int socket, channel_fn *notify, void *context);
void channel_free(struct channel *channel); /* Accepts NULL. */

/* Append to the output, then flush. Flushing is true if all has gone; if not, DRAINED follows. */
GString *channel_output(struct channel *channel);
bool channel_flush(struct channel *channel);
void channel_wake(struct channel *channel);

/* Sends bytes of the caller's own, on a channel without TLS. */
void channel_transmit(struct channel *channel, struct span bytes);

/* Takes session. Output so far goes in the clear; received is what has been read of the
 * handshake. Write nothing more until SECURED. */
void channel_start_tls(struct channel *channel, SSL *session, struct span received);
bool channel_is_shaking_hands(const struct channel *channel);

void channel_set_reading(struct channel *channel, bool reading);
void channel_set_timeout(struct channel *channel, usec_t timeout); /* 0 for none */

#endif
