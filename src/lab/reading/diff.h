/* diff.h - comparing two runs, or two products of one track. */
#ifndef LAB_READING_DIFF_H
#define LAB_READING_DIFF_H

#include "lab/reading/scoring.h"
#include "report/report.h"
#include "score/campaigns.h"

struct diff_request {
    struct scoring_request scoring;
    const char *names[2]; /* of two runs or two products; NULL where products says enough */
    char **products;      /* one for both sides, or one for each; or NULL */
    const char *track;    /* NULL if the two sides share only one */
    struct report_options options;
    bool all; /* list every change on a page too */
    bool fail_if_worse;
    int64_t most_new[SIDE_COUNT]; /* misses and false positives that only b may have; negative for
                                     any */
};

bool lab_diff(lab_t *lab, const struct diff_request *request, document_t *result, GError **error);

#endif
