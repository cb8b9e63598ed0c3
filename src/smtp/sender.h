/* sender.h - a pool of client connections to one SMTP server. */
#ifndef SMTP_SENDER_H
#define SMTP_SENDER_H

#include "smtp/types.h"

#include <event2/event.h>

struct smtp_sender;

/* Borrows attempt for the call. It may send more mail, and may free the sender. */
typedef void smtp_sent_fn(const struct smtp_attempt *attempt, void *context);

/* Borrows the strings in options, and connects to nothing yet. Fails if the source address or a
 * file for TLS is unusable. */
struct smtp_sender *smtp_sender_new(struct event_base *base,
                                    const struct smtp_sender_options *options, GError **error);

/* Drops open work without calling back. Accepts NULL. */
void smtp_sender_free(struct smtp_sender *sender);

/* Makes one attempt, on an idle connection or a new one: the caller bounds how many are open.
 * Keeps its own copy of mail, and calls done exactly once, never from inside this call.
 * An old connection that turns out to be dead is replaced, and is no failed attempt. */
void smtp_sender_send(struct smtp_sender *sender, const struct smtp_outgoing *mail,
                      smtp_sent_fn *done, void *context);

#endif
