/* stats.c - intervals and tests of significance. */
#include "score/stats.h"

#include <float.h>
#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

struct estimate estimate_undefined(void)
{
    return (struct estimate){ NAN, NAN, NAN };
}

/* The rate under which so many hits, or more, have the chance SIGNIFICANCE / 2. By bisection, since
 * gsl_cdf_beta_Pinv gives up on large counts. gsl_cdf_beta_P does too, with NAN, but only close to
 * the mean, which is on the high side. */
static double lower_bound(double hits, double total)
{
    double low = 0, high = hits / total;

    for (int step = 0; step < 56 && hits > 0; step++) {
        double middle = (low + high) / 2;

        if (gsl_cdf_beta_P(middle, hits, total - hits + 1) < SIGNIFICANCE / 2)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct estimate estimate_rate(uint64_t hits, uint64_t total, double design_effect)
{
    if (total == 0)
        return estimate_undefined();
    return (struct estimate){
        .value = 100 * (double)hits / (double)total,
        .low = 100 * lower_bound((double)hits / design_effect, (double)total / design_effect),
        .high = 100 * (1 - lower_bound((double)(total - hits) / design_effect,
                                       (double)total / design_effect)),
    };
}

struct estimate estimate_add(struct estimate a, double factor, struct estimate b)
{
    double value = a.value + factor * b.value;
    double below = factor * (b.value - (factor < 0 ? b.high : b.low));
    double above = factor * ((factor < 0 ? b.low : b.high) - b.value);

    return (struct estimate){
        .value = value,
        .low = value - hypot(a.value - a.low, below),
        .high = value + hypot(a.high - a.value, above),
    };
}

double mcnemar_p(uint64_t only_a, uint64_t only_b)
{
    double fewer = (double)MIN(only_a, only_b), more = (double)MAX(only_a, only_b);

    if (more - fewer <= 1)
        return 1;

    double tail = gsl_cdf_beta_P(0.5, more, fewer + 1);

    /* GSL gives up on millions of discordant mails that split almost evenly. The normal
     * distribution is right to seven digits there. */
    if (isnan(tail))
        tail = gsl_cdf_ugaussian_Q((more - fewer - 1) / sqrt(more + fewer));
    return fmin(1, 2 * tail);
}

static int largest_first(const void *a, const void *b)
{
    int64_t x = llabs(*(const int64_t *)a), y = llabs(*(const int64_t *)b);

    return (x < y) - (x > y);
}

/* The chance of each sum of the leads that get a plus, from 0 to total. The caller frees it. */
static double *convolve(const int64_t *leads, size_t count, size_t total)
{
    double *chances = g_new0(double, total + 1);
    size_t reach = 0;

    chances[0] = 1;
    for (size_t i = count; i-- > 0;) {
        size_t lead = (size_t)llabs(leads[i]);

        reach += lead;
        for (size_t sum = reach + 1; sum-- > 0;)
            chances[sum] = (chances[sum] + (sum >= lead ? chances[sum - lead] : 0)) / 2;
    }
    return chances;
}

/* The chance of at least k heads in n tosses, for each k up to n + 1. The caller frees it. */
static double *binomial_tails(uint64_t n)
{
    double *tails = g_new0(double, n + 2);
    double weight = 1;

    /* Each term follows from its neighbour, from the middle outwards, so that only negligible ones
     * underflow. */
    for (uint64_t k = (n + 1) / 2; k <= n && weight >= DBL_MIN; k++) {
        tails[k] = tails[n - k] = weight;
        weight *= (double)(n - k) / (double)(k + 1);
    }
    for (uint64_t k = n; k-- > 0;)
        tails[k] += tails[k + 1];
    for (uint64_t k = n + 1; k-- > 0;)
        tails[k] /= tails[0];
    return tails;
}

double sign_flip_p(uint64_t only_a, uint64_t only_b, int64_t *leads, size_t count)
{
    enum {
        MOST_STEPS = 20 * 1000 * 1000
    };
    uint64_t singles = only_a + only_b;
    int64_t observed = (int64_t)only_a - (int64_t)only_b;
    size_t exact = 0, total = 0;
    double rest_variance = (double)singles, p = 0;

    if (count == 0)
        return mcnemar_p(only_a, only_b);
    /* The largest leads are convolved exactly. The rest are many and small, so their sum is as good
     * as normal. */
    qsort(leads, count, sizeof *leads, largest_first);
    for (size_t i = 0; i < count; i++) {
        observed += leads[i];
        if (exact == i && (i + 1) * (total + (size_t)llabs(leads[i])) <= MOST_STEPS)
            total += (size_t)llabs(leads[exact++]);
        else
            rest_variance += (double)leads[i] * (double)leads[i];
    }

    g_autofree double *chances = convolve(leads, exact, total);
    g_autofree double *tails = exact == count ? binomial_tails(singles) : NULL;

    for (size_t plus = 0; plus <= total; plus++) {
        int64_t lacking = llabs(observed) - (2 * (int64_t)plus - (int64_t)total);
        int64_t heads = (lacking + (int64_t)singles + 1) / 2;

        if (chances[plus] > 0)
            p += chances[plus] *
                 (tails ? tails[CLAMP(heads, 0, (int64_t)singles + 1)]
                        : gsl_cdf_ugaussian_Q((double)(lacking - 1) / sqrt(rest_variance)));
    }
    return fmin(1, 2 * p);
}

static int compare_p(const void *a, const void *b)
{
    double p = **(double *const *)a, q = **(double *const *)b;

    return (p > q) - (p < q);
}

void holm_adjust(double *const *p, size_t count)
{
    if (count == 0)
        return;

    g_autofree double **sorted = g_memdup2(p, count * sizeof *p);
    double highest = 0;

    qsort(sorted, count, sizeof *sorted, compare_p);
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, fmin(1, *sorted[i] * (double)(count - i)));
        *sorted[i] = highest;
    }
}

double lam_percent(uint64_t ham_blocked, uint64_t ham, uint64_t spam_missed, uint64_t spam)
{
    if (ham_blocked == 0 || ham_blocked == ham || spam_missed == 0 || spam_missed == spam)
        return NAN;

    double odds = sqrt((double)ham_blocked / (double)(ham - ham_blocked) * (double)spam_missed /
                       (double)(spam - spam_missed));

    return 100 * odds / (1 + odds);
}
