/* test_statistics.c - intervals, tests and curves against worked values, SciPy and simulation. */
#include "../lib/unit.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "score/method_file.h"
#include "score/roc.h"

#define assert_rounds_to(value, expected, unit)                                                    \
    assert_true(fabs((value) - (expected)) <= (unit) / 2)

TEST(gives_the_worked_values)
{
    static const struct {
        uint64_t hits, total;
        double low, high;
    } rows[] = { { 0, 10549, 0, 0.0350 },
                 { 1, 2400, 0.0011, 0.2319 },
                 { 33, 126046, 0.0180, 0.0368 },
                 { 605, 40048, 1.3935, 1.6350 } };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_rounds_to(estimate_rate(rows[i].hits, rows[i].total, 1).low, rows[i].low, 1e-4);
        assert_rounds_to(estimate_rate(rows[i].hits, rows[i].total, 1).high, rows[i].high, 1e-4);
    }
    assert_rounds_to(mcnemar_p(3, 12), 0.03516, 1e-5);
    assert_rounds_to(mcnemar_p(60, 40), 0.05689, 1e-5);
    assert_rounds_to(lam_percent(30, 21186, 1381, 44134), 0.6722, 1e-4);
    assert_true(mcnemar_p(0, 0) == 1 && isnan(estimate_rate(0, 0, 1).low));
    assert_true(isnan(lam_percent(0, 100, 5, 100)) && isnan(lam_percent(5, 100, 100, 100)));
}

static const double independent[STRATUM_COUNT] = { 1, 1, 1, 1 };

static bool is_close(double value, const char *expected)
{
    double other = g_ascii_strtod(expected, NULL);

    return fabs(value - other) <= 2e-6 * other + 1e-11;
}

/* tests/e2e/test_statistics.py makes the table, and checks that SciPy still gives it. */
TEST(agrees_with_scipy_on_seeded_counts)
{
    g_autofree char *path =
        g_build_filename(g_getenv("SPAMLAB_SOURCE"), "tests/fixtures/scipy.tsv", NULL);
    g_autofree char *table = NULL;

    assert_true(g_file_get_contents(path, &table, NULL, NULL));

    g_auto(GStrv) lines = g_strsplit(g_strchomp(table), "\n", -1);

    assert_true(g_strv_length(lines) > 100);
    for (char **line = lines + 1; *line != NULL; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        uint64_t a = g_ascii_strtoull(cells[0], NULL, 10), b = g_ascii_strtoull(cells[1], NULL, 10);
        struct estimate rate = estimate_rate(a, a + b, 1);

        if (!is_close(rate.low, cells[2]) || !is_close(rate.high, cells[3]) ||
            !is_close(mcnemar_p(a, b), cells[4]))
            fail_msg("%s: got %.9g %.9g %.9g", *line, rate.low, rate.high, mcnemar_p(a, b));
    }
}

TEST(adjusts_by_holm)
{
    double p[] = { 0.04, 0.005, 0.03, 0.01, 0.6, 0.9 };
    const double expected[] = { 0.12, 0.03, 0.12, 0.05, 1, 1 };

    holm_adjust((double *[]){ &p[0], &p[1], &p[2], &p[3], &p[4], &p[5] }, 6);
    for (int i = 0; i < 6; i++)
        assert_rounds_to(p[i], expected[i], 1e-12);
}

TEST(gives_an_unweighted_rate_the_plain_interval)
{
    g_autoptr(method_t) method = method_load("2.0", NULL);
    struct tally tally = { .of[STRATUM_HAM] = { 2400, 1 } };
    struct estimate rate = tally_estimates(&tally, method, independent).fp_rate;

    assert_rounds_to(rate.low, estimate_rate(1, 2400, 1).low, 1e-12);
    assert_rounds_to(rate.high, estimate_rate(1, 2400, 1).high, 1e-12);
}

static bool covers(struct estimate estimate, double truth)
{
    return estimate.low <= truth && truth <= estimate.high;
}

TEST(weighted_intervals_cover_the_truth_95_times_in_100)
{
    /* Each tally gives the sizes, and the true rates. */
    static const struct tally worlds[] = {
        { { { 5000, 1 }, { 200, 4 }, { 2000, 1996 }, { 100, 90 } } },
        { { { 100, 2 }, { 1000, 1 }, { 50, 45 }, { 500, 499 } } },
        { { { 300, 15 }, { 40, 8 }, { 300, 150 }, { 30, 10 } } },
    };
    const int rounds = 500;
    g_autoptr(method_t) method = method_load("2.0", NULL);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);

    for (const struct tally *world = worlds; world < worlds + G_N_ELEMENTS(worlds); world++) {
        struct scores truth = tally_scores(world, method);
        int caught = 0, wrong = 0, final = 0;

        for (int round = 0; round < rounds; round++) {
            struct tally drawn = *world;

            for (struct count *c = drawn.of; c < drawn.of + STRATUM_COUNT; c++)
                c->blocked = gsl_ran_binomial(random, (double)c->blocked / (double)c->total,
                                              (unsigned)c->total);

            struct score_estimates found = tally_estimates(&drawn, method, independent);

            caught += covers(found.catch_rate, truth.catch_rate);
            wrong += covers(found.fp_rate, truth.fp_rate);
            final += covers(found.final_score, truth.final_score);
        }
        /* 94 %, since 500 rounds measure 95 % to within one point. */
        assert_in_range(MIN(caught, MIN(wrong, final)), rounds * 94 / 100, rounds);
        assert_true(MIN(caught, MIN(wrong, final)) < rounds);
    }
    gsl_rng_free(random);
}

TEST(widens_the_interval_by_the_design_effect)
{
    struct estimate crowded = estimate_rate(19600, 20000, 100), few = estimate_rate(196, 200, 1);

    assert_true(crowded.value == 98);
    assert_rounds_to(crowded.low, few.low, 1e-6);
    assert_rounds_to(crowded.high, few.high, 1e-6);
}

/* Obuchowski's thyroid scans: six clusters disagree, by -2, -1, -1, 1, -2 and -1. */
TEST(flips_signs_as_in_the_published_example)
{
    assert_rounds_to(sign_flip_p(1, 3, (int64_t[]){ -2, -2 }, 2), 0.15625, 1e-12);
}

TEST(flips_signs_as_mcnemar_where_all_mail_is_distinct)
{
    for (uint64_t a = 0; a < 70; a += 3)
        assert_rounds_to(sign_flip_p(a, 40, NULL, 0), mcnemar_p(a, 40), 1e-9);
}

TEST(finds_the_area_and_the_best_threshold)
{
    /* Five ham, and ten spam of which five were rejected, and so have no score. */
    static const double points[] = {
        NAN, -1, -0.0, 1, 2, 5, 0, 2, 4, 6, 7, NAN, NAN, NAN, NAN, NAN
    };
    g_autoptr(method_t) method = method_load("2.0", NULL);
    struct scope_mail mails[G_N_ELEMENTS(points)] = { 0 };
    scope_t scope = { .method = method, .mails = mails, .last = G_N_ELEMENTS(points) - 1 };
    uint64_t ham = 0, all = 0, blocked = 0;

    for (mail_id mail = 1; mail <= scope.last; mail++) {
        mails[mail].stratum = mail <= 5 ? STRATUM_HAM : STRATUM_SPAM;
        mail_set_put(&ham, mail, mail <= 5);
        mail_set_put(&all, mail, true);
        mail_set_put(&blocked, mail, isnan(points[mail]) || points[mail] >= 5);
    }
    assert_null(roc_new(&scope, &ham, points, &blocked, 100));

    struct roc *roc = roc_new(&scope, &all, points, &blocked, 100);
    struct roc_point last = g_array_index(roc->points, struct roc_point, roc->points->len - 1);

    assert_rounds_to(roc->area_above, 100 * (3.5 + 1.5 + 1) / 25, 1e-9);
    assert_true(roc->best_threshold == 6 && roc->best.final_score == 70);
    assert_true(last.threshold == -1 && last.fp_rate == 100 && last.catch_rate == 100);
    roc_free(roc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_worked_values),
        cmocka_unit_test(agrees_with_scipy_on_seeded_counts),
        cmocka_unit_test(adjusts_by_holm),
        cmocka_unit_test(gives_an_unweighted_rate_the_plain_interval),
        cmocka_unit_test(weighted_intervals_cover_the_truth_95_times_in_100),
        cmocka_unit_test(widens_the_interval_by_the_design_effect),
        cmocka_unit_test(flips_signs_as_in_the_published_example),
        cmocka_unit_test(flips_signs_as_mcnemar_where_all_mail_is_distinct),
        cmocka_unit_test(finds_the_area_and_the_best_threshold),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
