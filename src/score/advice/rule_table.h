/* rule_table.h - the rules that one filter applied to the scored mail, and what each did. */
#ifndef SCORE_ADVICE_RULE_TABLE_H
#define SCORE_ADVICE_RULE_TABLE_H

#include "score/advice/threshold.h"

struct rule {
    char *name;
    uint64_t hits[SIDE_COUNT];  /* mails; a rule counts once in each */
    uint64_t wrong[SIDE_COUNT]; /* those of them that were misjudged */
    float least, most;          /* of its points; NAN if the filter never gave them */
    mail_id least_at, most_at;  /* mails that got those points */
    /* What the filter's settings give it; NAN if that is unknown. Its points on a mail are this
     * times a factor of the rule's own. The table takes points that never vary for the weight. */
    double weight;
    bool is_suspect; /* the test, and not the mail, may be what makes it hit */
    /* By whether the mail was blocked: the verdicts that would be the opposite without the rule,
     * and whether that is open for any of its hits. */
    uint64_t decided[2][SIDE_COUNT];
    bool is_open[2];
};

struct applied_rule {
    uint32_t rule : 31;   /* its place in the table */
    uint32_t decides : 1; /* the mail's verdict */
    float points;         /* NAN if unknown */
};

/* A mail for which the filter named its rules. */
struct ruled_mail {
    mail_id id;
    uint32_t count;
    size_t first; /* in applied */
};

typedef struct rule_table {
    const struct results *results;
    struct cutoff cutoff;
    double slack;                    /* by how much the filter rounds a score */
    bool is_rounded;                 /* it rounds the points too, so that they miss the score */
    GArray *rules, *mails, *applied; /* of the three structs above */
    uint64_t named[SIDE_COUNT];      /* how many mails it has */
    uint64_t unnamed[SIDE_COUNT]; /* mails with a verdict but no word on rules, as when rejected */
} rule_table_t;

/* Of a set of mail that has verdicts. Where the filter gives a rule's points on some mails only,
 * and they are always the same, they hold for the others too. Borrows results. */
rule_table_t *rule_table_new(const struct results *results, const uint64_t *mails);
void rule_table_free(rule_table_t *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rule_table_t, rule_table_free)

static inline struct rule *rule_at(const rule_table_t *table, guint place)
{
    return &g_array_index(table->rules, struct rule, place);
}

/* Of struct rule, those behind false positives first. The caller frees the array. */
GPtrArray *rule_table_sorted(const rule_table_t *table);

/* In any letter case. NULL comes with a usage error that suggests a name. */
const struct rule *rule_table_find(const rule_table_t *table, const char *name, GError **error);

/* The set of mail whose verdict the rule of that name decided. The caller frees it. */
uint64_t *rule_table_decided(const rule_table_t *table, const char *name);

/* SpamAssassin's S/O: its rate on spam, over the sum of its rates on spam and on the rest. */
double rule_spam_share(const rule_table_t *table, const struct rule *rule);

enum {
    OVERLAPS_KEPT = 5
};

struct overlap {
    const struct rule *other; /* NULL from where there are no more */
    uint64_t both[SIDE_COUNT];
};

/* For each rule by its place, OVERLAPS_KEPT in a row: the rules whose hits are most like its own,
 * by Jaccard's index. The caller frees the array. */
struct overlap *rule_table_overlaps(const rule_table_t *table);

/* Sets is_suspect in each rule. */
void rule_table_find_suspects(rule_table_t *table, const fairness_t *fairness);

struct rule_change {
    const struct rule *rule;
    double weight;
};

/* Changes points, as from cutoff_points, to the scores that the filter would reach with those
 * changes, or with NULL none, before it rounds them. A rule's weight must be known, unless the new
 * one is 0. */
void rule_table_change(const rule_table_t *table, const GArray *changes, double *points);

#endif
