/* listener.h - an SMTP server on one endpoint. */
#ifndef SMTP_LISTENER_H
#define SMTP_LISTENER_H

#include "smtp/types.h"

#include <event2/event.h>

struct smtp_listener;

/* Neither may free the listener. */
struct smtp_handlers {
    smtp_recipient_fn *recipient; /* NULL takes all */

    /* incoming lasts until smtp_incoming_reply, which must follow, at once or later. */
    void (*mail)(struct smtp_incoming *incoming, void *context);
};

/* Copies options and handlers, and is listening when it returns. */
struct smtp_listener *smtp_listener_new(struct event_base *base,
                                        const struct smtp_listener_options *options,
                                        const struct smtp_handlers *handlers, void *context,
                                        GError **error);

/* Whether the files for TLS are usable. It does not listen. */
bool smtp_listener_check(const struct smtp_listener_options *options, GError **error);

/* Says 421 to its clients and hangs up. Accepts NULL. */
void smtp_listener_free(struct smtp_listener *listener);

/* For connections from now on; the endpoint stays. On failure the old options remain. */
bool smtp_listener_set_options(struct smtp_listener *listener,
                               const struct smtp_listener_options *options, GError **error);

/* With the port that it really has. */
struct endpoint smtp_listener_endpoint(const struct smtp_listener *listener);

/* Answers the final dot, as in (250, "2.0.0 Stored"), and frees incoming. Safe when the client or
 * the listener has gone. It calls no handler. */
void smtp_incoming_reply(struct smtp_incoming *incoming, int code, const char *text);

#endif
