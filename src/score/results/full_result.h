/* full_result.h - a full solution's results: what it was taught, its rejections and delay, and its
 * award. */
#ifndef SCORE_RESULTS_FULL_RESULT_H
#define SCORE_RESULTS_FULL_RESULT_H

#include "base/gap.h"
#include "score/results/results.h"
#include "score/tally.h"
#include "store/trials/lesson.h"

/* What an award is judged on. */
struct candidate {
    const struct tally *tally;
    const struct delay *delay;
    const char *obstacle; /* as results_doubt gives it */
};

/* One phrase for each condition that is not met, so none if the award is earned.
 * The caller frees the result with g_strfreev. */
char **award_lacks(const struct award *award, const struct method *method,
                   const struct candidate *candidate);

/* How many of the scored mails have a copy with each gap. */
void gaps_count(const scope_t *scope, uint64_t counts[GAP_COUNT]);

/* The highest award earned, or NULL. */
const struct award *award_earned(const struct method *method, const struct candidate *candidate);

/* The lowest award that asks for a final score, or NULL. */
const struct award *award_by_final_score(const struct method *method);

/* The least ham on which a faultless product can show, with 95 % confidence, that its false
 * positives would not cost it that award; 0 if no amount can or none is needed. */
uint64_t award_ham_needed(const struct method *method);

enum {
    CURVE_PARTS = 10
};

/* One of the equal parts of its scored mail, by arrival. */
struct curve_point {
    uint64_t taught; /* lessons that came before the part's first mail */
    struct count mails[SIDE_COUNT];
    double area_above; /* (1-ROCA) % of this part and all before it, as TREC draws it; or NAN */
};

struct learning {
    bool is_trained; /* it has had a lesson, in this run or, if it is a daemon, in an earlier one */
    uint64_t results[LESSON_RESULT_COUNT];
    uint64_t taught[SIDE_COUNT];   /* lessons in this run that did not fail */
    uint64_t familiar[SIDE_COUNT]; /* in a split: scored mail of a campaign that it was taught */
    uint64_t foreknown;            /* scored mail that an earlier run had taught it */
    struct curve_point curve[CURVE_PARTS];
    unsigned parts; /* 0 unless this run taught it */
};

/* Call it after results_finish. last_trial is when the latest of its trials began. */
struct learning learning_read(const struct results *results, usec_t last_trial);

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
    uint64_t by_stock_threshold;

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
