/* advice.h - the pages of hits, tune and combine, and what they have in common. */
#ifndef REPORT_ADVICE_ADVICE_H
#define REPORT_ADVICE_ADVICE_H

#include "page/json_put.h"
#include "report/figure.h"
#include "report/report.h"
#include "score/advice/combination.h"
#include "score/advice/rule_table.h"
#include "score/advice/threshold.h"
#include "score/advice/tuning.h"

/* As JSON, this is a line for each rule. */
void hits_write(GString *out, const rule_table_t *table, const GPtrArray *warnings,
                const struct report_options *options);

/* The rules behind each product's false positives, for a private report. */
void section_blamed_rules(page_t *page, enum block heading, const GPtrArray *products);
void put_blamed_rules(json_object *object, const struct results *results);

/* As CSV, this is the table alone. */
void tune_write(GString *out, const tuning_t *tuning, const GPtrArray *warnings,
                const struct report_options *options);

struct setting {
    const struct phrase *phrase;
    char *line;
    size_t points_at; /* in the line */
};

/* Of struct setting: all that a filter must be told to do as tune foretells. It is empty if the
 * settings are best kept. The caller frees the array. */
GArray *tuning_settings(const tuning_t *tuning);
void section_filter_settings(page_t *page, const tuning_t *tuning);

/* Of a fit of points: its finding, which the caller frees; its figures and reasons; its JSON. */
char *point_fit_describe(const point_fit_t *fit);
void section_point_fit(page_t *page, const point_fit_t *fit, const scope_t *scope);
void put_point_fit(json_object *object, const point_fit_t *fit);

/* fit is NULL if the weights were typed. JSON has the fields of a product; after a fit, for the
 * later mail. CSV is one row of the scores. */
void combine_write(GString *out, const combination_t *combination, const struct fit *fit,
                   const GPtrArray *warnings, const struct report_options *options);

/* Of text: the lines for main.cf. There are none unless every voter with a weight is a DNS list of
 * sending addresses. The caller frees the array. */
GPtrArray *postscreen_settings(const combination_t *combination);

static inline bool advice_is_page(const struct report_options *options)
{
    return options->format == REPORT_TEXT || options->format == REPORT_HTML;
}

/* "mail" or "items", as in "the later mail". */
static inline const char *advice_matter(const scope_t *scope)
{
    return scope->of_items ? "items" : "mail";
}

/* With its title, the mail that it speaks of, and the warnings, which are text. */
page_t *advice_page_begin(GString *out, const struct report_options *options, const scope_t *scope,
                          const GPtrArray *warnings, const char *title, ...) G_GNUC_PRINTF(5, 6);

/* Adds the run, the method and the warnings. */
void put_advice_scope(json_object *object, const scope_t *scope, const GPtrArray *warnings);

/* A grid whose rows each take a name, and then score_cells. */
struct grid *scores_grid(const char *title, ...) G_GNUC_PRINTF(1, 2);

/* The two rows of figures on the later mail, under these names, and how the mail was split. */
void section_held_out(page_t *page, const scope_t *scope, const struct held_out *held,
                      const char *advised, const char *before);

/* A final score for a sentence. Two that really differ never look the same. */
struct figure score_beside(const struct score_estimates *scores,
                           const struct score_estimates *other, bool differ_really);

/* Each gives one sentence, which the caller frees. */
char *cutoff_describe(const struct cutoff *cutoff, const char *product);
char *why_no_advice(const scope_t *scope, const struct held_out *held);

#endif
