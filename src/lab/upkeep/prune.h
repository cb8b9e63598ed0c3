/* prune.h - dropping the bodies of old mail. */
#ifndef LAB_UPKEEP_PRUNE_H
#define LAB_UPKEEP_PRUNE_H

#include "lab/lab.h"

struct prune_request {
    usec_t before; /* mail that arrived at this moment or later is not old */
    bool dry_run;
};

/* Says how much went, and what was spared and why. */
bool lab_prune(lab_t *lab, const struct prune_request *request, document_t *result, GError **error);

#endif
