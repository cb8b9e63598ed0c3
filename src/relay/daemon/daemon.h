/* daemon.h - the server that the lab runs for a product: its own spamd or rspamd, or what "start"
 * names. It is started when it is first needed, and again if it dies. */
#ifndef RELAY_DAEMON_DAEMON_H
#define RELAY_DAEMON_DAEMON_H

#include "relay/daemon/recipe.h"
#include "relay/transport/transport.h"

struct daemon;

struct daemon_options {
    struct event_base *base;
    settings_t *settings;
    const char *state; /* the product's folder in the lab, which holds its memory between starts */

    /* It has become ready, or has failed to start. */
    void (*changed)(void *context);
    void *context;
};

/* Takes the recipe, and starts nothing yet. */
struct daemon *daemon_new(recipe_t *recipe, const struct daemon_options *options, GError **error);

/* The rest take NULL for a product without a daemon. */

/* The last reference to go stops it. */
struct daemon *daemon_ref(struct daemon *daemon);
void daemon_unref(struct daemon *daemon);

/* Whether a daemon from this recipe would be the same. */
bool daemon_fits(const struct daemon *daemon, const recipe_t *recipe);

/* The product with the address at which the daemon listens. It belongs to the daemon. */
const struct product *daemon_product(const struct daemon *daemon, const struct product *product);

/* Starts it, unless it is running or has only just failed. */
void daemon_need(struct daemon *daemon);
bool daemon_is_ready(const struct daemon *daemon);

/* Whether an attempt ended as it would if the daemon had died. If so, the daemon is not ready until
 * it has answered again. */
bool daemon_may_have_died(struct daemon *daemon, const struct transport_end *end);

/* Why its last start failed, with its own last words; or NULL. */
const char *daemon_failure(const struct daemon *daemon);

#endif
