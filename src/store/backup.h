/* backup.h - a copy of a lab as it is at one moment, also while it is in use. */
#ifndef STORE_BACKUP_H
#define STORE_BACKUP_H

#include "store/store.h"

/* Makes target, which must be new or empty, a lab with lab's settings and a compacted copy of
 * its store. It appears whole and synced, or not at all. */
bool store_backup(store_t *store, const char *lab, const char *target, GError **error);

#endif
