/* tally.c - counts of right and wrong verdicts, and the scores that follow from them. */
#include "score/tally.h"

#include <math.h>

/* Wide enough for every product below with up to 10^9 mails in a tally. */
typedef __int128 wide_t;

/* A percentage, undefined if under is 0. */
struct fraction {
    wide_t over, under;
};

struct count count_sum(struct count a, struct count b)
{
    return (struct count){ a.total + b.total, a.blocked + b.blocked };
}

void tally_add(struct tally *sum, const struct tally *more)
{
    for (int s = 0; s < STRATUM_COUNT; s++)
        sum->of[s] = count_sum(sum->of[s], more->of[s]);
}

struct count tally_spam(const struct tally *tally)
{
    return count_sum(tally->of[STRATUM_SPAM], tally->of[STRATUM_UNWANTED]);
}

struct count tally_legitimate(const struct tally *tally)
{
    return count_sum(tally->of[STRATUM_HAM], tally->of[STRATUM_NEWSLETTER]);
}

uint64_t tally_mails(const struct tally *tally)
{
    return tally_spam(tally).total + tally_legitimate(tally).total;
}

struct count tally_ham(const struct tally *tally, const struct method *method)
{
    return method->newsletters_are_ham ? tally_legitimate(tally) : tally->of[STRATUM_HAM];
}

static struct count newsletters_apart(const struct tally *tally, const struct method *method)
{
    return method->newsletters_are_ham ? (struct count){ 0 } : tally->of[STRATUM_NEWSLETTER];
}

static struct fraction catch_rate(const struct tally *tally, const struct method *method)
{
    struct count spam = tally->of[STRATUM_SPAM], unwanted = tally->of[STRATUM_UNWANTED];
    wide_t weight = method->unwanted_weight;

    return (struct fraction){
        100 * ((wide_t)MILLI * spam.blocked + weight * unwanted.blocked),
        (wide_t)MILLI * spam.total + weight * unwanted.total,
    };
}

static struct fraction fp_rate(const struct tally *tally, const struct method *method)
{
    struct count ham = tally_ham(tally, method), news = newsletters_apart(tally, method);
    wide_t weight = method->newsletter_weight, all = (wide_t)100 * MILLI;
    wide_t counted = MIN(all * news.blocked, (wide_t)method->newsletter_cap * news.total);

    return (struct fraction){
        all * MILLI * ham.blocked + weight * counted,
        MILLI * ((wide_t)MILLI * ham.total + weight * news.total),
    };
}

/* In thousandths of a point: one more factor in the denominator would risk an overflow. */
static struct fraction final_score_milli(const struct tally *tally, const struct method *method)
{
    struct fraction caught = catch_rate(tally, method), wrong = fp_rate(tally, method);

    if (tally_ham(tally, method).total == 0)
        return (struct fraction){ 0 };
    return (struct fraction){
        MILLI * caught.over * wrong.under - method->fp_penalty * wrong.over * caught.under,
        caught.under * wrong.under,
    };
}

static double value_of(struct fraction fraction, int64_t unit)
{
    if (fraction.under == 0)
        return NAN;
    return (double)((long double)fraction.over / (long double)fraction.under / unit);
}

struct scores tally_scores(const struct tally *tally, const struct method *method)
{
    return (struct scores){
        .catch_rate = value_of(catch_rate(tally, method), 1),
        .fp_rate = value_of(fp_rate(tally, method), 1),
        .final_score = value_of(final_score_milli(tally, method), MILLI),
    };
}

struct retrieval tally_retrieval(const struct tally *tally, double spam_share)
{
    struct count spam = tally_spam(tally), legitimate = tally_legitimate(tally);

    if (spam.total == 0 || legitimate.total == 0)
        return (struct retrieval){ NAN, NAN, NAN, NAN };

    double share = spam_share > 0 ? spam_share / 100
                                  : (double)spam.total / (double)(spam.total + legitimate.total);
    double caught = share * (double)spam.blocked / (double)spam.total;
    double blocked = caught + (1 - share) * (double)legitimate.blocked / (double)legitimate.total;

    return (struct retrieval){ 100 * share, blocked > 0 ? 100 * caught / blocked : NAN,
                               100 * caught / share, 200 * caught / (blocked + share) };
}

bool tally_catch_rate_reaches(const struct tally *tally, const struct method *method, milli_t least)
{
    struct fraction rate = catch_rate(tally, method);

    return rate.under > 0 && MILLI * rate.over >= least * rate.under;
}

bool tally_final_score_reaches(const struct tally *tally, const struct method *method,
                               milli_t least)
{
    struct fraction score = final_score_milli(tally, method);

    return score.under > 0 && score.over >= least * score.under;
}

/* The interval of the weighted mean of two rates, of which the second counts up to cap percent.
 * effects holds the design effects of full and of light. */
static struct estimate weighted_rate(struct count full, struct count light, milli_t weight,
                                     milli_t cap, const double effects[2])
{
    double heavy = (double)full.total * MILLI, slight = (double)light.total * (double)weight;
    double most = (double)cap / MILLI;
    struct estimate mean = { 0 };

    if (heavy + slight == 0)
        return estimate_undefined();
    if (heavy > 0)
        mean = estimate_add(mean, heavy / (heavy + slight),
                            estimate_rate(full.blocked, full.total, effects[0]));
    if (slight > 0) {
        struct estimate rate = estimate_rate(light.blocked, light.total, effects[1]);

        rate = (struct estimate){ fmin(rate.value, most), fmin(rate.low, most),
                                  fmin(rate.high, most) };
        mean = estimate_add(mean, slight / (heavy + slight), rate);
    }
    return mean;
}

/* Puts the exact value in place of the summed one, and mends what rounding did to the bounds. */
static struct estimate around(double value, struct estimate interval, double least)
{
    if (isnan(value))
        return estimate_undefined();
    return (struct estimate){ value, CLAMP(interval.low, least, value),
                              CLAMP(interval.high, value, 100) };
}

struct score_estimates tally_estimates(const struct tally *tally, const struct method *method,
                                       const double effects[STRATUM_COUNT])
{
    double ham_effect = method->newsletters_are_ham
                            ? fmax(effects[STRATUM_HAM], effects[STRATUM_NEWSLETTER])
                            : effects[STRATUM_HAM];
    struct scores scores = tally_scores(tally, method);
    struct estimate caught =
        weighted_rate(tally->of[STRATUM_SPAM], tally->of[STRATUM_UNWANTED], method->unwanted_weight,
                      100 * MILLI, &effects[STRATUM_SPAM]);
    struct estimate wrong = weighted_rate(
        tally_ham(tally, method), newsletters_apart(tally, method), method->newsletter_weight,
        method->newsletter_cap, (double[]){ ham_effect, effects[STRATUM_NEWSLETTER] });
    struct estimate final = estimate_add(caught, -(double)method->fp_penalty / MILLI, wrong);

    return (struct score_estimates){
        .catch_rate = around(scores.catch_rate, caught, 0),
        .fp_rate = around(scores.fp_rate, wrong, 0),
        .final_score = around(scores.final_score, final, -INFINITY),
    };
}
