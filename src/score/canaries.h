/* canaries.h - what the last check found each product to hold of the items that none should.
 *
 * It is a file beside the store, since a lab is checked before it has one. */
#ifndef SCORE_CANARIES_H
#define SCORE_CANARIES_H

#include "base/clock.h"
#include "conf/settings.h"

struct canaries {
    usec_t checked;
    unsigned answered;
    char **listed;
};

bool canaries_put(const settings_t *settings, const struct product *product,
                  const struct canaries *canaries, GError **error);

/* False unless the product was checked with the settings that it has now. After true, the caller
 * frees listed with g_strfreev. */
bool canaries_get(const settings_t *settings, const struct product *product,
                  struct canaries *canaries);

#endif
