/* test_advice.c - how rules are read, and whether what is fitted can be trusted. */
#include "../lib/unit.h"
#include "base/shuffle.h"
#include "relay/rules/rule_list.h"
#include "score/advice/combination.h"
#include "score/advice/tuning.h"
#include "score/mail_set.h"
#include "score/method_file.h"

#include <math.h>

enum {
    MAILS = 1200,
    LISTS = 6,
    TRIALS = 100
};

static char *rules_in(const char *text, const char *match)
{
    g_auto(rule_list_t) list = rule_list_new();
    struct pattern *pattern = match ? pattern_new(match, NULL) : NULL;
    GString *out = g_string_new(NULL);

    rule_list_read(&list, text, pattern);
    g_string_append_printf(out, list.is_known ? "%g:" : "unknown", list.threshold);
    for (guint i = 0; i < list.hits->len; i++) {
        const struct rule_hit *hit = &g_array_index(list.hits, struct rule_hit, i);

        g_string_append_printf(out, " %.*s=%g", (int)hit->name.len, hit->name.data, hit->points);
    }
    g_clear_pointer(&pattern, pattern_free);
    return g_string_free(out, FALSE);
}

TEST(reads_each_layout_of_rules)
{
    static const struct {
        const char *text, *match, *expected;
    } rows[] = {
        { "Yes, score=6.1 required=5.0 tests=A_1,\tB autolearn=no version=4.0.1", NULL,
          "5: A_1=nan B=nan" },
        { "No, score=0.0 required=5.0 tests=none autolearn=ham", NULL, "5:" },
        { "No, score=0.0 required=5.0 tests= autolearn=ham", NULL, "5:" },
        { "No, score=-1 tagged_above=-999 required=6.31 tests=[A=-1.9, B=0.1,\tB=0.1] "
          "autolearn=ham",
          NULL, "6.31: A=-1.9 B=0.2" },
        { "No, SCORE=0.00 using global scores of TAG_LEVEL=3.5 tests=A, B", NULL,
          "nan: A=nan B=nan" },
        { "No, score=0.41", NULL, "unknown" },
        { "default: False [-0.99 / 15.00];\t A(0.00)[];\t B(-0.20)[x; "
          "C(1.00),[1.2.3.4]];\tD(2.00)[tests=E]",
          NULL, "15: A=0 B=-0.2 D=2" },
        { "*  1.2 A BODY: Some\t*      99 to 100%\t* -0.5 B Text\t*  100 C", NULL,
          "nan: A=1.2 B=-0.5 C=100" },
        { "A (-7.00),\tB (0)", NULL, "nan: A=-7 B=0" },
        { "A B:2;C(1.5)[x y] 419_SCAM", NULL, "nan: A=nan B=2 C=1.5 419_SCAM=nan" },
        { "", NULL, "nan:" },
        { "id 7; rules <A,B=2>; took 3", "<(.*)>", "nan: A=nan B=2" },
        { "hit:A miss:B hit:C", "hit:(\\w+)", "nan: A=nan C=nan" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *found = rules_in(rows[i].text, rows[i].match);

        assert_string_equal(found, rows[i].expected);
    }
}

TEST(takes_exact_points_from_below_the_table_of_a_report)
{
    g_auto(rule_list_t) list = rule_list_new();

    rule_list_read_lines(&list, "tests=QUOTED=9\n---- ---- ----\n 1.3 A  Text\n"
                                "           tests=QUOTED=9\n 0.1 B\n 0.1 B\n\n"
                                "tests=A=1.274,B=0.06,B=0.06\n");
    assert_int_equal(list.hits->len, 2);
    assert_int_equal(milli_of(rule_list_find(&list, span_of("A"))->points), 1274);
    assert_int_equal(milli_of(rule_list_find(&list, span_of("B"))->points), 120);
    assert_int_equal(milli_of(rule_list_find(&list, span_of("B"))->weight), 60);
}

TEST(sets_a_threshold_where_the_printed_score_changes)
{
    const struct dialect tenths = { .decimals = 1 };

    for (int printed = -50; printed < 300; printed++) {
        milli_t least = milli_of(dialect_threshold(&tenths, printed / 10.0));

        for (milli_t score = least - 1; score <= least; score++) {
            g_autofree char *digits = g_strdup_printf("%.1f", (double)score / MILLI);

            assert_int_equal(milli_of(g_ascii_strtod(digits, NULL)),
                             (printed - (score < least)) * 100);
        }
    }
}

static double score_of(const GArray *ballots, const struct weights *weights)
{
    double score = 0;

    for (guint b = 0; b < ballots->len; b++) {
        const struct ballot *ballot = &g_array_index(ballots, struct ballot, b);
        int sum = 0;

        for (uint32_t rest = ballot->voters; rest != 0; rest &= rest - 1)
            sum += weights->of[__builtin_ctz(rest)];
        score += sum >= weights->threshold ? ballot->worth : 0;
    }
    return score;
}

TEST(finds_the_weights_that_trying_all_would_find)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        g_autoptr(GArray) ballots = g_array_new(FALSE, FALSE, sizeof(struct ballot));
        double best = 0;

        for (uint32_t voters = 0; voters < 16; voters++)
            g_array_append_vals(ballots,
                                &(struct ballot){ voters, (double)(scramble(seed, voters) % 100) -
                                                              90 +
                                                              20 * __builtin_popcount(voters) },
                                1);
        for (int n = 0; n < 6 * 6 * 6 * 6 * 5; n++)
            best = fmax(best, score_of(ballots, &(struct weights){ { n % 6, n / 6 % 6, n / 36 % 6,
                                                                     -(n / 216 % 6) },
                                                                   n / 1296 + 1 }));

        struct weights fitted =
            weights_fit(&(struct weights_task){ ballots, 4, .negative = 8, .voter_cost = 0.01 });
        assert_float_equal(score_of(ballots, &fitted), best, 0.001);
    }
}

/* Even mail is spam. Each list's chance to list spam and ham, in percent, is the same for all but
 * the first. All mail of a campaign shares its fate. */
struct world {
    unsigned first[SIDE_COUNT], others[SIDE_COUNT], campaign_size;
};

static bool claims_gain(const method_t *method, const struct world *world, uint64_t seed)
{
    struct scope_mail mails[MAILS + 1] = { 0 };
    mail_id campaign_of[MAILS + 1] = { 0 };
    uint64_t scored[MAILS / 64 + 1] = { 0 }, spam[MAILS / 64 + 1] = { 0 };
    scope_t scope = { .method = (method_t *)method,
                      .scored = scored,
                      .spam = spam,
                      .mails = mails,
                      .first = 1,
                      .last = MAILS,
                      .counts[STANDING_SCORED] = MAILS };
    g_autoptr(combination_t) combination = combination_new(&scope);

    for (mail_id mail = 1; mail <= MAILS; mail++) {
        mails[mail] =
            (struct scope_mail){ mail * SECOND, .standing = STANDING_SCORED, .confirmed = true,
                                 .stratum = mail % 2 ? STRATUM_HAM : STRATUM_SPAM };
        campaign_of[mail] = mail - (mail - 1) / 2 % world->campaign_size * 2;
        mail_set_put(scored, mail, true);
        mail_set_put(spam, mail, side_of(&mails[mail]) == SIDE_SPAM);
        mail_set_put(combination->judged, mail, true);
    }
    for (; combination->count < LISTS; combination->count++) {
        const unsigned *chances = combination->count == 0 ? world->first : world->others;
        uint64_t *votes = combination->voters[combination->count].votes = mail_set_new(&scope);

        for (mail_id mail = 1; mail <= MAILS; mail++)
            mail_set_put(votes, mail,
                         scramble(seed * LISTS + combination->count, campaign_of[mail]) % 100 <
                             chances[side_of(&mails[mail])]);
    }
    scope.campaigns = grouping_new(&scope, g_memdup2(campaign_of, sizeof campaign_of));
    scope.causes = causes_of_senders(&scope, NULL);

    struct fit fit = combination_fit(combination, false);
    assert_true(fit.held.is_known);
    causes_unref(scope.causes);
    grouping_free(scope.campaigns);
    g_free(fit.later);
    return fit.held.is_gain;
}

static unsigned gains_claimed(const struct world *world)
{
    method_t *method = method_load(NULL, NULL);
    unsigned claims = 0;

    for (uint64_t seed = 0; seed < TRIALS; seed++)
        claims += claims_gain(method, world, seed);
    method_free(method);
    print_message("a gain was claimed in %u of %d trials\n", claims, TRIALS);
    return claims;
}

TEST(seldom_claims_a_gain_on_random_verdicts)
{
    static const struct world worlds[] = {
        { { 30, 30 }, { 30, 30 }, 1 },
        { { 70, 0 }, { 10, 10 }, 1 }, /* one good list, to which the others can add nothing */
        { { 70, 0 }, { 10, 10 }, 12 },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++)
        assert_in_range(gains_claimed(&worlds[i]), 0, TRIALS / 20);
}

TEST(finds_a_gain_that_is_there)
{
    assert_in_range(gains_claimed(&(struct world){ { 50, 0 }, { 50, 3 }, 1 }), TRIALS * 9 / 10,
                    TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_layout_of_rules),
        cmocka_unit_test(takes_exact_points_from_below_the_table_of_a_report),
        cmocka_unit_test(sets_a_threshold_where_the_printed_score_changes),
        cmocka_unit_test(finds_the_weights_that_trying_all_would_find),
        cmocka_unit_test(seldom_claims_a_gain_on_random_verdicts),
        cmocka_unit_test(finds_a_gain_that_is_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
