/* excused.h - the rules that fire on a gap in a stored mail, whatever the copy says.
 *
 * Their points are taken off again. No I/O. */
#ifndef RELAY_RULES_EXCUSED_H
#define RELAY_RULES_EXCUSED_H

#include "relay/judge.h"

/* gaps is a set of enum gap. */
bool rule_is_excused(unsigned gaps, struct span name);

/* If a reply to /checkv2 blocks the mail and names such rules, the value of the request field
 * Settings that leaves them out; else NULL. The caller frees it. */
char *excused_in_reply(unsigned gaps, struct span reply);

/* Takes their points off the score, and the mark off a mail that owes it to them. */
void verdict_excuse(struct full_verdict *verdict, unsigned gaps, struct span sent,
                    const struct full_product *product);

#endif
