/* disagreement.h - which of two filters is better, where the labels cannot be trusted.
 *
 * Mail on which the two agree adds the same to both scores, whatever it really is. So a person need
 * only decide where they differ, and only a sample of that. */
#ifndef SCORE_RESULTS_DISAGREEMENT_H
#define SCORE_RESULTS_DISAGREEMENT_H

#include "score/results/results.h"

/* Undecided mail that one key decides. */
struct open_mail {
    mail_id first, last;
    uint32_t count;
};

/* The mail of one campaign on which they differ. */
struct question {
    mail_id campaign;
    struct open_mail open[2]; /* that a alone blocked, and that b alone did */
    uint64_t sender;          /* of its first mail; 0 if that tells nothing */
    uint32_t mails, undecided;
    uint32_t blocked[2][STRATUM_COUNT]; /* by a alone, and by b alone, under today's labels */
    double turn;                        /* the lowest is asked first */
};

typedef struct disagreement {
    GArray *questions; /* of struct question, in the order in which they are asked */
    uint64_t mails, undecided;

    /* The questions before the first open one. Others do not count, since whoever chooses the mail
     * to decide also chooses the winner. */
    guint answered;
    guint needed; /* how many of those it took to win the bet; 0 if it is not won */
    int winner;   /* 1 if a is better, -1 if b is; else 0 */

    /* What b would change, if the undecided mail is like that which was answered. */
    double more_blocked[SIDE_COUNT], gain;
    double variance; /* of the gain, from one mailbox to the next */
    double margin;   /* of the gain in this mailbox, at 95 %, for want of the other answers */
    bool is_sized;   /* enough is answered for these figures to be given */

    const struct control *unfair; /* withholds the winner; or NULL */
} disagreement_t;

/* The two are of one scope in the full track. A mail on which either failed is left out. */
disagreement_t *disagreement_new(const struct results *a, const struct results *b);
void disagreement_free(disagreement_t *disagreement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(disagreement_t, disagreement_free)

/* Of mail_id: the mails of a struct open_mail. The caller frees the array. */
GArray *disagreement_mails(const struct results *a, const struct results *b, mail_id first,
                           mail_id last);

/* Orders the questions, and works out the rest from them. all is the mail that they come from. */
void disagreement_settle(disagreement_t *disagreement, const struct tally *all,
                         const struct method *method, uint64_t seed);

/* A few sentences on where it stands, under these names. The caller frees them. */
char *disagreement_describe(const disagreement_t *disagreement, const char *a, const char *b);

#endif
