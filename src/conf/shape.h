/* shape.h - reading the settings that a run has stored as lines. */
#ifndef CONF_SHAPE_H
#define CONF_SHAPE_H

#include <glib.h>
#include <stdbool.h>

/* A product as it was when a run took it in. The text is borrowed from the shape, and never NULL.
 */
struct product_shape {
    const char *type; /* "smtp", "dns" */
    const char
        *group; /* of a partial product: what it is shown, as "domain+helo", or "allowlist" */
    const char *first_group; /* in releases up to 1.1.0, which ranked hosts and domains apart */
    bool is_command, learns;
    bool is_allowlist, judges_senders;
};

struct product_shape product_shape_read(const GPtrArray *shape);

/* Of a run's shape. The caller frees the array, of struct ip_net. */
bool shape_renews_dates(const GPtrArray *shape);
GArray *shape_trusted_relays(const GPtrArray *shape, const char *feed);

/* A table from each line's key to its value, which is borrowed. The caller frees the table. */
GHashTable *shape_by_key(const GPtrArray *lines);
char *shape_key(const char *line); /* the caller frees it */

/* A setting's value as a run may store it: a digest, if it could hold a secret. The key may follow
 * its owner's name. NULL stays NULL; the caller frees the result. */
char *fact_as_kept(const char *key, const char *value);

#endif
