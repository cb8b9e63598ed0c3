/* point_search.c - one rule at a time moves to the weight that raises the final score most.
 *
 * The final score jumps with each verdict, and a search on it would chase single mails. So here a
 * mail near the threshold counts as partly blocked. */
#include "score/advice/point_fit.h"

#include <math.h>

enum {
    STRETCHES = 4,
    LEAST_STRETCHES = 3, /* in which a move must help */
    LEAST_HITS = 20,     /* a rule with fewer is rare, as is one that hits under */
    RARE_ONE_IN = 1000,
    STEPS = 6,           /* each way */
    MOVES_PER_CHANGE = 2 /* a changed rule may move again, once others have */
};

#define STEP 0.5
#define LEAST_WEIGHT 0.1 /* at 0, SpamAssassin would turn off the rules that build on it */
#define THRESHOLD_STEP 0.1
#define BLUR 0.5           /* in points */
#define LEAST_DEVIATIONS 2 /* by which a move's gain must exceed chance */

struct sample {
    const struct ruled_mail *mail;
    usec_t arrived;
    double lead;  /* of its score over the threshold */
    double worth; /* of blocking it, to the final score */
    unsigned stretch;
};

struct hit {
    uint32_t sample;
    float factor; /* its points, over the rule's weight */
};

struct candidate {
    const struct rule *rule;
    GArray *hits; /* NULL for a rule that may not move */
    double weight;
};

struct search {
    GArray *samples;
    struct candidate *candidates, *end; /* by the rule's place */
    double spam_worth;
};

/* What a move adds to the final score. */
struct gain {
    double stretches[STRETCHES];
    double squares; /* of each mail's part in it */
};

struct move {
    struct candidate *candidate;
    double weight, gain;
};

static struct sample *sample_at(const struct search *search, guint place)
{
    return &g_array_index(search->samples, struct sample, place);
}

/* From 0 to 1: a half at the threshold, and 0.85 one BLUR above it. */
static double share_blocked(double lead)
{
    return (1 + lead / sqrt(BLUR * BLUR + lead * lead)) / 2;
}

static int earliest_first(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;

    return (a->arrived > b->arrived) - (a->arrived < b->arrived);
}

/* Each side by itself, since spam and ham are often collected at different times. */
static void cut_into_stretches(struct search *search)
{
    uint64_t totals[2] = { 0 }, seen[2] = { 0 };

    g_array_sort(search->samples, earliest_first);
    for (guint i = 0; i < search->samples->len; i++)
        totals[sample_at(search, i)->worth > 0]++;
    for (guint i = 0; i < search->samples->len; i++) {
        bool is_spam = sample_at(search, i)->worth > 0;

        sample_at(search, i)->stretch = (unsigned)(seen[is_spam]++ * STRETCHES / totals[is_spam]);
    }
}

static void take_samples(struct search *search, const rule_table_t *table, const uint64_t *mails,
                         const double *points, double threshold)
{
    const scope_t *scope = table->results->scope;
    struct tally tally = verdicts_tally(scope, mails, mails);
    double worth[STRATUM_COUNT];

    tally_worth(&tally, scope->method, worth);
    search->spam_worth = fmax(worth[STRATUM_SPAM], worth[STRATUM_UNWANTED]);
    for (guint i = 0; i < table->mails->len; i++) {
        const struct ruled_mail *mail = &g_array_index(table->mails, struct ruled_mail, i);
        const struct scope_mail *known = &scope->mails[mail->id];
        struct sample sample = { mail, known->arrived, points[mail->id] - threshold,
                                 .worth = worth[known->stratum] };

        if (mail_set_has(mails, mail->id) && !isnan(sample.lead))
            g_array_append_val(search->samples, sample);
    }
    cut_into_stretches(search);
}

static void find_candidates(struct search *search, const rule_table_t *table)
{
    guint least_hits = MAX(LEAST_HITS, search->samples->len / RARE_ONE_IN);

    for (guint r = 0; r < table->rules->len; r++) {
        const struct rule *rule = rule_at(table, r);

        search->candidates[r] = (struct candidate){ rule, .weight = rule->weight };
        if (isnormal(rule->weight) && !rule->is_suspect)
            search->candidates[r].hits = g_array_new(FALSE, FALSE, sizeof(struct hit));
    }
    for (guint s = 0; s < search->samples->len; s++) {
        const struct ruled_mail *mail = sample_at(search, s)->mail;

        for (size_t i = mail->first; i < mail->first + mail->count; i++) {
            struct applied_rule applied = g_array_index(table->applied, struct applied_rule, i);
            struct candidate *candidate = &search->candidates[applied.rule];
            struct hit hit = { s, (float)(applied.points / candidate->weight) };

            if (candidate->hits && isnormal(hit.factor))
                g_array_append_val(candidate->hits, hit);
        }
    }
    for (struct candidate *candidate = search->candidates; candidate < search->end; candidate++)
        if (candidate->hits && candidate->hits->len < least_hits)
            g_clear_pointer(&candidate->hits, g_array_unref);
}

/* In tenths, and with the sign that the rule has. */
static double weight_after(const struct rule *rule, int steps)
{
    double size = fabs(rule->weight);

    if (steps == 0)
        return rule->weight;
    return copysign(fmax(trunc(steps * STEP * 10 + size * 10) / 10, fmin(size, LEAST_WEIGHT)),
                    rule->weight);
}

/* Its best stretch is left out, so that no one burst of mail can earn a move. */
static double steady_gain(const struct gain *gain)
{
    double sum = 0, best = 0;
    unsigned helped = 0;

    for (int s = 0; s < STRETCHES; s++) {
        sum += gain->stretches[s];
        best = fmax(best, gain->stretches[s]);
        helped += gain->stretches[s] > 0;
    }
    return helped >= LEAST_STRETCHES && sum >= LEAST_DEVIATIONS * sqrt(gain->squares) ? sum - best
                                                                                      : 0;
}

static void try_moves(const struct search *search, struct candidate *candidate, struct move *best)
{
    double weights[2 * STEPS + 1];
    struct gain gains[2 * STEPS + 1] = { 0 };

    for (int w = 0; w <= 2 * STEPS; w++)
        weights[w] = weight_after(candidate->rule, w - STEPS);
    for (guint i = 0; i < candidate->hits->len; i++) {
        struct hit hit = g_array_index(candidate->hits, struct hit, i);
        const struct sample *sample = sample_at(search, hit.sample);
        double now = share_blocked(sample->lead);

        for (int w = 0; w <= 2 * STEPS; w++) {
            double lead = sample->lead + hit.factor * (weights[w] - candidate->weight);
            double part = sample->worth * (share_blocked(lead) - now);

            gains[w].stretches[sample->stretch] += part;
            gains[w].squares += part * part;
        }
    }
    for (int w = 0; w <= 2 * STEPS; w++)
        if (steady_gain(&gains[w]) > best->gain)
            *best = (struct move){ candidate, weights[w], steady_gain(&gains[w]) };
}

static void make_move(struct search *search, struct move move)
{
    struct candidate *candidate = move.candidate;

    for (guint i = 0; i < candidate->hits->len; i++) {
        struct hit hit = g_array_index(candidate->hits, struct hit, i);

        sample_at(search, hit.sample)->lead += hit.factor * (move.weight - candidate->weight);
    }
    candidate->weight = move.weight;
}

/* Else a frequent rule would be moved only to do the threshold's work. */
static void settle_threshold(struct search *search)
{
    double best_rise = 0, best_score = -INFINITY;
    int reach = (int)(STEPS * STEP / THRESHOLD_STEP);

    for (int step = -reach; step <= reach; step++) {
        double rise = step * THRESHOLD_STEP, score = 0;

        for (guint i = 0; i < search->samples->len; i++)
            score += sample_at(search, i)->worth * share_blocked(sample_at(search, i)->lead - rise);
        if (score > best_score) {
            best_score = score;
            best_rise = rise;
        }
    }
    for (guint i = 0; i < search->samples->len; i++)
        sample_at(search, i)->lead -= best_rise;
}

static void note_move(GArray *changes, struct move move)
{
    struct rule_change change = { move.candidate->rule, move.weight };
    guint place = 0;

    while (place < changes->len &&
           g_array_index(changes, struct rule_change, place).rule != change.rule)
        place++;
    if (place < changes->len)
        g_array_remove_index(changes, place);
    if (change.weight != change.rule->weight)
        g_array_insert_val(changes, place, change);
}

GArray *point_search(const rule_table_t *table, const uint64_t *mails, const double *points,
                     double threshold, unsigned most_changes)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct rule_change));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    g_autofree struct candidate *candidates = g_new0(struct candidate, table->rules->len + 1);
    struct search search = { samples, candidates, .end = candidates + table->rules->len };

    take_samples(&search, table, mails, points, threshold);
    find_candidates(&search, table);
    for (unsigned moves = 0; moves < most_changes * MOVES_PER_CHANGE; moves++) {
        struct move best = { .gain = search.spam_worth };

        settle_threshold(&search);
        for (struct candidate *each = candidates; each < search.end; each++)
            if (each->hits && (changes->len < most_changes || each->weight != each->rule->weight))
                try_moves(&search, each, &best);
        if (!best.candidate)
            break;
        note_move(changes, best);
        make_move(&search, best);
    }
    for (struct candidate *each = candidates; each < search.end; each++)
        g_clear_pointer(&each->hits, g_array_unref);
    return changes;
}
