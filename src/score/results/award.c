/* award.c - which award a result earns, and what it lacks for the others. */
#include "score/results/full_result.h"

#include <inttypes.h>
#include <math.h>

/* Shows as many decimals as it takes to see that the value is under the threshold. */
static char *describe_shortfall(const char *figure, double value, milli_t least, const char *unit)
{
    double needed = (double)least / MILLI;
    int decimals = 3;

    while (decimals < 12 && needed - value < pow(10, -decimals))
        decimals++;
    return g_strdup_printf("%s %.*f%s, needs %g%s", figure, decimals, value, unit, needed, unit);
}

static void check_scores(GPtrArray *lacks, const struct award *award, const struct method *method,
                         const struct tally *tally)
{
    struct scores scores = tally_scores(tally, method);

    if (isnan(scores.final_score)) {
        g_ptr_array_add(lacks, g_strdup("no final score without both ham and spam"));
        return;
    }
    if (award->least_final_score != NO_LIMIT &&
        !tally_final_score_reaches(tally, method, award->least_final_score))
        g_ptr_array_add(lacks, describe_shortfall("final score", scores.final_score,
                                                  award->least_final_score, ""));
    if (award->least_catch_rate != NO_LIMIT &&
        !tally_catch_rate_reaches(tally, method, award->least_catch_rate))
        g_ptr_array_add(lacks, describe_shortfall("spam caught", scores.catch_rate,
                                                  award->least_catch_rate, " %"));
}

static void check_mistakes(GPtrArray *lacks, const struct award *award, const struct method *method,
                           const struct tally *tally)
{
    int64_t wrong = (int64_t)tally_ham(tally, method).blocked;
    struct count news = tally->of[STRATUM_NEWSLETTER];

    if (award->most_false_positives != NO_LIMIT && wrong > award->most_false_positives)
        g_ptr_array_add(lacks,
                        g_strdup_printf("%" PRId64 " false positive%s, %" PRId64 " allowed", wrong,
                                        wrong == 1 ? "" : "s", award->most_false_positives));
    if (award->most_newsletter_rate == NO_LIMIT)
        return;

    uint64_t allowed = (uint64_t)award->most_newsletter_rate * news.total / (100 * MILLI);

    if (news.blocked > allowed)
        g_ptr_array_add(lacks, g_strdup_printf("%" PRIu64 " of %" PRIu64
                                               " newsletters blocked, %" PRIu64 " allowed",
                                               news.blocked, news.total, allowed));
}

static void check_delay(GPtrArray *lacks, const struct award *award, const struct delay *delay)
{
    for (int p = 0; p < PERCENTILE_COUNT; p++) {
        enum colour slowest = award->slowest[p];

        if (slowest != COLOUR_RED && delay->count == 0) {
            g_ptr_array_add(lacks, g_strdup("no delay was measured on ham"));
            return;
        }
        if (delay->count > 0 && delay->colour[p] > slowest)
            g_ptr_array_add(lacks,
                            g_strdup_printf("delay at %s is %s, needs %s%s", percentile_names[p],
                                            colour_names[delay->colour[p]], colour_names[slowest],
                                            slowest == COLOUR_GREEN ? "" : " or better"));
    }
}

char **award_lacks(const struct award *award, const struct method *method,
                   const struct candidate *candidate)
{
    GPtrArray *lacks = g_ptr_array_new();

    if (candidate->obstacle)
        g_ptr_array_add(lacks, g_strconcat("the result is ", candidate->obstacle, NULL));
    check_scores(lacks, award, method, candidate->tally);
    check_mistakes(lacks, award, method, candidate->tally);
    check_delay(lacks, award, candidate->delay);
    g_ptr_array_add(lacks, NULL);
    return (char **)g_ptr_array_free(lacks, FALSE);
}

const struct award *award_earned(const struct method *method, const struct candidate *candidate)
{
    for (size_t i = method->award_count; i-- > 0;) {
        g_auto(GStrv) lacks = award_lacks(&method->awards[i], method, candidate);

        if (lacks[0] == NULL)
            return &method->awards[i];
    }
    return NULL;
}

const struct award *award_by_final_score(const struct method *method)
{
    for (size_t i = 0; i < method->award_count; i++)
        if (method->awards[i].least_final_score != NO_LIMIT)
            return &method->awards[i];
    return NULL;
}

uint64_t award_ham_needed(const struct method *method)
{
    const struct award *award = award_by_final_score(method);

    if (award == NULL || method->fp_penalty == 0)
        return 0;

    double bearable =
        (double)(100 * MILLI - award->least_final_score) / (double)method->fp_penalty / 100;

    if (bearable <= 0 || bearable >= 1)
        return 0;
    /* The upper Clopper-Pearson bound for 0 of n is 1 - (SIGNIFICANCE / 2)^(1/n). */
    return (uint64_t)ceil(log(SIGNIFICANCE / 2) / log1p(-bearable));
}
