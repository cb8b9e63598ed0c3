/* combine.h - scoring a weighted vote of products, or finding its weights. */
#ifndef LAB_ADVICE_COMBINE_H
#define LAB_ADVICE_COMBINE_H

#include "lab/lab.h"
#include "lab/reading/scoring.h"
#include "report/report.h"

struct combine_request {
    struct scoring_request scoring;
    struct report_options options;
    const char *vote;  /* "a*2 b zen:xbl wl*-1". A fit may have "", for all of a track. */
    const char *track; /* or NULL: that of the products named, else partial if the run has it */
    const double *threshold; /* or NULL: 1, or that which a fit finds */
    bool fit;
};

bool lab_combine(lab_t *lab, const struct combine_request *request, document_t *result,
                 GError **error);

#endif
