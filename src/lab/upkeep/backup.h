/* backup.h - copying a lab as it is at one moment, and checking it, also while it is in use. */
#ifndef LAB_UPKEEP_BACKUP_H
#define LAB_UPKEEP_BACKUP_H

#include "lab/lab.h"

/* Makes folder, which must be new or empty, a lab with the settings and a compacted copy of the
 * store. *lacking is NULL, or says why the copy's settings cannot be read; the caller frees it. */
bool lab_backup(lab_t *lab, const char *folder, char **lacking, GError **error);

/* Says how much it has checked. It logs the first faults that it finds, and then fails. */
bool lab_verify(lab_t *lab, document_t *result, GError **error);

#endif
