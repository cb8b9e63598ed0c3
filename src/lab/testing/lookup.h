/* lookup.h - asks the partial products about items now, and stores nothing. */
#ifndef LAB_TESTING_LOOKUP_H
#define LAB_TESTING_LOOKUP_H

#include "page/listing.h"

/* A row for each item that each product takes; products is NULL for all. Of the lab in folder it
 * needs only the settings. False without an error if it has warned that a product cannot be asked.
 */
bool lab_lookup(const char *folder, char **products, char *const *items, listing_t *listing,
                GError **error);

#endif
