/* combination.h - a weighted vote of several products of one track, or of their sub-lists. */
#ifndef SCORE_ADVICE_COMBINATION_H
#define SCORE_ADVICE_COMBINATION_H

#include "score/advice/threshold.h"

enum {
    MOST_VOTERS = 32,
    MOST_FITTED_WEIGHT = 5
};

/* All the mail for which just these voters voted. */
struct ballot {
    uint32_t voters; /* bit i: voter i */
    double worth;    /* what blocking it adds to the score */
};

struct weights_task {
    const GArray *ballots;
    unsigned voter_count;
    uint32_t negative; /* the voters whose weights are 0 or less; the others' are 0 or more */
    int threshold;     /* 0 to fit that too */
    double voter_cost; /* what a voter must add to the score to be given any weight */
};

struct weights {
    int of[MOST_VOTERS];
    int threshold;
};

/* A local search from several starts. The same task gives the same result. */
struct weights weights_fit(const struct weights_task *task);

#define WHOLE_LIST (-1)

struct voter {
    char *name; /* "zen" or "zen:xbl" */
    const struct scope_product *product;
    int sublist;     /* its number, or WHOLE_LIST */
    uint64_t *votes; /* the mail that it blocked or listed */
};

typedef struct combination {
    const scope_t *scope;
    struct voter voters[MOST_VOTERS];
    unsigned count;
    struct weights weights;
    /* Sets of mail: where all have a verdict, where any failed, and where any said something. */
    uint64_t *judged, *flagged, *answered;
    uint64_t *deciders; /* by mail: that of the last list to vote for it, or else of the first */
} combination_t;

/* Without voters, and with a threshold of 1. Borrows the scope. */
combination_t *combination_new(const scope_t *scope);
void combination_free(combination_t *combination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(combination_t, combination_free)

/* Reads a voter's trials. There must be room for it. */
void combination_add(combination_t *combination, const struct scope_product *product, int sublist,
                     int weight);

/* "a*2 b wl*-1", without those that weigh nothing. The caller frees it. */
char *combination_describe(const combination_t *combination);

/* Scores it on a set of mail as if it were the product stand_in, which results borrows. */
void combination_results(const combination_t *combination, const uint64_t *mails,
                         const struct scope_product *stand_in, struct results *results);

struct fit {
    struct held_out held;
    /* What it is judged against: the voter that is best alone on the later mail, so that no vote is
     * advised which one of its members beats; NULL if it is better to block nothing. */
    const struct voter *rival;
    const struct voter *best; /* alone on all the mail; or NULL */
    uint64_t *later;          /* the caller frees it */
};

/* Replaces the weights with those that do best on the earlier mail, each of the sign that it had.
 * The threshold is fitted too, unless it is kept. With too little mail, they stay as they are. */
struct fit combination_fit(combination_t *combination, bool keep_threshold);

#endif
