/* feedback.h - vendors' private bundles: their results, and the mail that they misjudged. */
#ifndef LAB_OFFICIAL_FEEDBACK_H
#define LAB_OFFICIAL_FEEDBACK_H

#include "lab/reading/scoring.h"

struct feedback_request {
    /* Without dates, a live test's last week; for all products, all since each one's last bundle.
     */
    struct scoring_request scoring;
    const char *product; /* NULL for all, each in a folder of its name */
    const char *folder;  /* new or empty; it is written whole or not at all */
    bool with_ham; /* a partial product gets legitimate mail too, not only what it was asked */
};

/* Gives a line for each bundle. The time for a dispute runs from this. */
bool lab_feedback(lab_t *lab, const struct feedback_request *request, document_t *result,
                  GError **error);

#endif
