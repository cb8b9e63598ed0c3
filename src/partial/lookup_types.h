/* lookup_types.h - the code behind each type of partial product. */
#ifndef PARTIAL_LOOKUP_TYPES_H
#define PARTIAL_LOOKUP_TYPES_H

#include "base/lookup.h"

const struct lookup_ops *lookup_ops_of(enum lookup_type type);

#endif
