/* throttle.c - the window, the rate, the quota, and when to give up. */
#include "partial/throttle.h"

#define FIRST_BACKOFF (100 * MILLISECOND)
#define LONGEST_BACKOFF (30 * SECOND)
#define LONGEST_PAUSE MINUTE /* a server that asks for more has run out of quota */
#define QUOTA_PAUSE HOUR     /* if it does not say for how long */
#define PROBE_INTERVAL SECOND
#define TIMER_SLACK (5 * MILLISECOND) /* made up for, so that a high rate is reached */

enum {
    FAILURES_TO_GIVE_UP = 20,
    NARROWEST_SHARE = 8, /* random loss must not shut the window altogether */
};

struct throttle throttle_start(const struct partial_product *product, struct quota quota)
{
    return (struct throttle){ .product = product, .quota = quota, .window = product->concurrency };
}

bool throttle_is_spent(struct throttle *throttle, bool is_test, usec_t now, uint32_t today)
{
    const struct partial_product *product = throttle->product;
    unsigned reserve = is_test ? 0 : test_point_count(product);

    if (today > throttle->quota.day)
        throttle->quota = (struct quota){ today, 0 };
    return now < throttle->spent_until ||
           (product->daily_limit > 0 && throttle->quota.used + reserve >= product->daily_limit);
}

static bool is_down(const struct throttle *throttle, usec_t now)
{
    return throttle->failures >= FAILURES_TO_GIVE_UP &&
           now - throttle->failing_since >= throttle->product->give_up_after;
}

bool throttle_has_given_up(const struct throttle *throttle, usec_t now)
{
    if (throttle->rate_limited) /* which ends as a used-up quota, and leaves the rest pending */
        return false;
    return is_down(throttle, now) && (throttle->open > 0 || now < throttle->next_send ||
                                      now - throttle->last_sent < PROBE_INTERVAL);
}

usec_t throttle_wait(const struct throttle *throttle, usec_t now)
{
    return throttle->open >= throttle->window ? -1 : MAX(throttle->next_send - now, 0);
}

void throttle_note_sent(struct throttle *throttle, usec_t now)
{
    throttle->open++;
    throttle->quota.used++;
    throttle->last_sent = now;
    throttle->next_send = MAX(throttle->next_send, now - TIMER_SLACK) + throttle->product->interval;
}

void throttle_note_dropped(struct throttle *throttle)
{
    throttle->open--;
}

void throttle_note_unsent(struct throttle *throttle)
{
    throttle->open--;
    throttle->quota.used -= throttle->quota.used > 0;
}

/* Requests that were already under way at the last shrinking tell nothing new. */
static void shrink_window(struct throttle *throttle, usec_t sent, usec_t now)
{
    unsigned narrowest = MAX(throttle->product->concurrency / NARROWEST_SHARE, 1);

    if (sent < throttle->shrunk_at)
        return;
    throttle->window = MAX(throttle->window / 2, narrowest);
    throttle->shrunk_at = now;
}

static usec_t doubled(usec_t first, unsigned times)
{
    return MIN(first << MIN(times, 16), LONGEST_BACKOFF);
}

static void note_failure(struct throttle *throttle, usec_t sent)
{
    if (throttle->failures++ == 0)
        throttle->failing_since = sent;
}

static usec_t pause_all(struct throttle *throttle, usec_t pause, usec_t now)
{
    if (pause > LONGEST_PAUSE) {
        throttle->spent_until = now + pause;
        throttle->failures = 0;
    } else {
        throttle->next_send = MAX(throttle->next_send, now + pause);
    }
    return 0;
}

usec_t throttle_note_reply(struct throttle *throttle, const struct reply *reply, enum cause cause,
                           unsigned failures, usec_t now)
{
    usec_t sent = now - reply->latency;

    throttle->open--;
    throttle->rate_limited = cause == CAUSE_RATE_LIMITED;
    switch (cause) {
    case CAUSE_OVER_QUOTA:
        return pause_all(
            throttle, reply->retry_after > LONGEST_PAUSE ? reply->retry_after : QUOTA_PAUSE, now);
    case CAUSE_RATE_LIMITED:
        note_failure(throttle, sent);
        shrink_window(throttle, sent, now);
        if (is_down(throttle, now))
            return pause_all(throttle, QUOTA_PAUSE, now);
        return pause_all(throttle,
                         reply->retry_after ? reply->retry_after : doubled(SECOND, failures), now);
    case CAUSE_TIMEOUT:
        note_failure(throttle, sent);
        shrink_window(throttle, sent, now);
        return 0;
    case CAUSE_NO_CONNECTION:
    case CAUSE_SERVFAIL:
    case CAUSE_REFUSED:
    case CAUSE_REFERRAL:
    case CAUSE_SERVER_ERROR:
        note_failure(throttle, sent);
        return reply->retry_after ? pause_all(throttle, reply->retry_after, now)
                                  : doubled(FIRST_BACKOFF, failures);
    case CAUSE_TLS:
    case CAUSE_REFUSAL_CODE:
    case CAUSE_ERROR_REPLY:
        note_failure(throttle, sent);
        return -1;
    default: /* an answer, or at least a reply that other conditions might understand */
        throttle->answers++;
        throttle->failures = 0;
        throttle->window = MIN(throttle->window + 1, throttle->product->concurrency);
        return -1;
    }
}
