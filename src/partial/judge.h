/* judge.h - what the replies of a partial product mean. */
#ifndef PARTIAL_JUDGE_H
#define PARTIAL_JUDGE_H

#include "conf/partial_product.h"
#include "store/trials/evidence.h"
#include "store/trials/partial.h"

struct finding judge_reply(const struct partial_product *product, const struct reply *reply);

/* The same for a test point, where any code that is no refusal counts as a listing. */
struct finding judge_test_point(const struct partial_product *product, const struct reply *reply);

/* Derives the row from the lookups' findings. Its record of when and how they were asked stays. */
void judge_partial_trial(const struct partial_product *product, const struct evidence *evidence,
                         struct partial_row *row);

/* From the findings of the points that were asked. */
enum cause judge_health(const struct lookup points[TEST_POINT_COUNT]);

/* What a product's checks have shown so far. It starts as zeros. */
struct health_trend {
    uint32_t anchor; /* the last check that got replies */
    enum cause anchor_health, last_health;
    uint64_t target; /* of the last check */
};

/* Before judge_stretches. A check of another zone or URL says nothing of the earlier lookups. */
void trend_follow_target(struct health_trend *trend, const struct health_check *check);

/* Takes in the next check. Returns why the stretches in *voided are void, or CAUSE_NONE. */
enum cause judge_stretches(struct health_trend *trend, uint32_t number, enum cause health,
                           struct stretches *voided);

#endif
