/* shared_mail.c - the mail on which two products are compared. */
#include "score/results/shared_mail.h"

#include <math.h>

bool trial_is_unmarked(const struct scope_product *product, mail_id mail,
                       const struct full_row *row)
{
    return product->is_recorded && row->outcome == FULL_UNSCANNED && !correction_for(product, mail);
}

static void remove_unmarked(const scope_t *scope, uint64_t *mails, const struct results *results)
{
    const struct scope_product *product = results->product;
    struct full_row row;

    for (mail_id mail = 0; product->is_recorded && mail_set_next(scope, mails, &mail);) {
        if (mail_set_has(results->blocked, mail))
            continue;
        full_row_get(scope->txn, product_trial(product, mail), &row);
        if (trial_is_unmarked(product, mail, &row))
            mail_set_drop(mails, mail);
    }
}

uint64_t *shared_mail(const struct results *a, const struct results *b)
{
    size_t words = MIN(mail_set_words(a->scope), mail_set_words(b->scope));
    uint64_t *shared = mail_set_new(a->scope);

    for (size_t w = 0; w < words; w++)
        shared[w] = a->judged[w] & b->judged[w];
    remove_unmarked(a->scope, shared, a);
    remove_unmarked(a->scope, shared, b);
    return shared;
}

static double score_of(const struct tally *tally, const method_t *method)
{
    struct scores scores = tally_scores(tally, method);

    if (isnan(scores.catch_rate))
        return -(double)method->fp_penalty / MILLI * scores.fp_rate;
    return isnan(scores.fp_rate) ? scores.catch_rate : scores.final_score;
}

double shared_lead(const struct results *a, const struct results *b)
{
    const method_t *method = a->scope->method;
    g_autofree uint64_t *of_a = shared_mail(a, b), *of_b = shared_mail(b, a);
    uint64_t count = mail_set_count(a->scope, of_a);

    /* Only their own tallies know the limit for one sender. */
    if (count == slice_mails(&a->all) && count == slice_mails(&b->all))
        return score_of(&a->all.tally, method) - score_of(&b->all.tally, method);

    struct tally x = verdicts_tally(a->scope, of_a, a->blocked),
                 y = verdicts_tally(b->scope, of_b, b->blocked);

    return score_of(&x, method) - score_of(&y, method);
}
