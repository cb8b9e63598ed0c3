/* comparison.c - whether two products differ, on the mail for which both gave a verdict. */
#include "score/results/ranking.h"

#include "score/results/shared_mail.h"

#include <stdlib.h>

const char *const side_words[] = { "spam", "legitimate", NULL };

/* Two lists may each have causes of their own, and that of the one which blocked counts. */
static mail_id cause_between(const struct results *a, const struct results *b, mail_id mail)
{
    return cause_of((mail_set_has(a->blocked, mail) ? a : b)->causes, mail);
}

/* Sums the leads of the mail in differ by cause, and tests them with those of the mails that stand
 * alone. */
static void test_leads(struct contest *contest, const struct results *a, const struct results *b,
                       const uint64_t *differ)
{
    g_autofree int32_t *sums = g_new0(int32_t, (size_t)MAX(a->scope->last, b->scope->last) + 1);
    g_autoptr(GArray) leads = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint64_t single_a = contest->only_a, single_b = contest->only_b;

    for (mail_id mail = 0; mail_set_next(a->scope, differ, &mail);) {
        bool a_right = mail_set_has(a->blocked, mail) == mail_set_has(a->scope->spam, mail);

        sums[cause_between(a, b, mail)] += a_right ? 1 : -1;
        single_a -= a_right;
        single_b -= !a_right;
    }
    for (mail_id mail = 0; mail_set_next(a->scope, differ, &mail);) {
        int64_t lead = sums[cause_between(a, b, mail)];

        sums[cause_between(a, b, mail)] = 0;
        single_a += lead == 1;
        single_b += lead == -1;
        if (llabs(lead) > 1)
            g_array_append_val(leads, lead);
    }
    contest->campaigns = single_a + single_b + leads->len;
    contest->p = contest->adjusted_p =
        sign_flip_p(single_a, single_b, (int64_t *)(void *)leads->data, leads->len);
}

/* The only failed trials of a recorded filter are those without a mark, which no comparison has. */
static bool has_failures(const struct results *results)
{
    return !results->reliable &&
           !(results->product->is_recorded && results->trials == slice_mails(&results->all));
}

static struct contest contest_between(const struct results *a, const struct results *b,
                                      const uint64_t *mails, enum side side)
{
    g_autofree uint64_t *clustered = mail_set_new(a->scope);
    struct contest contest = { .is_unfair = a->against_claims || b->against_claims ||
                                            has_failures(a) || has_failures(b) };

    for (size_t w = 0; w < MIN(mail_set_words(a->scope), mail_set_words(b->scope)); w++) {
        uint64_t shared = mails[w] & results_side(a, side, w) & results_side(b, side, w);
        uint64_t differ = shared & (a->blocked[w] ^ b->blocked[w]);
        uint64_t a_right = side == SIDE_SPAM ? a->blocked[w] : ~a->blocked[w];

        contest.mails += mails_in(shared);
        contest.only_a += mails_in(differ & a_right);
        contest.only_b += mails_in(differ & ~a_right);
        clustered[w] = differ & (a->causes->clusters->grouped[w] | b->causes->clusters->grouped[w]);
    }
    test_leads(&contest, a, b, clustered);
    return contest;
}

struct comparison comparison_of(const struct results *a, const struct results *b)
{
    g_autofree uint64_t *mails = shared_mail(a, b);

    return (struct comparison){ a,
                                b,
                                { contest_between(a, b, mails, SIDE_SPAM),
                                  contest_between(a, b, mails, SIDE_LEGITIMATE) } };
}

void comparisons_adjust(struct comparison *comparisons, size_t count)
{
    g_autofree double **family = g_new(double *, count *SIDE_COUNT);
    size_t tests = 0;

    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct contest *contest = &comparisons[i].on[side];

            if (contest->only_a + contest->only_b > 0)
                family[tests++] = &contest->adjusted_p;
        }
    }
    holm_adjust(family, tests);
}

int contest_winner(const struct contest *contest)
{
    if (contest->adjusted_p >= SIGNIFICANCE || contest->is_unfair)
        return 0;
    return contest->only_a > contest->only_b ? 1 : -1;
}

bool contest_is_withheld(const struct contest *contest)
{
    return contest->is_unfair && contest->adjusted_p < SIGNIFICANCE;
}

bool comparison_is_withheld(const struct comparison *comparison)
{
    return contest_is_withheld(&comparison->on[SIDE_SPAM]) ||
           contest_is_withheld(&comparison->on[SIDE_LEGITIMATE]);
}

bool comparison_is_tie(const struct comparison *comparison)
{
    return !comparison_is_withheld(comparison) && contest_winner(&comparison->on[SIDE_SPAM]) == 0 &&
           contest_winner(&comparison->on[SIDE_LEGITIMATE]) == 0;
}

bool comparison_has_mail(const struct comparison *comparison)
{
    return comparison->on[SIDE_SPAM].mails + comparison->on[SIDE_LEGITIMATE].mails > 0;
}

/* Whether a side has mails enough for a finding, but no side has causes enough. */
static bool has_too_few_causes(const struct comparison *comparison)
{
    bool has_mails = false;

    for (const struct contest *on = comparison->on; on < comparison->on + SIDE_COUNT; on++) {
        if (on->campaigns >= LEAST_CAMPAIGNS)
            return false;
        has_mails |= on->campaigns > 0 && on->only_a + on->only_b >= LEAST_CAMPAIGNS;
    }
    return has_mails;
}

char *comparison_describe(const struct comparison *comparison, const char *a, const char *b)
{
    int spam = contest_winner(&comparison->on[SIDE_SPAM]);
    int ham = contest_winner(&comparison->on[SIDE_LEGITIMATE]);

    if (comparison_is_withheld(comparison))
        return g_strdup_printf("%s and %s differ, but %s could explain that.", a, b,
                               has_failures(comparison->a) || has_failures(comparison->b)
                                   ? "failed or pending trials"
                                   : "an unfair test");
    if (spam == 0 && ham == 0 && has_too_few_causes(comparison))
        return g_strdup_printf(
            "%s and %s cannot be told apart: they differ on too few causes to tell.", a, b);
    if (spam == 0 && ham == 0)
        return g_strdup_printf("%s and %s cannot be told apart on this mail.", a, b);

    bool a_leads = (spam != 0 ? spam : ham) > 0;
    const char *leader = a_leads ? a : b, *other = a_leads ? b : a;

    if (spam == 0)
        return g_strdup_printf(
            "%s blocks less legitimate mail than %s%s.", leader, other,
            comparison->on[SIDE_SPAM].mails > 0 ? "; on spam they cannot be told apart" : "");
    if (comparison->on[SIDE_LEGITIMATE].mails == 0)
        return g_strdup_printf("%s catches more spam than %s.", leader, other);
    return g_strdup_printf("%s catches more spam than %s%s.", leader, other,
                           ham == 0      ? "; on legitimate mail they cannot be told apart"
                           : ham == spam ? " and blocks less legitimate mail"
                                         : " but also blocks more legitimate mail");
}
