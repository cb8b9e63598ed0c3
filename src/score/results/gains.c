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

GPtrArray *gains_members(const struct ranking *ranking)
{
    struct results **products = (struct results **)ranking->products->pdata;
    GPtrArray *members = g_ptr_array_new();
    uint64_t most = 0, second = 0;

    for (guint i = 0; i < ranking->ranked && !scope_is_closed_before(ranking->scope, "1.3.1");
         i++) {
        second = MAX(second, MIN(most, slice_mails(&products[i]->all)));
        most = MAX(most, slice_mails(&products[i]->all));
    }
    for (guint i = 0; i < ranking->ranked; i++)
        if (slice_mails(&products[i]->all) * 2 >= second)
            g_ptr_array_add(members, products[i]);
    return members;
}

/* A list gains nothing over a rival that was not asked. The caller frees the set. */
static uint64_t *judged_by_all(const scope_t *scope, const GPtrArray *members)
{
    uint64_t *judged = mail_set_copy(scope, scope->scored);

    for (guint i = 0; i < members->len; i++)
        mail_set_keep(scope, judged, ((const struct results *)members->pdata[i])->judged);
    return judged;
}

void count_lone_hits(const struct ranking *ranking)
{
    const scope_t *scope = ranking->scope;
    g_autoptr(GPtrArray) members = gains_members(ranking);
    g_autofree uint64_t *judged = judged_by_all(scope, members), *once = mail_set_new(scope),
                        *twice = mail_set_new(scope);

    for (guint i = 0; i < members->len; i++) {
        const struct results *member = members->pdata[i];

        for (size_t w = 0; w < mail_set_words(scope); w++) {
            twice[w] |= once[w] & member->blocked[w];
            once[w] |= member->blocked[w];
        }
    }
    for (guint i = 0; i < ranking->ranked; i++) {
        struct partial_result *list = ranking->products->pdata[i];
        const uint64_t *by_others = g_ptr_array_find(members, list, NULL) ? twice : once;

        for (size_t w = 0; w < mail_set_words(scope); w++)
            hits_add(&list->alone, list->results.blocked[w] & judged[w] & ~by_others[w],
                     scope->spam[w]);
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
    g_autoptr(GPtrArray) unused = gains_members(ranking);
    g_autofree uint64_t *open = judged_by_all(scope, unused), *nothing = mail_set_new(scope);
    GArray *gains = g_array_new(FALSE, FALSE, sizeof(struct gain));

    if (unused->len < 2)
        return gains;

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
