/* advice.h - which rules matter, where to set a threshold, and which products to put together.
 * All of it comes from the stored evidence; nothing is sent. */
#ifndef LAB_ADVICE_ADVICE_H
#define LAB_ADVICE_ADVICE_H

#include "lab/lab.h"
#include "report/report.h"

/* For these two, the query need name no product if the run has one filter. */
bool lab_hits(lab_t *lab, const struct query *query, const struct report_options *options,
              document_t *result, GError **error);

struct tune_request {
    struct report_options options;
    const double *most_fp;   /* percent; or NULL */
    const double *threshold; /* to try; or NULL */
    char **without;          /* names of rules; or NULL */
    char **scores;           /* "RULE=POINTS"; or NULL */
    bool fit;                /* the points */
    const double *changes;   /* how many the fit may make; or NULL */
    const char *out;         /* a new folder for the settings; or NULL */
};

bool lab_tune(lab_t *lab, const struct query *query, const struct tune_request *request,
              document_t *result, GError **error);

struct combine_request {
    struct report_options options;
    const char *vote;        /* "a*2 b zen:xbl wl*-1". A fit may have "", for all of a track. */
    const double *threshold; /* or NULL: 1, or that which a fit finds */
    bool fit;
};

/* The track is that of the products named, else partial if the run has it. */
bool lab_combine(lab_t *lab, const struct query *query, const struct combine_request *request,
                 document_t *result, GError **error);

#endif
