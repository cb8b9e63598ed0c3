/* spool.h - mails that wait for a decision, in a temporary file without a name. */
#ifndef INTAKE_SPOOL_H
#define INTAKE_SPOOL_H

#include "intake/importer.h"

typedef struct spool spool_t;

spool_t *spool_new(GError **error);
void spool_free(spool_t *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(spool_t, spool_free)

/* Copies what importer_add would. */
bool spool_add(spool_t *spool, const struct arrival *arrival, const struct sighting *sighting,
               GError **error);

/* Gives them all to the importer, in their order. */
bool spool_import(spool_t *spool, importer_t *importer, GError **error);

#endif
