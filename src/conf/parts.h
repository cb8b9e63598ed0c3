/* parts.h - the readers of the parts of spamlab.conf, for src/conf alone. */
#ifndef CONF_PARTS_H
#define CONF_PARTS_H

#include "conf/reader.h"
#include "conf/settings.h"

enum {
    MAX_RETRIES = 100
};

/* Each needs the lab's own settings to be read already. */
const struct feed *feed_read(struct section *section, const settings_t *settings);
const struct product *product_read(struct section *section, const settings_t *settings);
const struct full_product *full_product_read(struct section *section, const settings_t *settings,
                                             struct product *product);

void transport_read(struct section *section, const settings_t *settings,
                    const struct product *product, struct full_product *full);

void recorded_read(struct section *section, const struct product *product,
                   struct full_product *full);
void predictions_read(struct section *section, struct full_product *full);

void daemon_read(struct section *section, struct full_product *full);

/* A program and its arguments, or NULL. */
const char *const *program_read(struct section *section, const char *key);

/* Each notes an error unless the text is fit for an HTTP request. */
bool check_url(struct section *section, const char *key, const char *url);
void check_request_header(struct section *section, const char *line);

/* All of a listener's options but its endpoint. */
struct smtp_listener_options listener_read(struct section *section, const settings_t *settings);

struct header_condition header_condition_read(struct section *section);

/* Notes an error unless name is fit for HELO and for an address. */
void check_host_name(struct section *section, const char *key, const char *name);

GPtrArray *shape_new(struct section *section);
char *shape_feed_key(const char *feed, const char *key); /* the caller frees it */
void shape_add_digest(GPtrArray *shape, const char *key, const char *text);
void shape_add_texts(GPtrArray *shape, const char *key, const char *const *texts);
void shape_add_nets(GPtrArray *shape, const char *key, const GArray *nets);

#endif
