/* results.h - a track's report, and the difference between two runs or products. */
#ifndef LAB_READING_RESULTS_H
#define LAB_READING_RESULTS_H

#include "lab/lab.h"
#include "report/report.h"
#include "score/grouping.h"

/* least_score is what every product must reach, or NULL. A summary is public in any case. */
bool lab_report(lab_t *lab, const struct query *query, struct report_options options,
                const double *least_score, document_t *result, GError **error);

struct diff_request {
    const char
        *names[2]; /* of two runs or two products; NULL where the query's products say enough */
    struct report_options options;
    bool all; /* list every change on a page too */
    bool fail_if_worse;
    const double *most_drop; /* of a product's final score between two runs; NULL for the usual */
    int64_t most_new[SIDE_COUNT]; /* mistakes that only b may have; negative for any number */
};

/* The query may name one product for both sides, or one for each. */
bool lab_diff(lab_t *lab, const struct query *query, const struct diff_request *request,
              document_t *result, GError **error);

#endif
