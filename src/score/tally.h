/* tally.h - counts of right and wrong verdicts, and the scores that follow from them. */
#ifndef SCORE_TALLY_H
#define SCORE_TALLY_H

#include "score/method.h"
#include "score/stats.h"

/* The kinds of mail that differ in weight. Each scored mail is of exactly one. */
enum stratum {
    STRATUM_HAM,
    STRATUM_NEWSLETTER,
    STRATUM_SPAM,
    STRATUM_UNWANTED,
    STRATUM_COUNT
};

static inline bool stratum_is_spam(enum stratum stratum)
{
    return stratum >= STRATUM_SPAM;
}

struct count {
    uint64_t total, blocked;
};

static inline void count_verdict(struct count *count, bool blocked)
{
    count->total++;
    count->blocked += blocked;
}

struct count count_sum(struct count a, struct count b);

struct tally {
    struct count of[STRATUM_COUNT];
};

/* Percentages, NAN where undefined. */
struct scores {
    double catch_rate, fp_rate, final_score;
};

struct score_estimates {
    struct estimate catch_rate, fp_rate, final_score;
};

void tally_add(struct tally *sum, const struct tally *more);

/* Spam with unwanted mail, and ham with newsletters. */
struct count tally_spam(const struct tally *tally);
struct count tally_legitimate(const struct tally *tally);

uint64_t tally_mails(const struct tally *tally);

/* What the method calls ham. */
struct count tally_ham(const struct tally *tally, const struct method *method);

struct scores tally_scores(const struct tally *tally, const struct method *method);

/* The scores, with the intervals of the strata combined by estimate_add. effects holds each
 * stratum's design effect, as for estimate_rate. */
struct score_estimates tally_estimates(const struct tally *tally, const struct method *method,
                                       const double effects[STRATUM_COUNT]);

/* Percentages in which every mail weighs the same; NAN where undefined. */
struct retrieval {
    double spam_share, precision, recall, f1;
};

/* What its two rates give where spam_share percent of the mail is spam; with 0, in the tally. */
struct retrieval tally_retrieval(const struct tally *tally, double spam_share);

/* Exact comparisons, false where the score is undefined. */
bool tally_catch_rate_reaches(const struct tally *tally, const struct method *method,
                              milli_t least);
bool tally_final_score_reaches(const struct tally *tally, const struct method *method,
                               milli_t least);

#endif
