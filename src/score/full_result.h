/* full_result.h - a full solution's results, with its rejections, delay and award. */
#ifndef SCORE_FULL_RESULT_H
#define SCORE_FULL_RESULT_H

#include "score/award.h"
#include "score/learning.h"

enum {
    REJECTION_STEPS = SMTP_STEP_END_OF_DATA + 1
};

struct full_result {
    struct results results; /* first, so that a ranking can hold it */

    uint64_t outcomes[FULL_OUTCOME_COUNT];
    uint64_t rejections[REJECTION_STEPS][REJECTION_CAUSE_COUNT];
    uint64_t legitimate_vanished;
    uint64_t late, duplicates, side_door;
    uint64_t old_mail; /* whose copy showed its age */

    struct delay delay;
    double pace; /* first attempts a second, while the lab was sending; NAN if unknown */

    struct learning learning;
    const struct award *award; /* or NULL */
};

/* It has no award yet. */
struct full_result *full_result_read(const scope_t *scope, const struct scope_product *product);
void full_result_free(struct full_result *result);

/* The highest award that it earns, or NULL. */
const struct award *full_result_award(const struct full_result *result);

/* As award_lacks. */
char **full_result_lacks(const struct full_result *result, const struct award *award);

#endif
