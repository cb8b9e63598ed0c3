/* applied_rules.h - which rules a filter applied in a trial, from the event that settled it. */
#ifndef RELAY_RULES_APPLIED_RULES_H
#define RELAY_RULES_APPLIED_RULES_H

#include "relay/judge.h"
#include "relay/rules/rule_list.h"

/* sent is the mail's header as the product got it. */
rule_list_t applied_rules(const struct full_verdict *verdict, struct span sent,
                          const struct full_product *product);

#endif
