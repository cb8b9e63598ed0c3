/* identity.h - the name under which a lab publishes, and what it calls its awards. */
#ifndef CONF_IDENTITY_H
#define CONF_IDENTITY_H

#include "base/error.h"

struct section;

struct identity {
    const char *title, *link; /* or NULL */
    const char *logo;         /* a path, or NULL */
    GHashTable *awards;       /* titles, by the names that the method gives them */
};

/* From the "lab" group. The reader keeps the result, and any error. */
const struct identity *identity_read(struct section *lab);

/* The logo as a data: URL, which the caller frees. NULL if there is none, or with an error. It is
 * read only here, so that a lost picture never stops a test. */
char *identity_logo(const struct identity *identity, GError **error);

/* The lab's title for the award of that name, or else the fallback. */
const char *identity_award(const struct identity *identity, const char *name, const char *fallback);

#endif
