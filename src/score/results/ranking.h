/* ranking.h - whether two products differ, and products in order with a test of each pair. */
#ifndef SCORE_RESULTS_RANKING_H
#define SCORE_RESULTS_RANKING_H

#include "score/results/results.h"

/* On the mail of one side. */
struct contest {
    uint64_t mails;
    uint64_t only_a, only_b; /* what that product alone got right */
    uint64_t campaigns;      /* the causes in which one of the two did better */
    double p, adjusted_p;    /* of the sign-flip test, and after Holm's correction */
    bool is_unfair; /* a control that failed, or failed trials, could explain a difference */
};

struct comparison {
    const struct results *a, *b;
    struct contest on[SIDE_COUNT];
};

extern const char *const side_words[];

/* With fewer, no difference can reach the level of significance. */
#define LEAST_CAMPAIGNS 6

/* The two may be of different scopes. adjusted_p is left to comparisons_adjust. */
struct comparison comparison_of(const struct results *a, const struct results *b);

/* The family is every contest in which the two ever disagreed. */
void comparisons_adjust(struct comparison *comparisons, size_t count);

/* 1 if a is significantly better, -1 if b is; else, or if that is withheld, 0. */
int contest_winner(const struct contest *contest);

/* Whether they differ significantly, in a test that was unfair. */
bool contest_is_withheld(const struct contest *contest);
bool comparison_is_withheld(const struct comparison *comparison);

bool comparison_is_tie(const struct comparison *comparison);
bool comparison_has_mail(const struct comparison *comparison);

/* A sentence about the two, under these names. The caller frees it. */
char *comparison_describe(const struct comparison *comparison, const char *a, const char *b);

/* A rule that hit other mail, or gave other points, in b than in a. */
struct rule_move {
    char *rule;
    uint64_t gained[SIDE_COUNT], lost[SIDE_COUNT]; /* hits in b alone, and in a alone */
    uint64_t repointed;                            /* hits in both, with other points */
    uint64_t verdicts; /* of all those mails, the ones whose verdict changed */

    /* For the walk: the mail in which a has the rule, until it is found in b too. */
    mail_id in_a;
    double points_in_a;
};

/* In rule_moves.c. Of struct rule_move, those in most changed verdicts first. Two filters that
 * share no rule have none. The caller frees the array. */
GPtrArray *rule_moves(const struct results *a, const struct results *b);

struct ranking {
    const scope_t *scope;
    const char *group; /* of partial products: what they are shown of a mail; else NULL */
    bool allowlist;    /* its products block nothing, and so get no rank */

    GPtrArray *products; /* of struct results, borrowed: first those with a rank, best first */
    guint ranked;
    struct comparison *pairs; /* see ranking_pair */
};

/* For the group of a partial product with that shape; with NULL, for the full track. */
struct ranking *ranking_new(const scope_t *scope, const struct product_shape *shape);
void ranking_free(struct ranking *ranking);

/* Sorts the products and gives them ranks. */
void ranking_settle(struct ranking *ranking);

/* Then tests each pair of ranked products, with one correction over all the tests. */
void ranking_compare(struct ranking *ranking);

/* Of the products at two places, in either order; its a is the one above. NULL if they were not
 * compared, as one has no rank or they share no mail. */
const struct comparison *ranking_pair(const struct ranking *ranking, guint one, guint other);

/* The same of two ranked places, also if they share no mail. */
const struct comparison *ranking_places(const struct ranking *ranking, guint above, guint below);

/* What the mail that both judged says of a ranking's pair, from harmless to grave. */
enum order {
    ORDER_PLAIN,                /* the same as their places and their scores */
    ORDER_BY_SHARED_MAIL,       /* a does better there, though its score is not higher */
    ORDER_EQUAL_ON_SHARED_MAIL, /* though their scores differ */
    ORDER_UNTESTED,             /* there is no such mail */
    ORDER_REVERSED,             /* b does better there: in official ranks, or in a cycle */
};

enum order order_of_pair(const struct comparison *pair);

/* The first product with the rival that says most against its lead: by the order, then by an equal
 * rank, then by not being really beaten on either side. NULL unless two are ranked. */
const struct comparison *ranking_challenge(const struct ranking *ranking);

#endif
