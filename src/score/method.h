/* method.h - how results are scored: which mail counts, what it weighs, and what earns an award. */
#ifndef SCORE_METHOD_H
#define SCORE_METHOD_H

#include "score/delay.h"

/* Weights and percentages are whole thousandths, so that thresholds can be compared exactly. */
typedef int64_t milli_t;

#define MILLI INT64_C(1000)
#define NO_LIMIT INT64_MIN

/* Any of the four numbers may be NO_LIMIT. */
struct award {
    const char *name;  /* "vbspam+" */
    const char *title; /* "VBSpam+" */
    milli_t least_final_score;
    milli_t least_catch_rate;
    int64_t most_false_positives;
    milli_t most_newsletter_rate;
    enum colour slowest[PERCENTILE_COUNT];
};

/* How the lab deals with vendors. No figure rests on this. */
struct procedure {
    usec_t withdrawal_notice;
    usec_t dispute_limit;     /* after a period's end, or its feedback */
    unsigned feedback_sample; /* the most mails of one category in a bundle */
};

typedef struct method {
    const char *name;
    const char *digest; /* SHA-256 of the file's values apart from its procedure, in hex */

    milli_t fp_penalty;
    milli_t unwanted_weight;
    bool newsletters_are_ham;
    milli_t newsletter_weight;
    milli_t newsletter_cap; /* the percentage of newsletters that can count as blocked */

    unsigned newsletters_per_subscription; /* 0 for no limit */
    unsigned false_positives_per_sender;   /* likewise */
    bool leave_out_own_domain;
    bool shared_verdict_decides;

    usec_t delay_limits[COLOUR_RED];

    struct award *awards; /* lowest first */
    size_t award_count;

    struct procedure procedure;

    struct reader *reader; /* owns all of this */
} method_t;

#endif
