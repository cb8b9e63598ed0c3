/* results_json.h - the parts of the JSON report that have one shape in both tracks. */
#ifndef REPORT_RESULTS_JSON_H
#define REPORT_RESULTS_JSON_H

#include "page/json_put.h"
#include "report/report.h"
#include "score/assessment.h"
#include "score/threshold.h"

/* The report's object, with all but its products. */
json_object *scope_json(const scope_t *scope, const struct report_options *options,
                        const GPtrArray *warnings);

/* Adds the product's object to an array. */
json_object *put_results(json_object *products, const struct results *results);

/* key is [low, high], or null. */
void put_interval(json_object *parent, const char *key, struct estimate estimate);

/* The three scores, and their "intervals". */
void put_estimates(json_object *object, const struct score_estimates *scores);
void put_held_out(json_object *object, const struct held_out *held);

/* Fills the object with the contests and a sentence on them, under these names. */
void put_comparison(json_object *object, const struct comparison *comparison, const char *a,
                    const char *b);
void put_comparisons(json_object *parent, const struct ranking *ranking);

#endif
