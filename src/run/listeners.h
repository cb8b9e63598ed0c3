/* listeners.h - a set of SMTP listeners that follows the settings. */
#ifndef RUN_LISTENERS_H
#define RUN_LISTENERS_H

#include "smtp/listener.h"

struct listeners;

struct listeners *listeners_new(struct event_base *base, const struct smtp_handlers *handlers,
                                void *context);
void listeners_free(struct listeners *set);

/* wanted holds struct smtp_listener_options. Those that stay keep their connections. */
bool listeners_apply(struct listeners *set, const GArray *wanted, GError **error);

/* Answers the final dot by how its commit went. */
void reply_if_stored(struct smtp_incoming *incoming, bool stored);

#endif
