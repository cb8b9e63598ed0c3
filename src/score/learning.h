/* learning.h - what a full product was taught, and how its verdicts went as the mail came in. */
#ifndef SCORE_LEARNING_H
#define SCORE_LEARNING_H

#include "score/results.h"
#include "store/trials/lesson.h"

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

/* results are finished. last_trial is when the latest of them began. */
struct learning learning_read(const struct results *results, usec_t last_trial);

/* Why its figures say nothing of the product, as results.barred has it; or NULL. */
const char *learning_obstacle(const struct learning *learning, const struct results *results);

#endif
