/* group.c - what the products of one group add to each other. */
#include "report/partial/group.h"

#include <math.h>

static void hits_add(struct hits *hits, uint64_t mails, uint64_t spam)
{
    hits->on[SIDE_SPAM] += mails_in(mails & spam);
    hits->on[SIDE_LEGITIMATE] += mails_in(mails & ~spam);
}

struct hits partial_overlap(const struct results *a, const struct results *b)
{
    struct hits hits = { 0 };

    for (size_t w = 0; w < mail_set_words(a->scope); w++)
        hits_add(&hits, a->blocked[w] & b->blocked[w], a->spam[w]);
    return hits;
}

static void count_mails_and_lone_hits(struct partial_group *group, const scope_t *scope)
{
    struct partial_result **products = (struct partial_result **)group->ranking.products->pdata;

    for (size_t w = 0; w < mail_set_words(scope); w++) {
        uint64_t judged = 0, spam = 0, once = 0, twice = 0;

        for (guint i = 0; i < group->ranked; i++) {
            const struct results *results = &products[i]->results;

            judged |= results->judged[w];
            spam |= results->spam[w];
            twice |= once & results->blocked[w];
            once |= results->blocked[w];
        }
        hits_add(&group->mails, judged, spam);
        for (guint i = 0; i < group->ranked; i++)
            hits_add(&products[i]->alone, products[i]->results.blocked[w] & ~twice, spam);
    }
}

static struct hits hits_beyond(const struct results *results, const uint64_t *covered)
{
    struct hits hits = { 0 };

    for (size_t w = 0; w < mail_set_words(results->scope); w++)
        hits_add(&hits, results->blocked[w] & ~covered[w], results->spam[w]);
    return hits;
}

static double score_with(const struct results *results, const uint64_t *covered,
                         const struct tally *so_far, struct tally *with)
{
    *with = *so_far;
    for (size_t w = 0; w < mail_set_words(results->scope); w++)
        for (uint64_t rest = results->blocked[w] & ~covered[w]; rest != 0;)
            with->of[results->scope->mails[mail_take(&rest, w)].stratum].blocked++;

    struct scores scores = tally_scores(with, results->scope->method);

    /* With mail of one kind only, there is no final score. */
    return !isnan(scores.final_score)  ? scores.final_score
           : !isnan(scores.catch_rate) ? scores.catch_rate
                                       : -scores.fp_rate;
}

/* Takes the best out of the candidates, of which there is at least one, and adds it to the tally.
 */
static struct gain take_best(GPtrArray *candidates, const uint64_t *covered, struct tally *tally)
{
    struct tally best_tally, with;
    double highest = score_with(candidates->pdata[0], covered, tally, &best_tally);
    guint best = 0;

    for (guint i = 1; i < candidates->len; i++) {
        double score = score_with(candidates->pdata[i], covered, tally, &with);

        if (score > highest) {
            highest = score;
            best_tally = with;
            best = i;
        }
    }

    const struct partial_result *added = g_ptr_array_remove_index(candidates, best);

    *tally = best_tally;
    return (struct gain){ added, hits_beyond(&added->results, covered),
                          .final_score =
                              tally_scores(tally, added->results.scope->method).final_score };
}

/* The mail on which any of them gave a verdict, with none of it blocked. */
static struct tally empty_tally(const GPtrArray *products, const scope_t *scope)
{
    struct tally tally = { 0 };

    for (size_t w = 0; w < mail_set_words(scope); w++) {
        uint64_t judged = 0;

        for (guint i = 0; i < products->len; i++)
            judged |= ((const struct results *)products->pdata[i])->judged[w];
        while (judged != 0)
            tally.of[scope->mails[mail_take(&judged, w)].stratum].total++;
    }
    return tally;
}

static void find_gains(struct partial_group *group, const scope_t *scope)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autofree uint64_t *covered = mail_set_new(scope);
    struct hits so_far = { 0 };

    for (guint i = 0; i < group->ranked; i++)
        g_ptr_array_add(candidates, group->ranking.products->pdata[i]);
    for (struct tally tally = empty_tally(candidates, scope); candidates->len > 0;) {
        struct gain gain = take_best(candidates, covered, &tally);

        for (size_t w = 0; w < mail_set_words(scope); w++)
            covered[w] |= gain.added->results.blocked[w];
        for (int side = 0; side < SIDE_COUNT; side++)
            so_far.on[side] += gain.more.on[side];
        gain.so_far = so_far;
        g_array_append_val(group->gains, gain);
    }
}

void partial_group_settle(struct partial_group *group, const scope_t *scope)
{
    GPtrArray *products = group->ranking.products;

    if (group->allowlist)
        return;
    ranking_settle(&group->ranking);
    while (group->ranked < products->len &&
           ((const struct results *)products->pdata[group->ranked])->rank > 0)
        group->ranked++;
    count_mails_and_lone_hits(group, scope);
    if (group->ranked > 1)
        find_gains(group, scope);
}
