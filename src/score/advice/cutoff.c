/* cutoff.c - the threshold that the fewest verdicts go against. */
#include "score/advice/tuning.h"

#include <math.h>

enum {
    SCORES_PER_EXCEPTION = 100,
    OTHER_MAILS = 20000, /* the latest outside the scope, which may show the threshold */
};

struct judgement {
    double score;
    bool blocked;
};

milli_t milli_of(double points)
{
    return llround(CLAMP(points, -1e12, 1e12) * MILLI);
}

static int lowest_first(const void *a, const void *b)
{
    double x = ((const struct judgement *)a)->score, y = ((const struct judgement *)b)->score;

    return (x > y) - (x < y);
}

static bool goes_against(const struct cutoff *cutoff, const struct results *results, mail_id mail)
{
    bool blocked = mail_set_has(results->blocked, mail);

    return !isnan(results->points[mail]) &&
           cutoff_blocks(cutoff, milli_of(results->points[mail]), blocked) != blocked;
}

/* The verdicts of the scores that were both passed and blocked, or lie between such; sorted. */
static GArray *contested_verdicts(const struct results *results)
{
    const scope_t *scope = results->scope;
    GArray *verdicts = g_array_new(FALSE, FALSE, sizeof(struct judgement));
    double highest_passed = -INFINITY, lowest_blocked = INFINITY;

    for (mail_id mail = scope->first; mail <= scope->last; mail++) {
        if (mail_set_has(results->blocked, mail))
            lowest_blocked = fmin(lowest_blocked, results->points[mail]);
        else
            highest_passed = fmax(highest_passed, results->points[mail]);
    }
    for (mail_id mail = scope->first; mail <= scope->last; mail++) {
        struct judgement verdict = { results->points[mail], mail_set_has(results->blocked, mail) };

        if (fmin(lowest_blocked, highest_passed) <= verdict.score &&
            verdict.score <= fmax(lowest_blocked, highest_passed))
            g_array_append_val(verdicts, verdict);
    }
    g_array_sort(verdicts, lowest_first);
    return verdicts;
}

/* Mail under the result is best taken to pass. */
static double best_split(const struct results *results)
{
    g_autoptr(GArray) all = contested_verdicts(results);
    const struct judgement *verdicts = (const void *)all->data;
    int64_t lead = 0, best_lead = 0;
    guint best = 0;

    for (guint i = 0; i < all->len; i++) {
        lead += verdicts[i].blocked ? -1 : 1;
        if (lead > best_lead && (i + 1 == all->len || verdicts[i + 1].score > verdicts[i].score)) {
            best_lead = lead;
            best = i + 1;
        }
    }
    return best > 0       ? nextafter(verdicts[best - 1].score, INFINITY)
           : all->len > 0 ? verdicts[0].score
                          : NAN;
}

static double stated_threshold(const struct results *results)
{
    const scope_t *scope = results->scope;
    struct rule_hits hits = { .threshold = NAN };
    mail_id mail = scope->last;

    while (mail >= scope->first && isnan(results->points[mail]))
        mail--;
    results_rule_hits(results, mail, &hits);
    return hits.threshold;
}

/* A filter has the same threshold for the rest of its run, which may show it better than one feed
 * or a few days do. Among ham alone, it may have blocked nothing. */
static void narrow_by_other_mail(struct cutoff *cutoff, const struct results *results)
{
    const scope_t *scope = results->scope;
    struct cutoff other = *cutoff;
    unsigned left = OTHER_MAILS;
    struct full_row row;

    for (mail_id mail = mail_last(scope->txn); mail > 0 && left > 0; mail--) {
        if (mail >= scope->first && mail <= scope->last && mail_set_has(scope->scored, mail))
            continue;
        left--;
        if (!full_row_get(scope->txn, product_trial(results->product, mail), &row) ||
            !(row.flags & FULL_HAS_SCORE) || milli_of(row.score) < cutoff->passes_below ||
            milli_of(row.score) >= cutoff->blocks_from)
            continue;
        if (full_is_blocked(row.outcome))
            other.blocks_from = MIN(other.blocks_from, milli_of(row.score));
        else
            other.passes_below = MAX(other.passes_below, milli_of(row.score) + 1);
    }
    /* Verdicts that go against the score must not move it. */
    if (other.passes_below <= other.blocks_from)
        *cutoff = other;
}

struct cutoff cutoff_find(const struct results *results)
{
    const scope_t *scope = results->scope;
    struct cutoff cutoff = { .passes_below = -CUTOFF_FAR, .blocks_from = CUTOFF_FAR };
    uint64_t scored = 0;

    if (!results->points)
        return cutoff;

    double split = best_split(results);
    for (mail_id mail = scope->first; mail <= scope->last; mail++) {
        double score = results->points[mail];

        if (isnan(score))
            continue;
        scored++;
        if ((score >= split) != mail_set_has(results->blocked, mail))
            cutoff.exceptions++;
        else if (score >= split)
            cutoff.blocks_from = MIN(cutoff.blocks_from, milli_of(score));
        else
            cutoff.passes_below = MAX(cutoff.passes_below, milli_of(score) + 1);
    }
    cutoff.is_known = cutoff.exceptions * SCORES_PER_EXCEPTION <= scored;
    if (cutoff.is_known && scope->track == TRACK_FULL)
        narrow_by_other_mail(&cutoff, results);

    /* rspamd names the threshold for rejecting, though it marks mail from a lower one. */
    double stated = cutoff.named = stated_threshold(results);
    const struct dialect *dialect = dialect_of(results);
    bool is_unshown = dialect && dialect->harsher.file && cutoff.blocks_from == CUTOFF_FAR;

    cutoff.is_stated = cutoff.is_known && !isnan(stated) && !is_unshown &&
                       cutoff.passes_below <= milli_of(stated) &&
                       milli_of(stated) <= cutoff.blocks_from;
    if (cutoff.is_stated)
        cutoff.passes_below = cutoff.blocks_from = milli_of(stated);
    cutoff.passes_below = MIN(cutoff.passes_below, cutoff.blocks_from);
    return cutoff;
}

double *cutoff_points(const struct cutoff *cutoff, const struct results *results)
{
    const scope_t *scope = results->scope;
    double *points = g_memdup2(results->points, ((size_t)scope->last + 1) * sizeof *points);

    for (mail_id mail = scope->first;
         cutoff->is_known && cutoff->exceptions > 0 && mail <= scope->last; mail++)
        if (goes_against(cutoff, results, mail))
            points[mail] = NAN;
    return points;
}
