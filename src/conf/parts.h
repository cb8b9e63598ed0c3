/* parts.h - the readers of the parts of spamlab.conf, for src/conf alone. */
#ifndef CONF_PARTS_H
#define CONF_PARTS_H

#include "conf/partial_product.h"

enum {
    MAX_RETRIES = 100
};

/* Each needs the lab's own settings to be read already. */
const struct feed *feed_read(struct section *section, const settings_t *settings);
const struct product *product_read(struct section *section, const settings_t *settings);
const struct full_product *full_product_read(struct section *section, const settings_t *settings,
                                             struct product *product);
const struct partial_product *
partial_product_read(struct section *section, const settings_t *settings, struct product *product);

typedef void type_read_fn(struct section *section, const settings_t *settings,
                          struct partial_product *partial, GPtrArray *shape);
type_read_fn dns_product_read, http_product_read, file_product_read;

/* Names the sub-lists and returns their groups, at most MAX_SUBLISTS, for the rest to be read. */
struct section *const *sublists_read(struct section *section, struct partial_product *partial);

/* Notes an error unless text is a template that holds only the placeholders in allowed, and
 * {key} only if the product has one. Returns those that it holds. */
unsigned section_check_template(struct section *section, const char *key, const char *text,
                                unsigned allowed, const struct partial_product *partial);

void transport_read(struct section *section, const settings_t *settings,
                    const struct product *product, struct full_product *full);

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

char *shape_feed_key(const char *feed, const char *key); /* the caller frees it */
void shape_add_bool(GPtrArray *shape, const char *key, bool value);
void shape_add_digest(GPtrArray *shape, const char *key, const char *text);
void shape_add_texts(GPtrArray *shape, const char *key, const char *const *texts);
void shape_add_nets(GPtrArray *shape, const char *key, const GArray *nets);

#endif
