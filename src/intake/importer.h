/* importer.h - mail from files into the store: prepared on all processors, committed in groups. */
#ifndef INTAKE_IMPORTER_H
#define INTAKE_IMPORTER_H

#include "intake/filing.h"
#include "intake/intake.h"

#include <stdio.h>

typedef struct importer importer_t;

/* Borrows all, and adds to counts. A dry run keeps no body, since its store is in memory. */
importer_t *importer_new(store_t *store, const settings_t *settings, bool is_dry_run,
                         struct import_counts *counts);

/* Drops what has not been committed. */
void importer_free(importer_t *importer);

/* Copies all but the feed's name. Mails get their ids in the order of these calls. After a failure,
 * it may only be freed. The sighting needs its folder, serial and keywords. */
bool importer_add(importer_t *importer, const struct arrival *arrival,
                  const struct sighting *sighting, GError **error);
/* Commits all that was added. More may follow. */
bool importer_commit(importer_t *importer, GError **error);

/* Mails that wait for a decision, in a temporary file without a name. */

/* Copies what importer_add would. Opens *spool if it is NULL; the caller closes it. */
bool spool_add(FILE **spool, const struct arrival *arrival, const struct sighting *sighting,
               GError **error);

/* Gives them all to the importer, in their order. */
bool spool_import(FILE *spool, importer_t *importer, GError **error);

#endif
