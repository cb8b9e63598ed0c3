/* rule_hits.h - the rules that a filter says it applied in each trial. They are derived from the
 * evidence, and stored so that a million trials can be counted in seconds. */
#ifndef STORE_TRIALS_RULE_HITS_H
#define STORE_TRIALS_RULE_HITS_H

#include "base/outcome.h"
#include "base/span.h"
#include "store/store.h"

struct rule_hit {
    struct span name;
    double points; /* NAN if the filter does not say */
    /* What the filter's settings give the rule, or NAN. The points are a multiple of it, as where a
     * rule hits twice. Only the evidence has it: it is not packed. */
    double weight;
};

/* Of one trial. It may have no hits: that is not the same as a filter that does not say. */
struct rule_hits {
    double threshold;   /* that the filter names beside its score, or NAN */
    struct span packed; /* one hit after the other, each rule once */
};

void rule_hit_pack(GString *out, struct rule_hit hit);
bool rule_hit_next(struct span *packed, struct rule_hit *hit);

/* NULL takes the record away. */
void rule_hits_put(txn_t *txn, struct trial trial, const struct rule_hits *hits);

/* False if the filter named no rules. The hits are borrowed. */
bool rule_hits_get(txn_t *txn, struct trial trial, struct rule_hits *hits);

/* name is in any letter case. */
bool rule_was_hit(txn_t *txn, struct trial trial, const char *name);

#endif
