/* daemon.h - what a run keeps, in a product's shape, of a server that the lab has started. */
#ifndef CONF_DAEMON_H
#define CONF_DAEMON_H

#include <glib.h>
#include <stdbool.h>

#define SHAPE_DAEMON "daemon"
#define SHAPE_DAEMON_DIGEST "daemon's settings"
#define SHAPE_NETWORK "network"

/* The text is borrowed from the shape. */
struct daemon_shape {
    const char *program; /* "SpamAssassin 4.0.1"; NULL if the lab started nothing */
    const char *digest;
    bool is_own, has_network;
};

struct daemon_shape daemon_shape_read(const GPtrArray *shape);

/* The same in words, or NULL. The caller frees it. */
char *daemon_shape_describe(const GPtrArray *shape);

#endif
