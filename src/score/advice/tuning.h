/* tuning.h - what a product would do with another threshold, or other points for some rules. */
#ifndef SCORE_ADVICE_TUNING_H
#define SCORE_ADVICE_TUNING_H

#include "score/advice/rule_table.h"
#include "score/advice/threshold.h"
#include "score/results/results.h"

struct dialect {
    const char *name;         /* of its preset or its transport */
    const char *score_header; /* that gives it away; or NULL */
    int decimals;             /* of a score as it prints it; 0 if it prints it exactly */
    /* Lines for its settings, with {rule} and {points} to fill in, and the files that take them. */
    const char *threshold_file, *threshold_line;
    const char *rule_file, *rule_line; /* NULL if it has no rules */
};

/* NULL for any other product. */
const struct dialect *dialect_of(const struct results *results);

/* All three accept a NULL dialect, whose scores are exact. */

/* The distance between two neighbouring scores as printed; or 0. */
double dialect_step(const struct dialect *dialect);

/* A score as the filter would print it. */
double dialect_round(const struct dialect *dialect, double score);

/* A filter compares its threshold with the score before rounding. So to block all that it prints
 * as 6.0, it must be set to 5.95. */
double dialect_threshold(const struct dialect *dialect, double printed);

struct threshold_row {
    double threshold;
    struct tally tally;
};

/* Nothing is fitted for it, so it is on all the mail. */
struct what_if {
    bool is_asked;
    struct score_estimates scores, before;
    uint64_t newly[2][SIDE_COUNT]; /* mails that change their verdict: to passed, and to blocked */
};

/* The caller fills the first part. */
typedef struct tuning {
    const struct results *results; /* with points */
    double most_fp;                /* percent */
    double tried;                  /* a threshold; NAN for the product's own */
    const rule_table_t *table;     /* NULL if there are no changes */
    const GArray *changes;         /* of struct rule_change */

    const struct dialect *dialect;
    struct cutoff cutoff;
    struct threshold_advice advice; /* with the changes, as are the next two */
    struct what_if what_if;
    GArray *rows; /* of struct threshold_row, rising, on all the mail */
} tuning_t;

void tuning_work_out(tuning_t *tuning);
void tuning_clear(tuning_t *tuning);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tuning_t, tuning_clear)

#endif
