/* dated.h - conditions for reading a product's answers that hold only for a time. */
#ifndef CONF_DATED_H
#define CONF_DATED_H

#include "conf/reader.h"
#include "conf/settings.h"

/* The product with the conditions for an answer that came at that moment. It is part of the
 * settings, and differs from the given one in nothing but those conditions. */
const struct product *product_at(const struct product *product, usec_t when);

/* The keys by which a product's answers are read; ends with NULL. */
extern const char *const judging_keys[];

/* Reads a product from a section with the given function, and again for each of its dated
 * conditions. */
typedef struct product *product_reader_fn(struct section *section, const settings_t *settings);
const struct product *dated_product_read(struct section *section, const settings_t *settings,
                                         product_reader_fn *read);

#endif
