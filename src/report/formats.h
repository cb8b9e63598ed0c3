/* formats.h - the parts of a report that report.c puts together. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "page/json_put.h"
#include "report/report.h"
#include "score/advice/threshold.h"
#include "score/assessment.h"

struct warning {
    const char *code;    /* for programs: "unreliable" */
    const char *product; /* or NULL */
    char *text;          /* whole sentences, which do not name the product */
};

/* Of struct warning. The caller frees it. */
GPtrArray *warnings_empty(void);

/* Of struct warning, starting with those about the scope as a whole. The caller frees it. */
GPtrArray *warnings_new(const scope_t *scope, const struct report_options *options);

void warn(GPtrArray *warnings, const char *code, const struct results *about, const char *format,
          ...) G_GNUC_PRINTF(4, 5);

/* For people: each text begins with its products, so one that holds for several is given once. The
 * caller frees the array. */
GPtrArray *warnings_joined(const GPtrArray *warnings, const scope_t *scope);

/* A warning for each control that failed, and the member "fairness" with them all. */
void warn_of_controls(GPtrArray *warnings, const fairness_t *fairness);
void put_fairness(json_object *parent, const fairness_t *fairness);

/* Of places that rest on different mail, among the first products. */
void warn_of_order(GPtrArray *warnings, const struct ranking *ranking);

/* Adds "12 undelivered" to a list of causes, unless count is 0. */
void causes_add(GString *causes, uint64_t count, const char *cause);

/* Those that both tracks give for a product. causes says why its trials were flagged. */
void warn_of_results(GPtrArray *warnings, const struct results *results, const char *causes);

/* What each track adds: warnings, the top and the rest of a page, and members of the JSON. */
void full_warnings(GPtrArray *warnings, const assessment_t *assessment);
void full_rankings(page_t *page, const assessment_t *assessment);
void full_details(page_t *page, const struct ranking *ranking);
void full_json(json_object *root, const assessment_t *assessment,
               const struct report_options *options);

void partial_warnings(GPtrArray *warnings, const assessment_t *assessment);
void partial_rankings(page_t *page, const assessment_t *assessment);
void partial_details(page_t *page, const struct ranking *group);
void partial_json(json_object *root, const assessment_t *assessment,
                  const struct report_options *options);

/* Adds to the warnings, and sorts them. */
void screen_write(GString *out, const assessment_t *assessment, GPtrArray *warnings,
                  const struct report_options *options, const char *title);

struct step {
    const char *text;
    char *command; /* or NULL; the caller frees it */
    char *url;     /* likewise, the page of the console that does the same */
};

/* The first warning that calls for a step decides it. */
struct step next_step(const assessment_t *assessment, const GPtrArray *warnings,
                      const struct query *query);

/* What a whole report says in its sections, and one screen among its warnings. */
void warn_of_conditions(GPtrArray *warnings, const struct full_result *result, bool tells_of_award);
void warn_of_causes(GPtrArray *warnings, const struct results *results);

void report_csv(GString *out, const assessment_t *assessment, double spam_share);

/* In full/learning.c. A note on how products were reached and taught, where that is not the
 * method's own way; the section on lessons; and the member "training" of the report and of a
 * product. */
void put_conditions(page_t *page, const struct ranking *ranking);
void put_learning(page_t *page, const GPtrArray *products);
void put_run_training(json_object *root, const run_t *run);
void put_product_training(json_object *product, const struct full_result *result);

/* In full/classifier.c. Precision and its kin, as sections and as a product's member. */
void put_classifiers(page_t *page, const GPtrArray *products, double spam_share);
struct retrieval retrieval_of(const struct results *results, double spam_share);
void put_classifier(json_object *product, const struct results *results, double spam_share);

/* In results_json.c, for both tracks. The report's object, with all but its products. */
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

/* For a period of the live run: what the lab changed once it had begun. */
void warn_of_amendments(GPtrArray *warnings, const scope_t *scope);

#endif
