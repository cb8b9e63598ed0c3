/* upkeep.h - making, copying, verifying and pruning a lab. */
#ifndef LAB_UPKEEP_H
#define LAB_UPKEEP_H

#include "base/error.h"
#include "lab/lab.h"

/* Makes folder, which must be new or empty, a lab with the settings and a compacted copy of the
 * store. *lacking is NULL, or says why the copy's settings cannot be read; the caller frees it. */
bool lab_backup(lab_t *lab, const char *folder, char **lacking, GError **error);

/* Says how much it has checked. It logs the first faults that it finds, and then fails. */
bool lab_verify(lab_t *lab, document_t *result, GError **error);

struct prune_request {
    usec_t before; /* mail that arrived at this moment or later is not old */
    bool dry_run;
};

/* Says how much went, and what was spared and why. */
bool lab_prune(lab_t *lab, const struct prune_request *request, document_t *result, GError **error);

/* Erases the content of one mail, and of those with the same bytes. Labels and outcomes stay. */
bool lab_erase(lab_t *lab, const char *id, struct signature who, document_t *result,
               GError **error);

/* Makes the folder if need be, and writes its settings, with a product for each filter that is
 * installed. It looks at PATH and at files, and opens no socket. *found gets those products' names,
 * for g_strfreev. */
bool lab_init(const char *folder, char ***found, GError **error);

#endif
