/* rule_list.h - the rules that a filter says it applied, read from the ways in which filters write
 * them. No I/O. */
#ifndef RELAY_RULES_RULE_LIST_H
#define RELAY_RULES_RULE_LIST_H

#include "conf/pattern.h"
#include "relay/judge.h"
#include "store/trials/rule_hits.h"

/* Of one trial. Further rules, and longer names, are passed over. */
enum {
    RULES_MAX = 1000,
    RULE_NAME_MAX = 128
};

/* Declare it with g_auto, from rule_list_new. */
typedef struct rule_list {
    bool is_known;    /* the filter named its rules, or said that none applied */
    double threshold; /* that it names, or NAN */
    GArray *hits;     /* of struct rule_hit, each rule once */
    GStringChunk *names;
} rule_list_t;

rule_list_t rule_list_new(void);
void rule_list_clear(rule_list_t *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rule_list_t, rule_list_clear)

/* The points of a rule that is there already are added to its own. */
void rule_list_add(rule_list_t *list, struct rule_hit hit);

/* The hit of the rule of that name, or NULL. */
struct rule_hit *rule_list_find(const rule_list_t *list, struct span name);

/* Reads a header's value in any of these layouts:
 *
 *   Yes, score=6.1 required=5.0 tests=A,B autolearn=no     also tests=[A=1.5, B=4.6]
 *   default: True [6.10 / 15.00]; A(1.50)[]; B(4.60)[x]
 *   * 1.5 A Description * 4.6 B Description
 *   A, B=4.6; C(1.5) D (2)
 *
 * With a pattern, each match of it, or of its first group, is read so. */
void rule_list_read(rule_list_t *list, const char *text, const struct pattern *pattern);

/* Reads the table of SpamAssassin's report, or the "Symbol:" lines that rspamc prints. The table
 * rounds its points, so a line "tests=A=1.274,B=0.001" below it takes its place. */
void rule_list_read_lines(rule_list_t *list, const char *text);

/* Takes from other the points that list lacks. */
void rule_list_complete(rule_list_t *list, const rule_list_t *other);

/* Those of a trial, from the event that settled it. sent is the header as the product got it. */
rule_list_t applied_rules(const struct full_verdict *verdict, struct span sent,
                          const struct full_product *product);

#endif
