/* test_disagreement.c - simulated mailboxes, in which a person answers the questions in turn. */
#include "../lib/unit.h"

#include "score/method_file.h"
#include "score/results/disagreement.h"

#include <math.h>

enum {
    LABS = 400,
    CAMPAIGNS = 3000,
};

/* The chances that each of the two filters misses a spam, and blocks a ham. */
struct world {
    double spam_share, miss[2], false_positive[2];
};

/* A filter treats all the mail of a campaign alike. Spam comes in large campaigns, and ham seldom.
 */
static void draw_questions(GArray *questions, struct tally *all, const struct world *world,
                           GRand *chance)
{
    for (mail_id campaign = 1; campaign <= CAMPAIGNS; campaign++) {
        bool is_spam = g_rand_double(chance) < world->spam_share, blocks[2];
        enum stratum stratum = is_spam ? STRATUM_SPAM : STRATUM_HAM;
        uint32_t mails = (uint32_t)fmin(pow(1 - g_rand_double(chance), is_spam ? -0.6 : -0.3), 200);
        struct question question = { campaign, .mails = mails };

        for (int i = 0; i < 2; i++)
            blocks[i] = is_spam ? g_rand_double(chance) >= world->miss[i]
                                : g_rand_double(chance) < world->false_positive[i];
        all->of[stratum].total += mails;
        question.blocked[blocks[1]][stratum] = mails;
        if (blocks[0] != blocks[1])
            g_array_append_val(questions, question);
    }
}

static disagreement_t settled(GArray *questions, const struct tally *all, const method_t *method,
                              guint answers)
{
    disagreement_t found = { .questions = questions };

    for (guint i = 0; i < questions->len; i++) {
        struct question *question = &g_array_index(questions, struct question, i);

        question->undecided = i < answers ? 0 : question->mails;
    }
    disagreement_settle(&found, all, method, 1);
    return found;
}

/* The share of labs that name this winner, or with 0 any, at some look within so many answers. */
static double share_of_findings(const struct world *world, int winner, guint most_answers)
{
    g_autoptr(method_t) method = method_load(NULL, NULL);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    unsigned found = 0;
    double answers = 0;

    for (int lab = 0; lab < LABS; lab++) {
        g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(struct question));
        struct tally all = { 0 };

        draw_questions(questions, &all, world, chance);
        settled(questions, &all, method, 0); /* puts them in order */

        guint look = settled(questions, &all, method, most_answers).needed;
        int named = 0;

        for (; look > 0 && look <= MIN(most_answers, questions->len) && !named; look++)
            named = settled(questions, &all, method, look).winner;
        if (named && (winner == 0 || named == winner)) {
            found++;
            answers += look - 1;
        }
    }
    print_message("%u of %d labs, after %.0f answers on average\n", found, LABS,
                  answers / MAX(found, 1));
    return (double)found / LABS;
}

static void a_better_candidate_is_found_within_100_decisions(G_GNUC_UNUSED void **state)
{
    assert_true(share_of_findings(&(struct world){ 0.3, { 0.1, 0.025 }, { 0.01, 0.0025 } }, -1,
                                  100) >= 0.9);
    assert_true(share_of_findings(&(struct world){ 0.1, { 0.04, 0.2 }, { 0.004, 0.02 } }, 1, 100) >=
                0.9);
}

static void equal_filters_are_seldom_called_different(G_GNUC_UNUSED void **state)
{
    assert_true(share_of_findings(&(struct world){ 0.3, { 0.1, 0.1 }, { 0.01, 0.01 } }, 0,
                                  CAMPAIGNS) <= 0.05);
    /* One is strict and one lenient, and their final scores are equal. */
    assert_true(share_of_findings(&(struct world){ 0.3, { 0.15, 0.05 }, { 0.005, 0.025 } }, 0,
                                  CAMPAIGNS) <= 0.05);
}

/* Today's filter has labelled the mail that nobody has decided. */
static void label_by_folders(GArray *questions, struct tally *all, guint answers)
{
    for (guint i = answers; i < questions->len; i++) {
        struct question *question = &g_array_index(questions, struct question, i);

        for (int blocker = 0; blocker < 2; blocker++) {
            enum stratum filed = blocker ? STRATUM_HAM : STRATUM_SPAM;
            enum stratum other = blocker ? STRATUM_SPAM : STRATUM_HAM;
            uint32_t *blocked = question->blocked[blocker];

            all->of[other].total -= blocked[other];
            all->of[filed].total += blocked[other];
            blocked[filed] += blocked[other];
            blocked[other] = 0;
        }
    }
}

static void the_margin_holds_the_true_gain(G_GNUC_UNUSED void **state)
{
    g_autoptr(method_t) method = method_load(NULL, NULL);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    double truths = 0, gains = 0, margins = 0;
    int held = 0;

    for (int lab = 0; lab < LABS; lab++) {
        g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(struct question));
        struct tally all = { 0 };

        draw_questions(questions, &all, &(struct world){ 0.3, { 0.4, 0.1 }, { 0.01, 0.01 } },
                       chance);

        double truth = settled(questions, &all, method, CAMPAIGNS).gain;

        assert_false(settled(questions, &all, method, 49).is_sized);
        label_by_folders(questions, &all, 50);

        disagreement_t found = settled(questions, &all, method, 50);

        assert_true(found.is_sized);
        truths += truth;
        gains += found.gain;
        margins += found.margin;
        held += fabs(found.gain - truth) <= found.margin;
    }
    print_message("%d of %d labs; on average %.1f for %.1f, give or take %.1f\n", held, LABS,
                  gains / LABS, truths / LABS, margins / LABS);
    assert_true(fabs(gains / truths - 1) < 0.1 && margins < truths);
    assert_true(held >= 0.95 * LABS);
}

static void decisions_out_of_turn_do_not_count(G_GNUC_UNUSED void **state)
{
    g_autoptr(method_t) method = method_load(NULL, NULL);
    g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(struct question));
    const struct tally all = { { [STRATUM_HAM] = { 5000 }, [STRATUM_SPAM] = { 1000 } } };

    for (mail_id campaign = 1; campaign <= 50; campaign++)
        g_array_append_val(
            questions, ((struct question){ campaign, .mails = 1, .blocked[1][STRATUM_SPAM] = 1 }));
    settled(questions, &all, method, 0);

    disagreement_t in_turn = settled(questions, &all, method, 20),
                   chosen = { .questions = questions };

    assert_int_equal(in_turn.winner, -1);
    assert_true(fabs(in_turn.gain - 5) < 1e-9 && fabs(in_turn.more_blocked[SIDE_SPAM] - 50) < 1e-9);
    g_array_index(questions, struct question, 0).undecided = 1;
    disagreement_settle(&chosen, &all, method, 1);
    assert_int_equal(chosen.winner, 0);
}

static void one_wronged_sender_is_one_piece_of_evidence(G_GNUC_UNUSED void **state)
{
    g_autoptr(method_t) method = method_load(NULL, NULL);
    const struct tally all = { { [STRATUM_HAM] = { 1000 }, [STRATUM_SPAM] = { 1000 } } };

    for (uint64_t senders = 1; senders <= 30; senders += 29) {
        g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(struct question));

        for (mail_id campaign = 1; campaign <= 30; campaign++)
            g_array_append_val(questions,
                               ((struct question){ campaign, .sender = 1 + campaign % senders,
                                                   .mails = 1, .blocked[1][STRATUM_HAM] = 1 }));
        assert_int_equal(settled(questions, &all, method, 30).winner, senders > 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_better_candidate_is_found_within_100_decisions),
        cmocka_unit_test(equal_filters_are_seldom_called_different),
        cmocka_unit_test(the_margin_holds_the_true_gain),
        cmocka_unit_test(decisions_out_of_turn_do_not_count),
        cmocka_unit_test(one_wronged_sender_is_one_piece_of_evidence),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
