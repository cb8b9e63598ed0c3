/* judge.c - from findings to a trial's outcome, and from test points to a product's health. */
#include "partial/judge.h"

#include "partial/lookup_types.h"

#include <math.h>

static struct finding judge(const struct partial_product *product, const struct reply *reply,
                            bool is_test)
{
    if (reply->failure != CAUSE_NONE)
        return finding_none(reply->failure);
    return lookup_ops_of(product->type)->judge(product, reply, is_test);
}

struct finding judge_reply(const struct partial_product *product, const struct reply *reply)
{
    return judge(product, reply, false);
}

struct finding judge_test_point(const struct partial_product *product, const struct reply *reply)
{
    return judge(product, reply, true);
}

static uint32_t saturated(int64_t value)
{
    return (uint32_t)CLAMP(value, 0, (int64_t)UINT32_MAX);
}

static void count_first_round(const struct lookup *lookup, struct partial_row *row)
{
    const struct finding *finding = &lookup->finding;

    row->items++;
    row->listed_items += finding->answer == ANSWER_LISTED;
    row->sublists |= finding->sublists;
    row->score = fmaxf(row->score, finding->score);
    if (finding->answer == ANSWER_NONE && row->cause == CAUSE_NONE)
        row->cause = (uint8_t)finding->cause;
    if (lookup->reply.failure == CAUSE_NONE && !lookup->reused) {
        row->flags |= PARTIAL_HAS_LATENCY;
        row->latency = MAX(row->latency, saturated(lookup->reply.latency));
    }
}

static void count_recheck(const struct lookup *lookup, struct partial_row *row)
{
    if (lookup->finding.answer != ANSWER_NONE)
        row->flags |= PARTIAL_RECHECKED;
    if (lookup->finding.answer == ANSWER_LISTED && !(row->flags & PARTIAL_LISTED_LATER)) {
        row->flags |= PARTIAL_LISTED_LATER;
        row->time_to_list = saturated((lookup->asked_at - row->asked_at + SECOND / 2) / SECOND);
    }
}

void judge_partial_trial(const struct partial_product *product, const struct evidence *evidence,
                         struct partial_row *row)
{
    *row = (struct partial_row){
        .asked_at = row->asked_at,
        .evidence = row->evidence,
        .asked = row->asked,
        .rechecked = row->rechecked,
        .passed_over = row->passed_over,
        .score = NAN,
        .cause = row->passed_over    ? row->passed_over
                 : evidence->problem ? CAUSE_UNREADABLE_MAIL
                                     : CAUSE_NONE,
        .flags = (row->flags & (PARTIAL_UNKNOWN_ORIGIN | PARTIAL_WITHOUT_QUERIES)) |
                 (product->allowlist ? PARTIAL_ALLOWLIST : 0) |
                 (evidence->over_limit || evidence->parser_limits ? PARTIAL_ITEM_LIMIT : 0),
    };
    for (size_t i = 0; i < evidence->count && !row->passed_over; i++) {
        if (evidence->lookups[i].round == 0)
            count_first_round(&evidence->lookups[i], row);
        else if (row->listed_items == 0 && row->cause == CAUSE_NONE)
            count_recheck(&evidence->lookups[i], row);
    }

    if (row->listed_items > 0) {
        row->outcome = PARTIAL_LISTED;
        row->cause = CAUSE_NONE;
    } else if (row->cause != CAUSE_NONE) {
        row->outcome = PARTIAL_UNANSWERED;
        row->score = NAN;
    } else {
        row->outcome = row->items > 0 ? PARTIAL_CLEAR : PARTIAL_NOTHING_TO_ASK;
    }
}

static enum cause point_health(enum test_point point, const struct lookup *lookup)
{
    if (!lookup->item)
        return CAUSE_NONE;
    if (lookup->finding.answer == ANSWER_LISTED)
        return point == TEST_CLEAR ? CAUSE_LISTS_EVERYTHING : CAUSE_NONE;
    if (lookup->finding.answer == ANSWER_CLEAR)
        return point == TEST_LISTED ? CAUSE_LIST_DEAD : CAUSE_NONE;

    switch (lookup->finding.cause) {
    case CAUSE_NODATA: /* what is left when a resolver strips loopback addresses */
        return point == TEST_LISTED ? CAUSE_RESOLVER_REWRITES : CAUSE_NONE;
    case CAUSE_REWRITTEN:
        return CAUSE_RESOLVER_REWRITES;
    case CAUSE_NO_RESOLVER:
        return CAUSE_NO_RESOLVER;
    case CAUSE_REFUSED:
    case CAUSE_REFUSAL_CODE:
    case CAUSE_ERROR_REPLY:
        return CAUSE_LIST_REFUSES;
    default:
        return CAUSE_LIST_UNREACHABLE;
    }
}

enum cause judge_health(const struct lookup points[TEST_POINT_COUNT])
{
    enum cause listed = point_health(TEST_LISTED, &points[TEST_LISTED]);
    enum cause clear = point_health(TEST_CLEAR, &points[TEST_CLEAR]);

    return cause_gravity(listed) >= cause_gravity(clear) ? listed : clear;
}

void trend_follow_target(struct health_trend *trend, const struct health_check *check)
{
    if (trend->target != 0 && trend->target != check->target)
        *trend = (struct health_trend){ .anchor = check->number };
    trend->target = check->target;
}

/* A fault may have begun right after the last good check, and may last until just before the next.
 * A check without replies shows neither health nor a fault, but two in a row leave nothing to
 * vouch for the stretch between them. */
enum cause judge_stretches(struct health_trend *trend, uint32_t number, enum cause health,
                           struct stretches *voided)
{
    const struct health_trend before = *trend;

    trend->last_health = health;
    if (health != CAUSE_LIST_UNREACHABLE) {
        trend->anchor = number;
        trend->anchor_health = health;
        *voided = (struct stretches){ MAX(before.anchor, 1), number };
        return health;
    }
    if (before.anchor_health != CAUSE_NONE) {
        *voided = (struct stretches){ number, number };
        return before.anchor_health;
    }
    *voided = (struct stretches){ number - 1, number - 1 };
    return before.last_health;
}
