/* gains.c - what the products of one group add to each other. */
#include "score/results/partial_result.h"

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
        hits_add(&hits, a->blocked[w] & b->blocked[w], a->scope->spam[w]);
    return hits;
}

/* A list gains nothing over a rival that was not asked. The caller frees the set. */
static uint64_t *judged_by_all(const struct ranking *ranking)
{
    uint64_t *judged = mail_set_copy(ranking->scope, ranking->scope->scored);

    for (guint i = 0; i < ranking->ranked; i++)
        mail_set_keep(ranking->scope, judged,
                      ((const struct results *)ranking->products->pdata[i])->judged);
    return judged;
}

void count_lone_hits(const struct ranking *ranking)
{
    struct partial_result **products = (struct partial_result **)ranking->products->pdata;
    g_autofree uint64_t *judged = judged_by_all(ranking);

    for (size_t w = 0; w < mail_set_words(ranking->scope); w++) {
        uint64_t once = 0, twice = 0;

        for (guint i = 0; i < ranking->ranked; i++) {
            twice |= once & products[i]->results.blocked[w];
            once |= products[i]->results.blocked[w];
        }
        for (guint i = 0; i < ranking->ranked; i++)
            hits_add(&products[i]->alone, products[i]->results.blocked[w] & judged[w] & ~twice,
                     products[i]->results.scope->spam[w]);
    }
}

/* The step after last, if this list is added. open is the mail that is not blocked yet. */
static struct gain gain_from(const struct partial_result *list, const struct gain *last,
                             const uint64_t *open)
{
    const scope_t *scope = list->results.scope;
    struct gain gain = { list, .so_far = last->so_far, .tally = last->tally };
    g_autofree uint64_t *more = mail_set_both(scope, list->results.blocked, open);

    for (mail_id id = 0; mail_set_next(scope, more, &id);) {
        const struct scope_mail *mail = &scope->mails[id];

        gain.tally.of[mail->stratum].blocked++;
        gain.more.on[side_of(mail)]++;
        gain.so_far.on[side_of(mail)]++;
    }
    return gain;
}

/* With only ham or only spam there is no final score, so the one rate decides. */
static double merit_of(const struct gain *gain)
{
    struct scores scores = tally_scores(&gain->tally, gain->added->results.scope->method);

    return !isnan(scores.final_score)  ? scores.final_score
           : !isnan(scores.catch_rate) ? scores.catch_rate
                                       : -scores.fp_rate;
}

GArray *gains_find(const struct ranking *ranking, guint most)
{
    const scope_t *scope = ranking->scope;
    g_autoptr(GPtrArray) unused = g_ptr_array_copy(ranking->products, NULL, NULL);
    g_autofree uint64_t *open = judged_by_all(ranking), *nothing = mail_set_new(scope);
    GArray *gains = g_array_new(FALSE, FALSE, sizeof(struct gain));

    g_ptr_array_set_size(unused, ranking->ranked > 1 ? (gint)ranking->ranked : 0);

    struct gain last = { .tally = verdicts_tally(scope, open, nothing) };

    while (unused->len > 0 && gains->len < most) {
        struct gain best = gain_from(unused->pdata[0], &last, open);

        for (guint i = 1; i < unused->len; i++) {
            struct gain gain = gain_from(unused->pdata[i], &last, open);

            if (merit_of(&gain) > merit_of(&best))
                best = gain;
        }
        g_ptr_array_remove(unused, (void *)best.added);
        mail_set_subtract(scope, open, best.added->results.blocked);
        g_array_append_val(gains, best);
        last = best;
    }
    return gains;
}
