/* partial_result.h - a partial solution's results, and what it adds to others of its group. */
#ifndef SCORE_RESULTS_PARTIAL_RESULT_H
#define SCORE_RESULTS_PARTIAL_RESULT_H

#include "conf/partial_product.h"
#include "score/results/catches.h"
#include "score/results/holding.h"
#include "score/results/ranking.h"

struct spread {
    uint64_t count; /* if 0, the rest has no meaning */
    usec_t median, p95;
};

/* Mails, by side. */
struct hits {
    uint64_t on[SIDE_COUNT];
};

/* Distinct items that were answered, and those among them that were ever listed. */
struct item_coverage {
    uint64_t answered, listed;
};

/* A listed item in ham or newsletters. It comes from mail: keep it out of public reports. */
struct costly_item {
    char *item;
    uint64_t ham, newsletters; /* the mails in which it was listed */
    uint64_t alone;            /* of those, the ones with no other listed item */
    mail_id example;
};

struct partial_result {
    struct results results; /* first, so that a ranking can hold it */

    uint64_t outcomes[PARTIAL_OUTCOME_COUNT];
    uint64_t causes[CAUSE_COUNT]; /* of the unanswered */
    uint64_t old_mail, item_limit, without_queries;
    bool sees_urls; /* and not just their hashes */

    /* An allowlist blocks nothing; this is the mail that it vouches for. */
    bool allowlist;
    uint64_t vouched[CATEGORY_COUNT];

    const struct sublist *sublists;
    unsigned sublist_count;
    struct hits sublist_hits[MAX_SUBLISTS];

    bool has_items;
    struct item_coverage items[SIDE_COUNT];
    GPtrArray *costly;       /* of struct costly_item; empty in a public report */
    struct holding *holding; /* with has_items in a live run, unless it is an allowlist */

    bool may_rest_on_shared;
    catches_t *catches; /* with that, or with has_items unless it is an allowlist; else NULL */

    struct spread latency;
    uint64_t rechecked; /* missed spam that was asked about again */
    struct spread time_to_list;

    struct hits alone; /* what all others of its group's gains_members let through */
};

/* with_items also counts distinct items, which means reading every lookup. */
struct partial_result *partial_result_read(const scope_t *scope,
                                           const struct scope_product *product, bool with_items);
void partial_result_free(struct partial_result *result);

/* The rest is in gains.c. The ranked lists that judged half as much mail as the second fullest, so
 * that one list's sample does not shrink the test of all. The caller frees the array. */
GPtrArray *gains_members(const struct ranking *ranking);

/* Sets alone in each ranked product. */
void count_lone_hits(const struct ranking *ranking);

/* What both blocked. */
struct hits partial_overlap(const struct results *a, const struct results *b);

/* One step in building a set of lists, in which a mail is blocked if any list blocks it. */
struct gain {
    const struct partial_result *added; /* the list that gives the best score */
    struct hits more, so_far;
    struct tally tally; /* of the set so far, on the mail that every member judged */
};

/* Of struct gain: the first most steps, or none without two members. The caller frees it. */
GArray *gains_find(const struct ranking *ranking, guint most);

#endif
