/* sections.h - the parts of a page that have one shape in both tracks.
 *
 * A part with nothing to say leaves no mark. One that takes a heading puts its title in that kind
 * of block. Products come as an array of struct results, with at least one. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "page/page.h"
#include "report/figure.h"
#include "report/report.h"
#include "score/assessment.h"

/* A table that sets each product against every other stops at so many. JSON has them all. */
#define MOST_SIDE_BY_SIDE 20U

#define DISCLAIMER                                                                                 \
    "The method is modelled on VBSpam. This report is not a certification by Virus Bulletin."

#define ITEMS_ARE_NOT_MAIL                                                                         \
    "These are rates on a set of items, each counted once, and say nothing of rates on mail."

static inline enum precision precision_of(const scope_t *scope)
{
    return scope_is_official(scope) ? AS_OFFICIAL : AS_SUPPORTED;
}

/* In sections/frame.c. The lab's note, or NULL. A vendor does not get it, as it may speak of the
 * others. */
const char *provenance_note(const scope_t *scope);

/* SHA-256, in hex, of how the run's mail was shaped and of today's settings of the products shown.
 * The caller frees it. */
char *provenance_settings_digest(const scope_t *scope);

page_t *section_opening(GString *out, const scope_t *scope, const struct report_options *options,
                        const char *title, const char *note);
void section_warnings(page_t *page, const scope_t *scope, const GPtrArray *warnings);
char *left_out_describe(const scope_t *scope); /* "" if no mail is; the caller frees it */
void put_method_fact(struct grid *facts, const method_t *method); /* its weights and limits */
void section_method(page_t *page, const scope_t *scope, const struct report_options *options);

/* In sections/scores.c. A grid of products, and the name, rank and scores that begin a ranking's
 * row; the caller adds its own columns and cells. */
struct grid *products_grid(void);
struct grid *ranking_grid(void);
void number_columns(struct grid *grid, ...) G_GNUC_NULL_TERMINATED; /* their titles */
void score_columns(struct grid *grid);
void ranking_cells(struct grid *grid, const struct results *results);
void count_cell(struct grid *grid, uint64_t count);
void score_cells(struct grid *grid, const struct score_estimates *scores, enum precision precision);

/* Make the last cell lead to the product's trials, or to its mistakes, of a category or of any. */
void link_trials(struct grid *grid, const struct results *results, const char *category);
void link_mistakes(struct grid *grid, const struct results *results, const char *category);
void link_blocked(struct grid *grid, const struct results *results, const char *category);

/* To the mail of that side on which only the winner is right, if the two are of one run. */
void link_contest(struct grid *grid, const struct results *winner, const struct results *loser,
                  enum side side);

/* The categories of a side, as a search takes them. */
const char *side_categories(enum side side);

void section_ranking_note(page_t *page, const method_t *method);
void section_plot(page_t *page, enum block heading, const struct ranking *ranking,
                  const struct award *award);
void section_categories_blocked(page_t *page, enum block heading, const GPtrArray *products);
void section_feeds(page_t *page, enum block heading, const GPtrArray *products);
void section_trend(page_t *page, enum block heading, const GPtrArray *products);

/* In sections/finding.c. A few sentences on who leads, and at what cost; NULL if none is ranked.
 * The caller frees them. */
char *lead_describe(const struct ranking *ranking);
void section_finding(page_t *page, const struct ranking *ranking, bool names_group,
                     bool with_costs);

/* In full/page.c and partial/page.c. */
void award_cell(struct grid *grid, const struct full_result *result);
void section_awards_explained(page_t *page, const struct ranking *ranking);
struct grid *vouching_grid(void);
void vouching_cells(struct grid *grid, const struct partial_result *allowlist);

/* In sections/statistics.c. */
void section_differences(page_t *page, enum block heading, const struct ranking *ranking);
void section_thresholds(page_t *page, enum block heading, const GPtrArray *products);

/* In sections/causes.c. There is at least one product. */
struct json_object;
void section_causes(page_t *page, enum block heading, const GPtrArray *products);
void put_causes(struct json_object *product, const struct results *results);

/* In sections/evidence.c. */
void section_outcomes(page_t *page, enum block heading, const GPtrArray *products);
void section_mistakes(page_t *page, enum block heading, const GPtrArray *products);
void section_campaigns(page_t *page, enum block heading, const GPtrArray *products);

#endif
