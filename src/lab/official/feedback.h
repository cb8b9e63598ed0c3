/* feedback.h - vendors' private bundles: their results, and the mail that they misjudged. */
#ifndef LAB_OFFICIAL_FEEDBACK_H
#define LAB_OFFICIAL_FEEDBACK_H

#include "lab/lab.h"
#include "score/scope.h"

struct feedback_request {
    const char *folder; /* new or empty; it is written whole or not at all */
    bool with_ham;      /* a partial product gets legitimate mail too, not only what it was asked */
};

/* For the query's one product, or else for all, each in a folder of its name. Without dates it
 * covers a live test's last week; for all products, all since each one's last bundle. Gives a line
 * for each bundle. The time for a dispute runs from this. */
bool lab_feedback(lab_t *lab, const struct query *query, const struct feedback_request *request,
                  document_t *result, GError **error);

#endif
