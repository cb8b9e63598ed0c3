/* stats.c - intervals and tests of significance. */
#include "score/stats.h"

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
static double lower_bound(uint64_t hits, uint64_t total)
{
    double low = 0, high = (double)hits / (double)total;

    for (int step = 0; step < 56 && hits > 0; step++) {
        double middle = (low + high) / 2;

        if (gsl_cdf_beta_P(middle, (double)hits, (double)(total - hits + 1)) < SIGNIFICANCE / 2)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct estimate estimate_rate(uint64_t hits, uint64_t total)
{
    if (total == 0)
        return estimate_undefined();
    return (struct estimate){
        .value = 100 * (double)hits / (double)total,
        .low = 100 * lower_bound(hits, total),
        .high = 100 * (1 - lower_bound(total - hits, total)),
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
