/* rule_weights.c - the store's rule hits hold points. What the filter's settings give a rule is
 * read from the evidence of two trials: those in which it gave its fewest points and its most. */
#include "lab/advice/parts.h"

#include "relay/dossier.h"
#include "relay/rules/rule_list.h"

#include <math.h>

/* Without evidence, the weight that the rule has. */
static double weight_in(const struct results *results, const struct rule *rule, mail_id mail)
{
    const struct full_product *product = results->product->settings->full;
    g_auto(dossier_t) dossier =
        dossier_read(results->scope->txn, product_trial(results->product, mail));
    struct full_verdict verdict = dossier_judge(&dossier, product);
    g_auto(rule_list_t) list =
        applied_rules(&verdict, dossier.sent ? span_of_bytes(dossier.sent) : span_of(""), product);
    const struct rule_hit *hit = rule_list_find(&list, span_of(rule->name));

    return hit ? hit->weight : rule->weight;
}

unsigned rule_weights_read(rule_table_t *table)
{
    const struct product *product = table->results->product->settings;
    unsigned known = 0;

    for (guint i = 0; i < table->rules->len; i++) {
        struct rule *rule = rule_at(table, i);

        if (product && product->full && !isnan(rule->least)) {
            double weight = weight_in(table->results, rule, rule->least_at);

            rule->weight = weight == weight_in(table->results, rule, rule->most_at) ? weight : NAN;
        }
        known += !isnan(rule->weight);
    }
    return known;
}
