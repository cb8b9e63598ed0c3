/* resample.c - intervals that allow for campaigns, by resampling whole clusters of mail. */
#include "score/resample.h"

#include <gsl/gsl_rng.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

struct draws {
    double values[RESAMPLE_ROUNDS];
    size_t count;
};

static void note_draw(struct draws *draws, double value)
{
    if (!isnan(value))
        draws->values[draws->count++] = value;
}

static struct estimate widen(struct estimate plain, struct draws *draws, size_t clusters)
{
    if (clusters < RESAMPLE_LEAST_CLUSTERS || draws->count == 0)
        return estimate_undefined();
    gsl_sort(draws->values, 1, draws->count);
    plain.low = fmin(plain.low, gsl_stats_quantile_from_sorted_data(draws->values, 1, draws->count,
                                                                    SIGNIFICANCE / 2));
    plain.high = fmax(plain.high, gsl_stats_quantile_from_sorted_data(
                                      draws->values, 1, draws->count, 1 - SIGNIFICANCE / 2));
    return plain;
}

struct score_estimates resample_estimates(const struct tally *clusters, size_t count,
                                          const struct rules *rules)
{
    g_autofree const struct tally **filled = g_new(const struct tally *, count);
    size_t filled_count = 0, with_spam = 0, with_ham = 0;
    struct tally whole = { 0 };

    for (size_t i = 0; i < count; i++) {
        bool has_spam = tally_spam(&clusters[i]).total > 0;
        bool has_ham = tally_legitimate(&clusters[i]).total > 0;

        with_spam += has_spam;
        with_ham += has_ham;
        if (has_spam || has_ham)
            filled[filled_count++] = &clusters[i];
        tally_add(&whole, &clusters[i]);
    }

    struct draws caught = { 0 }, wrong = { 0 }, final = { 0 };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);

    gsl_rng_set(random, 1);
    for (int round = 0; round < RESAMPLE_ROUNDS; round++) {
        struct tally drawn = { 0 };

        for (size_t i = 0; i < filled_count; i++)
            tally_add(&drawn, filled[gsl_rng_uniform_int(random, filled_count)]);

        struct scores scores = tally_scores(&drawn, rules);

        note_draw(&caught, scores.catch_rate);
        note_draw(&wrong, scores.fp_rate);
        note_draw(&final, scores.final_score);
    }
    gsl_rng_free(random);

    struct score_estimates plain = tally_estimates(&whole, rules);

    return (struct score_estimates){
        .catch_rate = widen(plain.catch_rate, &caught, with_spam),
        .fp_rate = widen(plain.fp_rate, &wrong, with_ham),
        .final_score = widen(plain.final_score, &final, MIN(with_spam, with_ham)),
    };
}
