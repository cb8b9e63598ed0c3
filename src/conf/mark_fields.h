/* mark_fields.h - which header fields are a filter's own. */
#ifndef CONF_MARK_FIELDS_H
#define CONF_MARK_FIELDS_H

#include "conf/full_product.h"

/* Whether its verdict, its score or the sign of a scan is read from a field of that name. */
bool is_mark_field(const struct full_product *product, const char *name);

#endif
