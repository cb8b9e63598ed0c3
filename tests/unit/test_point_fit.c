/* test_point_fit.c - fitted points on made-up filters, whose true rules are known. */
#include "../lib/scratch.h"
#include "../lib/unit.h"
#include "base/shuffle.h"
#include "score/advice/point_fit.h"
#include "score/method_file.h"

#include <math.h>

enum {
    MAILS = 1600,
    RULES = 12
};

/* In percent. From the mail with the id "until" on, the rule hits spam and ham alike. */
struct planned_rule {
    double weight;
    unsigned chances[SIDE_COUNT];
    mail_id until;
    bool is_suspect;
};

/* Even mail is spam. The rules after the first have 1 point, and all the same chances. */
struct world {
    struct planned_rule first;
    unsigned others[SIDE_COUNT];
    unsigned campaign_size;
};

struct outcome {
    bool is_gain;
    guint changes;
    double first_weight; /* as fitted */
};

static void apply_rules(rule_table_t *table, const struct world *world, mail_id mail, uint64_t seed)
{
    const struct results *results = table->results;
    struct ruled_mail ruled = { mail, .first = table->applied->len };
    enum side side = side_of(&results->scope->mails[mail]);

    for (uint32_t rule = 0; rule < RULES; rule++) {
        bool is_over = world->first.until != 0 && mail >= world->first.until;
        unsigned chance =
            rule > 0 ? world->others[side] : world->first.chances[is_over ? SIDE_LEGITIMATE : side];
        struct applied_rule applied = { rule, .points = (float)rule_at(table, rule)->weight };

        if (scramble(seed, rule) % 100 < chance) {
            g_array_append_val(table->applied, applied);
            results->points[mail] += applied.points;
            ruled.count++;
        }
    }
    g_array_append_val(table->mails, ruled);
    mail_set_put(results->judged, mail, true);
    mail_set_put(results->scope->spam, mail, side == SIDE_SPAM);
    mail_set_put(results->blocked, mail, results->points[mail] >= 5);
}

static rule_table_t *empty_table(const struct results *results, const struct planned_rule *first)
{
    rule_table_t *table = rule_table_new(results, results->judged);

    for (int r = 0; r < RULES; r++) {
        struct rule rule = { .weight = r == 0 ? first->weight : 1,
                             .is_suspect = r == 0 && first->is_suspect };

        g_array_append_val(table->rules, rule);
    }
    table->cutoff = (struct cutoff){ .is_known = true, .passes_below = 5000, .blocks_from = 5000 };
    return table;
}

static struct outcome fit_in(const struct world *world, uint64_t seed)
{
    g_auto(scratch_t) scratch = scratch_new();
    g_autoptr(txn_t) txn = store_read(scratch.store);
    struct scope_mail mails[MAILS + 1] = { 0 };
    mail_id campaign_of[MAILS + 1] = { 0 };
    double points[MAILS + 1] = { 0 };
    uint64_t sets[3][MAILS / 64 + 1] = { 0 };
    scope_t scope = { txn,           .method = method_load(NULL, NULL), .mails = mails, .first = 1,
                      .last = MAILS, .counts[STANDING_SCORED] = MAILS };
    struct scope_product product = { .entry = &(entry_t){ 0 } };
    struct results results = { &scope, &product, .judged = sets[0], .blocked = sets[2],
                               .points = points };
    g_autoptr(rule_table_t) table = empty_table(&results, &world->first);

    scope.spam = sets[1];
    for (mail_id mail = 1; mail <= MAILS; mail++) {
        mails[mail] =
            (struct scope_mail){ mail * SECOND, .standing = STANDING_SCORED, .confirmed = true,
                                 .stratum = mail % 2 ? STRATUM_HAM : STRATUM_SPAM };
        campaign_of[mail] = mail - (mail - 1) / 2 % MAX(world->campaign_size, 1) * 2;
        apply_rules(table, world, mail, scramble(seed, campaign_of[mail]));
    }
    scope.scored = results.judged;
    scope.campaigns = grouping_new(&scope, g_memdup2(campaign_of, sizeof campaign_of));
    results.causes = scope.causes = causes_of_senders(&scope, NULL);

    g_autoptr(point_fit_t) fit = point_fit_new(table, FIT_USUAL_CHANGES, 100);
    struct outcome outcome = { fit->is_gain, fit->changes->len, world->first.weight };

    assert_true(fit->plain.held.is_known);
    assert_in_range(outcome.changes, 0, FIT_USUAL_CHANGES);
    for (guint i = 0; i < fit->changes->len; i++) {
        const struct rule_change *change = &g_array_index(fit->changes, struct rule_change, i);

        assert_true(change->weight * change->rule->weight > 0);
        assert_true(fabs(change->weight - change->rule->weight) < 3.0001);
        if (change->rule == rule_at(table, 0))
            outcome.first_weight = change->weight;
    }
    causes_unref(scope.causes);
    grouping_free(scope.campaigns);
    method_free(scope.method);
    return outcome;
}

/* FIT_TRIALS=200 gives the figures of docs/evidence.md. */
static double percent_claimed(const struct world *world)
{
    const char *asked = g_getenv("FIT_TRIALS");
    uint64_t trials = asked ? g_ascii_strtoull(asked, NULL, 10) : 20, claims = 0;

    for (uint64_t seed = 0; seed < trials; seed++)
        claims += fit_in(world, seed).is_gain;
    print_message("a gain was claimed in %u of %u trials\n", (unsigned)claims, (unsigned)trials);
    return 100 * (double)claims / (double)trials;
}

TEST(seldom_claims_a_gain_where_there_is_none)
{
    static const struct world worlds[] = {
        { { 1, .chances = { 30, 30 } }, { 30, 30 }, 1 }, /* the labels are random */
        { { 1, .chances = { 30, 30 } }, { 30, 30 }, 8 },
        { { 1, .chances = { 50, 10 } }, { 50, 10 }, 1 }, /* the points are right already */
        { { 1, .chances = { 50, 10 } }, { 50, 10 }, 8 },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++)
        assert_true(percent_claimed(&worlds[i]) <= 5);
}

TEST(mends_a_rule_with_the_wrong_points)
{
    const struct world too_few = { { 1, .chances = { 90, 0 } }, { 40, 12 }, 1 },
                       too_many = { { 3, .chances = { 30, 30 } }, { 45, 10 }, 1 },
                       negative = { { -1, .chances = { 0, 80 } }, { 40, 15 }, 1 };

    assert_true(percent_claimed(&too_few) >= 80);
    assert_true(percent_claimed(&too_many) > 50);
    assert_true(fit_in(&too_few, 1).first_weight > 2);
    assert_true(fit_in(&too_many, 1).first_weight < too_many.first.weight);
    assert_true(fit_in(&negative, 1).first_weight < -2);
}

TEST(leaves_alone_a_rule_that_is_rare_or_suspect_or_helps_in_one_stretch)
{
    static const struct world worlds[] = {
        { { 0.2, .chances = { 2, 0 } }, { 40, 12 }, 1 },
        { { 0.2, .chances = { 60, 0 }, .is_suspect = true }, { 40, 12 }, 1 },
        { { 0.2, .chances = { 100, 0 }, .until = MAILS / 4 }, { 40, 12 }, 1 },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++)
        assert_float_equal(fit_in(&worlds[i], 1).first_weight, 0.2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seldom_claims_a_gain_where_there_is_none),
        cmocka_unit_test(mends_a_rule_with_the_wrong_points),
        cmocka_unit_test(leaves_alone_a_rule_that_is_rare_or_suspect_or_helps_in_one_stretch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
