/* report.h - scoring one track's products. */
#ifndef LAB_READING_REPORT_H
#define LAB_READING_REPORT_H

#include "lab/reading/scoring.h"
#include "report/report.h"

struct report_request {
    struct scoring_request scoring;
    enum track_kind track;
    bool public_only;    /* a summary is public in any case */
    const char *product; /* for a vendor's own report; else NULL */
    struct report_options options;
    const double *least_score; /* that every product must reach, or NULL */
};

bool lab_report(lab_t *lab, const struct report_request *request, document_t *result,
                GError **error);

#endif
