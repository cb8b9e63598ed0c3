/* period_diff.h - one period against another: each product's scores in both. */
#ifndef REPORT_PERIOD_DIFF_H
#define REPORT_PERIOD_DIFF_H

#include "report/report.h"
#include "score/scope.h"

/* The two have other mail, so no verdicts are paired and no change is tested. Adds that warning,
 * as text, to those given; CSV shows none of them. */
void period_diff_write(GString *out, const scope_t *a, const scope_t *b, GPtrArray *warnings,
                       const struct report_options *options);

#endif
