/* test_score.c - the method's worked values, and each side of each threshold. */
#include "../lib/unit.h"

#include <math.h>

#include "score/method_file.h"
#include "score/results/full_result.h"
#include "score/vote.h"

#include "base/category.h"

/* In the method's letters: spam and misses include the unwanted. */
struct letters {
    uint64_t H, FP, N, NFP, S, M, U, MU;
};

static struct tally tally_of(struct letters l)
{
    return (struct tally){ { { l.H, l.FP },
                             { l.N, l.NFP },
                             { l.S - l.U, (l.S - l.U) - (l.M - l.MU) },
                             { l.U, l.U - l.MU } } };
}

static struct scores scores_of(const char *name, struct letters letters)
{
    g_autoptr(method_t) method = method_load(name, NULL);
    struct tally tally = tally_of(letters);

    assert_non_null(method);
    return tally_scores(&tally, method);
}

#define assert_rounds_to(value, expected, unit)                                                    \
    assert_true(fabs((value) - (expected)) <= (unit) / 2)

TEST(gives_the_worked_catch_rates)
{
    assert_rounds_to(
        scores_of("2.0", (struct letters){ .S = 100000, .U = 1000, .M = 100, .MU = 50 }).catch_rate,
        99.9395, 1e-4);
    assert_rounds_to(scores_of("2.0", (struct letters){ .S = 126046, .M = 33 }).catch_rate, 99.9738,
                     1e-4);
}

TEST(weighs_and_caps_newsletters)
{
    static const struct {
        uint64_t FP, NFP;
        double rate;
    } rows[] = { { 1, 0, 0.01984 },  { 0, 5, 0.01984 },  { 0, 39, 0.15476 },
                 { 0, 40, 0.15873 }, { 0, 41, 0.15873 }, { 0, 200, 0.15873 } };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_rounds_to(
            scores_of("2.0", (struct letters){ 5000, rows[i].FP, 200, rows[i].NFP, .S = 0 })
                .fp_rate,
            rows[i].rate, 1e-5);
}

TEST(weighs_nothing_under_2010)
{
    assert_rounds_to(
        scores_of("2010", (struct letters){ .H = 2400, .FP = 1, .S = 10000, .M = 216 }).final_score,
        97.715, 1e-9);

    struct scores scores = scores_of("2010", (struct letters){ 60, 1, 40, 39, 200, 20, 100, 20 });

    assert_true(scores.fp_rate == 40 && scores.catch_rate == 90 && scores.final_score == -30);
}

TEST(leaves_a_rate_over_no_mail_undefined)
{
    struct scores no_ham = scores_of("2.0", (struct letters){ .S = 10 });
    struct scores no_spam = scores_of("2.0", (struct letters){ .H = 10 });
    struct letters newsletters = { .N = 10, .S = 10 };

    assert_true(no_ham.catch_rate == 100 && isnan(no_ham.fp_rate) && isnan(no_ham.final_score));
    assert_true(no_spam.fp_rate == 0 && isnan(no_spam.catch_rate) && isnan(no_spam.final_score));
    assert_true(isnan(scores_of("2.0", newsletters).final_score));
    assert_true(scores_of("2010", newsletters).final_score == 100);
}

/* A hundred delays with these values at the four percentiles. */
static struct delay delay_with(const usec_t *at, const method_t *method)
{
    usec_t samples[100];

    for (int i = 0; i < 100; i++)
        samples[i * 37 % 100] = i < 10 ? at[P10] : i < 50 ? at[P50] : i < 95 ? at[P95] : at[P98];
    return delay_summarise(samples, 100, method->delay_limits);
}

#define GREEN (30 * SECOND)
#define YELLOW (2 * MINUTE)
#define ORANGE (10 * MINUTE)
#define PERFECT                                                                                    \
    {                                                                                              \
        .H = 1000, .S = 1000                                                                       \
    }
#define BILLION 1000000000

static const struct award_row {
    const char *method;
    struct letters letters;
    usec_t delay[PERCENTILE_COUNT];
    const char *award, *lack; /* what the next award lacks first */
} award_rows[] = {
    { "2.0", { .H = 1000, .S = 1000, .M = 20 }, { 0 }, "vbspam", "spam caught 98.000 %" },
    { "2.0", { .H = 1000, .S = 1000, .M = 21 }, { 0 }, "none", "final score 97.900, needs 98" },
    { "2.0", { .H = 1000, .FP = 4, .S = 1000 }, { 0 }, "vbspam", "4 false positives, 0 allowed" },
    { "2.0", { .H = 999, .FP = 4, .S = 1000 }, { 0 }, "none", "final score 97.998" },
    /* Exactly 98 from two thirds, which no double holds; and a hair under it. */
    { "2.0", { .H = 1500, .FP = 1, .S = 300, .M = 5 }, { 0 }, "vbspam", "spam caught" },
    { "2.0", { .H = 1, .S = BILLION, .M = 20000001 }, { 0 }, "none", "final score 97.9999999" },
    { "2.0", { BILLION, 4000000, 0, 0, BILLION, 0, 0, 0 }, { 0 }, "vbspam", "4000000 false" },
    { "2.0", { .H = 1000, .S = 1000, .M = 5 }, { 0 }, "vbspam+", NULL },
    { "2.0", { .H = 1000, .S = 999, .M = 5 }, { 0 }, "vbspam", "spam caught 99.4995 %" },
    { "2.0", { .H = 1000, .S = 1400, .U = 500, .M = 25, .MU = 25 }, { 0 }, "vbspam+", NULL },
    { "2.0",
      { .H = 1000, .S = 1400, .U = 500, .M = 26, .MU = 26 },
      { 0 },
      "vbspam",
      "spam caught" },
    { "2.0", { .H = 9000, .FP = 1, .S = 1000 }, { 0 }, "vbspam", "1 false positive, 0 allowed" },
    { "2.0", { .H = 5000, .N = 200, .NFP = 5, .S = 1000 }, { 0 }, "vbspam+", NULL },
    { "2.0",
      { .H = 5000, .N = 199, .NFP = 5, .S = 1000 },
      { 0 },
      "vbspam",
      "5 of 199 newsletters" },
    { "2.0", { .S = 1000 }, { 0 }, "none", "no final score" },
    { "2.0", { .H = 1000 }, { 0 }, "none", "no final score" },

    { "2.0", PERFECT, { GREEN, GREEN, YELLOW, YELLOW }, "vbspam+", NULL },
    { "2.0",
      PERFECT,
      { GREEN + 1, GREEN + 1, YELLOW, YELLOW },
      "vbspam",
      "delay at p10 is yellow" },
    { "2.0", PERFECT, { GREEN, GREEN + 1, YELLOW, YELLOW }, "vbspam", "delay at p50 is yellow" },
    { "2.0", PERFECT, { 0, 0, YELLOW + 1, YELLOW + 1 }, "vbspam", "delay at p95 is orange" },
    { "2.0", PERFECT, { 0, 0, YELLOW, YELLOW + 1 }, "vbspam", "delay at p98 is orange" },
    { "2.0", PERFECT, { YELLOW, YELLOW, ORANGE, HOUR }, "vbspam", "delay at p10" },
    { "2.0", PERFECT, { YELLOW + 1, ORANGE, ORANGE, HOUR }, "none", "delay at p10 is orange" },
    { "2.0", PERFECT, { YELLOW, YELLOW + 1, ORANGE, HOUR }, "none", "delay at p50 is orange" },
    { "2.0", PERFECT, { 0, 0, ORANGE + 1, HOUR }, "none", "delay at p95 is red" },

    { "2010", { .H = 2400, .FP = 1, .S = 10000, .M = 216 }, { 0 }, "vbspam", NULL },
    { "2010", { .H = 300, .FP = 1, .S = 100, .M = 3 }, { HOUR, HOUR, HOUR, HOUR }, "vbspam", NULL },
    { "2010", { .H = 299, .FP = 1, .S = 100, .M = 3 }, { 0 }, "none", "final score 95.997" },
};

TEST(awards_on_each_side_of_each_threshold)
{
    for (size_t i = 0; i < G_N_ELEMENTS(award_rows); i++) {
        const struct award_row *row = &award_rows[i];
        g_autoptr(method_t) method = method_load(row->method, NULL);
        struct tally tally = tally_of(row->letters);
        struct delay delay = delay_with(row->delay, method);
        struct candidate candidate = { &tally, &delay, NULL };
        const struct award *award = award_earned(method, &candidate);

        if (!g_str_equal(award ? award->name : "none", row->award))
            fail_msg("row %zu: not %s", i, row->award);
        if (row->lack == NULL)
            continue;

        g_auto(GStrv) lacks = award_lacks(award ? award + 1 : method->awards, method, &candidate);

        if (lacks[0] == NULL || !g_str_has_prefix(lacks[0], row->lack))
            fail_msg("row %zu lacks \"%s\"", i, lacks[0] ? lacks[0] : "");
    }
}

TEST(needs_a_reliable_result_and_under_2_0_a_delay)
{
    g_autoptr(method_t) current = method_load("2.0", NULL);
    g_autoptr(method_t) old = method_load("2010", NULL);
    struct tally tally = tally_of((struct letters)PERFECT);
    struct delay none = { 0 }, quick = { .count = 1 };

    assert_non_null(award_earned(current, &(struct candidate){ &tally, &quick, NULL }));
    assert_null(award_earned(current, &(struct candidate){ &tally, &quick, "unreliable" }));
    assert_null(award_earned(current, &(struct candidate){ &tally, &none, NULL }));
    assert_non_null(award_earned(old, &(struct candidate){ &tally, &none, NULL }));
    assert_null(award_earned(old, &(struct candidate){ &tally, &none, "unreliable" }));
}

TEST(asks_for_just_enough_ham)
{
    g_autoptr(method_t) method = method_load("2.0", NULL);
    uint64_t needed = award_ham_needed(method);

    assert_true(100 - 5 * estimate_rate(0, needed, 1).high >= 98);
    assert_true(100 - 5 * estimate_rate(0, needed - 1, 1).high < 98);
}

TEST(takes_percentiles_by_nearest_rank)
{
    static const usec_t limits[] = { GREEN, YELLOW, ORANGE };
    static const int percents[] = { 10, 50, 95, 98 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int count = 1; count <= 250; count++) {
        g_autofree usec_t *samples = g_new(usec_t, count);

        for (int i = 0; i < count; i++) {
            int other = g_rand_int_range(random, 0, i + 1);

            samples[i] = other == i ? 0 : samples[other];
            samples[other] = i + 1;
        }

        struct delay delay = delay_summarise(samples, (size_t)count, limits);

        for (int p = 0; p < PERCENTILE_COUNT; p++)
            assert_true(delay.at[p] * 100 >= (usec_t)count * percents[p] &&
                        (delay.at[p] - 1) * 100 < (usec_t)count * percents[p]);
    }
}

TEST(lets_a_shared_verdict_decide_only_where_it_may)
{
    const unsigned ham = category_bit(CATEGORY_HAM), spam = category_bit(CATEGORY_SPAM);
    const unsigned news = category_bit(CATEGORY_NEWSLETTER);
    const unsigned phishing = spam | category_bit(CATEGORY_PHISHING);
    const struct votes passed = { .ham = 2 }, blocked = { .spam = 2 };

    assert_int_equal(vote_categories(0, LABEL_NONE, false, passed), ham);
    assert_int_equal(vote_categories(0, LABEL_NONE, false, blocked), spam);
    assert_int_equal(vote_categories(0, LABEL_NONE, false, (struct votes){ .spam = 1 }), 0);
    assert_int_equal(vote_categories(0, LABEL_NONE, false, (struct votes){ 1, 5 }), 0);
    assert_int_equal(vote_categories(ham, LABEL_FEED, false, blocked), spam);
    assert_int_equal(vote_categories(ham, LABEL_IMPORT, false, blocked), ham);
    assert_int_equal(vote_categories(spam, LABEL_PERSON, false, passed), spam);
    assert_int_equal(vote_categories(spam, LABEL_FEED, false, passed), spam);
    assert_int_equal(vote_categories(phishing, LABEL_RULE, true, passed), phishing);
    assert_int_equal(vote_categories(phishing, LABEL_RULE, false, passed), ham);
    assert_int_equal(vote_categories(phishing, LABEL_RULE, false, blocked), phishing);
    assert_int_equal(vote_categories(news, LABEL_FEED, false, passed), news);
}

TEST(takes_no_failure_for_a_vote)
{
    for (int outcome = 0; outcome < FULL_OUTCOME_COUNT; outcome++)
        assert_int_equal(vote_is_cast(&(struct full_row){ .outcome = outcome }),
                         outcome == FULL_PASSED || outcome == FULL_MARKED ||
                             outcome == FULL_REJECTED || outcome == FULL_BOUNCED);
    assert_false(
        vote_is_cast(&(struct full_row){ .outcome = FULL_REJECTED, .cause = REJECTION_RECIPIENT }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_worked_catch_rates),
        cmocka_unit_test(weighs_and_caps_newsletters),
        cmocka_unit_test(weighs_nothing_under_2010),
        cmocka_unit_test(leaves_a_rate_over_no_mail_undefined),
        cmocka_unit_test(awards_on_each_side_of_each_threshold),
        cmocka_unit_test(needs_a_reliable_result_and_under_2_0_a_delay),
        cmocka_unit_test(asks_for_just_enough_ham),
        cmocka_unit_test(takes_percentiles_by_nearest_rank),
        cmocka_unit_test(lets_a_shared_verdict_decide_only_where_it_may),
        cmocka_unit_test(takes_no_failure_for_a_vote),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
