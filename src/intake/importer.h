/* importer.h - mail from files into the store: prepared on all processors, committed in groups. */
#ifndef INTAKE_IMPORTER_H
#define INTAKE_IMPORTER_H

#include "intake/filing.h"
#include "intake/intake.h"

/* Of the duplicates that have been committed. */
struct import_counts {
    uint64_t first_label; /* had no label until now */
    uint64_t other_label; /* came with another label than they have */
    uint64_t restored;    /* had been pruned */
};

typedef struct importer importer_t;

/* Borrows both. A dry run keeps no body, since its store is in memory. */
importer_t *importer_new(store_t *store, const settings_t *settings, bool is_dry_run);

/* Drops what has not been committed. */
void importer_free(importer_t *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(importer_t, importer_free)

/* Copies all but the feed's name. Mails get their ids in the order of these calls. After a failure,
 * only the counts may be asked for. The sighting needs its folder, serial and keywords. */
bool importer_add(importer_t *importer, const struct arrival *arrival,
                  const struct sighting *sighting, GError **error);
/* Commits all that was added. More may follow. */
bool importer_commit(importer_t *importer, GError **error);

struct import_counts importer_counts(const importer_t *importer);

#endif
