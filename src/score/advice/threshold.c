/* threshold.c - a sweep down the sorted scores of the earlier half. */
#include "score/advice/threshold.h"

#include <math.h>

#include "score/advice/tuning.h"

/* Advice hangs on some labels if without them it would catch so many more of every 100 spam. */
#define LEAST_SWAY 10

bool fills_halves(const struct tally *tally, const method_t *method, uint64_t halves)
{
    return MIN(tally_spam(tally).total, tally_ham(tally, method).total) >=
           halves * ADVICE_LEAST_MAILS;
}

bool held_out_split(struct held_out *held, const causes_t *causes, const uint64_t *judged,
                    uint64_t **earlier, uint64_t **later)
{
    const scope_t *scope = causes->scope;

    causes_split(causes, judged, earlier, later);

    struct tally first = verdicts_tally(scope, *earlier, judged);
    struct tally second = verdicts_tally(scope, *later, judged);

    *held = (struct held_out){ fills_halves(&first, scope->method, 1) &&
                                   fills_halves(&second, scope->method, 1),
                               tally_mails(&first), .judged_on = tally_mails(&second) };
    return held->is_known;
}

void tally_worth(const struct tally *tally, const method_t *method, double worth[STRATUM_COUNT])
{
    struct tally none = *tally;

    for (int s = 0; s < STRATUM_COUNT; s++)
        none.of[s].blocked = 0;
    for (int s = 0; s < STRATUM_COUNT; s++) {
        struct tally one = none;

        one.of[s].blocked = one.of[s].total > 0;
        worth[s] = tally_scores(&one, method).final_score;
    }
}

/* A sign-flip test of the final score, with each cause's gain as one lead. Its p is bounded from
 * above by Hoeffding's inequality, which holds for any number and size of causes. */
static double chance_of_gain(const causes_t *causes, const struct tally *tally,
                             const uint64_t *changed, const uint64_t *advised)
{
    const scope_t *scope = causes->scope;
    g_autofree double *gains = g_new0(double, ((size_t)scope->last + 1) * SIDE_COUNT);
    double worth[STRATUM_COUNT], sum = 0, squares = 0;

    tally_worth(tally, scope->method, worth);
    for (mail_id id = 0; mail_set_next(scope, changed, &id);) {
        const struct scope_mail *mail = &scope->mails[id];

        gains[(size_t)cause_of(causes, id) * SIDE_COUNT + side_of(mail)] +=
            worth[mail->stratum] * (mail_set_has(advised, id) ? 1 : -1);
    }
    for (size_t i = 0; i < ((size_t)scope->last + 1) * SIDE_COUNT; i++) {
        sum += gains[i];
        squares += gains[i] * gains[i];
    }
    return sum > 0 ? exp(-sum * sum / (2 * squares)) : 1;
}

void held_out_judge(struct held_out *held, const causes_t *causes, const uint64_t *later,
                    const uint64_t *advised, const uint64_t *before)
{
    const scope_t *scope = causes->scope;
    g_autofree uint64_t *changed = mail_set_new(scope);
    struct tally tally;

    for (size_t w = 0; w < mail_set_words(scope); w++)
        changed[w] = later[w] & (advised[w] ^ before[w]);
    held->before = verdicts_estimate(causes, later, before, &tally);
    held->advised = verdicts_estimate(causes, later, advised, &tally);
    held->is_gain = held->advised.final_score.value > held->before.final_score.value &&
                    chance_of_gain(causes, &tally, changed, advised) < SIGNIFICANCE;
}

uint64_t *threshold_blocks(const struct results *results, const double *points, double threshold)
{
    uint64_t *blocks = mail_set_new(results->scope);

    for (mail_id mail = 0; mail_set_next(results->scope, results->judged, &mail);)
        mail_set_put(blocks, mail,
                     isnan(points[mail]) ? mail_set_has(results->blocked, mail)
                                         : points[mail] >= threshold);
    return blocks;
}

static double choose(const struct results *results, const double *points, const uint64_t *earlier,
                     double most_fp)
{
    struct roc *roc = roc_new(results->scope, earlier, points, results->blocked, most_fp);
    double threshold = roc ? roc->best_threshold : NAN;

    roc_free(roc);
    return threshold;
}

static double percent_caught(const scope_t *scope, const uint64_t *judged, const uint64_t *blocks)
{
    struct tally tally = verdicts_tally(scope, judged, blocks);
    struct count spam = tally_spam(&tally);

    return 100 * (double)spam.blocked / (double)MAX(spam.total, 1);
}

bool catches_far_more(const scope_t *scope, const uint64_t *judged, const uint64_t *blocks,
                      const uint64_t *others)
{
    return percent_caught(scope, judged, blocks) >=
           percent_caught(scope, judged, others) + LEAST_SWAY;
}

static int highest_score_first(const void *a, const void *b, void *scores)
{
    double x = ((const double *)scores)[*(const mail_id *)a],
           y = ((const double *)scores)[*(const mail_id *)b];

    return (x < y) - (x > y);
}

void held_out_doubt(struct held_out *held, const scope_t *scope, const uint64_t *judged,
                    const uint64_t *blocked, const double *points, uint64_t *earlier)
{
    g_autoptr(GArray) mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    struct tally tally = verdicts_tally(scope, judged, blocked);
    uint64_t few = MIN(MOST_DOUBTED, tally_legitimate(&tally).total / 20);

    for (mail_id mail = 0; mail_set_next(scope, judged, &mail);)
        if (mail_set_has(blocked, mail) && !stratum_is_spam(scope->mails[mail].stratum) &&
            !isnan(points[mail]) && !scope->mails[mail].confirmed)
            g_array_append_val(mails, mail);
    g_array_sort_with_data(mails, highest_score_first, (void *)points);
    held->doubted_count = (unsigned)MIN(mails->len, few);
    for (unsigned i = 0; i < held->doubted_count; i++)
        mail_set_drop(earlier, held->doubted[i] = g_array_index(mails, mail_id, i));
}

/* A threshold must clear the highest legitimate mail, so a few spam under a wrong label can push it
 * past most of the spam. */
static void check_labels(struct threshold_advice *advice, const struct results *results,
                         const double *points, uint64_t *earlier, double most_fp)
{
    const scope_t *scope = results->scope;
    g_autofree uint64_t *advised = threshold_blocks(results, points, advice->threshold);

    if (!catches_far_more(scope, results->judged, results->blocked, advised))
        return;
    held_out_doubt(&advice->held, scope, results->judged, results->blocked, points, earlier);

    g_autofree uint64_t *without =
        threshold_blocks(results, points, choose(results, points, earlier, most_fp));

    if (catches_far_more(scope, results->judged, without, advised))
        advice->threshold = NAN;
    else
        advice->held.doubted_count = 0;
}

struct threshold_advice threshold_advise(const struct results *results, const double *points,
                                         double most_fp)
{
    const scope_t *scope = results->scope;
    const struct dialect *dialect = dialect_of(results);
    struct cutoff cutoff = cutoff_find(results);
    g_autofree double *printed = points
                                     ? g_memdup2(points, ((size_t)scope->last + 1) * sizeof *points)
                                     : cutoff_points(&cutoff, results);
    g_autofree uint64_t *earlier = NULL, *later = NULL;
    struct threshold_advice advice = { .threshold = NAN };

    for (mail_id mail = scope->first; dialect && mail <= scope->last; mail++)
        printed[mail] = dialect_round(dialect, printed[mail]);
    if (held_out_split(&advice.held, results->causes, results->judged, &earlier, &later))
        advice.threshold = choose(results, printed, earlier, most_fp);
    if ((advice.held.withheld = results->against_advice))
        advice.threshold = NAN;
    if (!isnan(advice.threshold))
        check_labels(&advice, results, printed, earlier, most_fp);
    advice.held.is_known = !isnan(advice.threshold);
    if (!advice.held.is_known)
        return advice;

    /* SpamAssassin never rounds a score up to the threshold that it has. */
    if (!cutoff.is_stated || milli_of(advice.threshold) != cutoff.blocks_from)
        advice.threshold = dialect_threshold(dialect, advice.threshold);

    g_autofree uint64_t *advised =
        threshold_blocks(results, points ? points : printed, advice.threshold);
    held_out_judge(&advice.held, results->causes, later, advised, results->blocked);
    return advice;
}
