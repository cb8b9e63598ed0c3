/* excused.c - which rule each gap excuses, and the verdict without it. */
#include "relay/rules/excused.h"

#include "base/gap.h"
#include "mail/scan.h"
#include "relay/answer.h"
#include "relay/rules/rule_list.h"

#include <math.h>

/* rspamd's stock score for "add header". */
#define RSPAMD_MARKS_AT 6.0

static const struct {
    enum gap gap;
    const char *rule;
} excuses[] = {
    { GAP_AGE, "DATE_IN_PAST" },        { GAP_CLIENT, "ONCE_RECEIVED" },
    { GAP_CLIENT, "RCVD_NO_TLS_LAST" }, { GAP_CLIENT, "HFILTER_HOSTNAME_UNKNOWN" },
    { GAP_CLIENT, "RCVD_ILLEGAL_IP" }, /* SpamAssassin's, for the 0.0.0.0 of XCLIENT */
};

bool rule_is_excused(unsigned gaps, struct span name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(excuses); i++)
        if (gaps_have(gaps, excuses[i].gap) && span_is(name, excuses[i].rule))
            return true;
    return false;
}

char *excused_in_reply(unsigned gaps, struct span reply)
{
    g_autoptr(GString) names = g_string_new(NULL);

    if (span_contains(reply, "\"action\":\"no action\"") ||
        span_contains(reply, "\"action\":\"greylist\""))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(excuses); i++)
        if (gaps_have(gaps, excuses[i].gap) && span_contains(reply, excuses[i].rule))
            g_string_append_printf(names, "%s\"%s\"", names->len > 0 ? "," : "", excuses[i].rule);
    return names->len > 0 ? g_strdup_printf("{\"symbols_disabled\":[%s]}", names->str) : NULL;
}

/* rspamd names only the threshold of its harshest action. That is the one for marking if a mail
 * has reached it and is merely marked; else this is NAN. */
static double known_threshold(const struct full_verdict *verdict, double named,
                              const struct full_product *product)
{
    if (!isnan(product->threshold))
        return product->threshold;
    return verdict->row.score >= named &&
                   !span_contains(answer_text(verdict->decider), "Action: reject")
               ? named
               : NAN;
}

void verdict_excuse(struct full_verdict *verdict, unsigned gaps, struct span sent,
                    const struct full_product *product)
{
    struct full_row *row = &verdict->row;

    if (gaps == 0 || !(row->flags & FULL_HAS_SCORE))
        return;

    g_auto(rule_list_t) list = applied_rules(verdict, sent, product);
    double known = known_threshold(verdict, list.threshold, product), given = row->score;
    double threshold = isnan(known) ? RSPAMD_MARKS_AT : known;

    for (guint i = 0; i < list.hits->len; i++) {
        struct rule_hit hit = g_array_index(list.hits, struct rule_hit, i);

        /* Rounded, or 6.1 less 0.1 might fall short of 6. */
        if (hit.points > 0 && rule_is_excused(gaps, hit.name))
            row->score = round((row->score - hit.points) * 1e6) / 1e6;
    }
    if (row->outcome == FULL_MARKED && given >= threshold && row->score < threshold) {
        row->outcome = FULL_PASSED;
        row->flags |= isnan(known) ? FULL_STOCK_THRESHOLD : 0;
        verdict->condition = NULL;
        verdict->reason = "it was marked only for its age, or for what was not recorded";
    }
}
