/* judge.h - a full trial's outcome, from its events and the product's settings alone. */
#ifndef RELAY_JUDGE_H
#define RELAY_JUDGE_H

#include "conf/settings.h"
#include "store/trials/journal.h"

struct full_verdict {
    struct full_row row;                      /* all but last_event */
    const struct full_event *decider;         /* the return or the reply that settled it, or NULL */
    const struct header_condition *condition; /* of spam_if, if one marked it */
    const char *reason;                       /* as in struct reading */
};

/* events are oldest first. sent is the mail's header as the product got it, without what the lab
 * put on top; it is read only if there is a return, or an answer that may be the mail. */
struct full_verdict judge_full(const GPtrArray *events, struct span sent,
                               const struct full_product *product);

/* Whether the product took or rejected the mail. Any other end is a failure, and is tried again. */
bool attempt_is_answered(enum smtp_result result, enum smtp_step step, bool origin_told);

/* The step and the reply, on one line. The caller frees it. */
char *attempt_describe_end(const struct full_event *end);

/* What a 5xx reply blames. text follows the code, and may start with an enhanced status code. */
enum rejection_cause rejection_cause(enum smtp_step step, int code, const char *text);

#endif
