/* award.h - which award a result earns, and what it lacks for the others. */
#ifndef SCORE_AWARD_H
#define SCORE_AWARD_H

#include "score/tally.h"

struct candidate {
    const struct tally *tally;
    const struct delay *delay;
    const char *obstacle; /* as results_obstacle gives it */
};

/* One phrase for each condition that is not met, so none if the award is earned.
 * The caller frees the result with g_strfreev. */
char **award_lacks(const struct award *award, const struct method *method,
                   const struct candidate *candidate);

/* The highest award earned, or NULL. */
const struct award *award_earned(const struct method *method, const struct candidate *candidate);

/* The lowest award that asks for a final score, or NULL. */
const struct award *award_by_final_score(const struct method *method);

/* The least ham on which a faultless product can show, with 95 % confidence, that its false
 * positives would not cost it that award; 0 if no amount can or none is needed. */
uint64_t award_ham_needed(const struct method *method);

#endif
