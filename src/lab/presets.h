/* presets.h - the ready-made settings of products, which need no lab. */
#ifndef LAB_PRESETS_H
#define LAB_PRESETS_H

#include "page/listing.h"

bool lab_presets(listing_t *listing, GError **error);

/* The settings in one, as its file has them. The caller frees them; NULL comes with an error. */
char *lab_preset_text(const char *name, GError **error);

#endif
