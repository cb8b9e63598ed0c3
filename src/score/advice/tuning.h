/* tuning.h - what a product would do with another threshold, or other points for some rules. */
#ifndef SCORE_ADVICE_TUNING_H
#define SCORE_ADVICE_TUNING_H

#include "score/advice/point_fit.h"
#include "score/advice/threshold.h"
#include "score/results/results.h"

/* How a filter's settings say one thing. */
struct phrase {
    const char *place; /* for people */
    const char *file;  /* in a folder of settings; NULL if tune cannot write one */
    const char *line;  /* with {rule} and {points} to fill in; NULL if it has no such thing */
};

struct dialect {
    const char *name;         /* of its preset or its transport */
    const char *score_header; /* that gives it away; or NULL */
    int decimals;             /* of a score as it prints it; 0 if it prints it exactly */
    struct phrase threshold, rule;

    /* Other actions, whose thresholds must stay below and above that for spam. */
    struct phrase milder, harsher;
    double usual_milder;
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

    /* Mails that keep theirs only since no verdict shows what their new score gets. */
    uint64_t open;
};

/* The caller fills the first part. */
typedef struct tuning {
    const struct results *results; /* with points */
    double most_fp;                /* percent */
    double tried;                  /* a threshold; NAN for the product's own */
    const rule_table_t *table;     /* NULL if it names no rules */
    const GArray *changes;         /* of struct rule_change */
    const point_fit_t *fit;        /* or NULL. If it is a gain, the changes are its own. */

    const struct dialect *dialect;
    struct cutoff cutoff;
    struct threshold_advice advice; /* with the changes, as are the next two */
    struct what_if what_if;
    GArray *rows; /* of struct threshold_row, rising, on all the mail */
} tuning_t;

void tuning_work_out(tuning_t *tuning);

/* Whether the product as it is set has more false positives than the user allows. */
bool tuning_is_over_limit(const tuning_t *tuning);

/* Whether the threshold that it chose is one to set. */
bool tuning_has_advice(const tuning_t *tuning);

void tuning_clear(tuning_t *tuning);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tuning_t, tuning_clear)

#endif
