/* advice.h - which rules matter, where to set a threshold, and which products to put together.
 * All of it comes from the stored evidence; nothing is sent. */
#ifndef LAB_ADVICE_ADVICE_H
#define LAB_ADVICE_ADVICE_H

#include "lab/lab.h"
#include "lab/reading/scoring.h"
#include "report/report.h"

struct hits_request {
    struct scoring_request scoring;
    struct report_options options;
    const char *product; /* NULL will do if the run has one filter */
};

bool lab_hits(lab_t *lab, const struct hits_request *request, document_t *result, GError **error);

struct tune_request {
    struct scoring_request scoring;
    struct report_options options;
    const char *product;     /* as above */
    const double *most_fp;   /* percent; or NULL */
    const double *threshold; /* to try; or NULL */
    char **without;          /* names of rules; or NULL */
    char **scores;           /* "RULE=POINTS"; or NULL */
};

bool lab_tune(lab_t *lab, const struct tune_request *request, document_t *result, GError **error);

#endif
