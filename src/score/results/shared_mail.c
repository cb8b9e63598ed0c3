/* shared_mail.c - the mail on which two products are compared. */
#include "score/results/shared_mail.h"

#include "base/text.h"
#include "score/counting.h"

static bool is_recorded(const struct scope_product *product)
{
    return g_strcmp0(product->shape.type, transport_words[TRANSPORT_RECORDED]) == 0;
}

bool trial_is_unmarked(const struct scope_product *product, mail_id mail,
                       const struct full_row *row)
{
    return is_recorded(product) && row->outcome == FULL_UNSCANNED && !correction_for(product, mail);
}

static void remove_unmarked(uint64_t *mails, size_t words, const struct results *results)
{
    const entry_t *entry = results->product->entry;

    if (!is_recorded(results->product))
        return;
    for (size_t w = 0; w < words; w++) {
        for (uint64_t rest = mails[w] & ~results->blocked[w]; rest != 0;) {
            struct trial trial = { entry->run, entry->product, mail_take(&rest, w) };
            struct full_row row;

            full_row_get(results->scope->txn, trial, &row);
            if (trial_is_unmarked(results->product, trial.mail, &row))
                mail_set_drop(mails, trial.mail);
        }
    }
}

uint64_t *shared_mail(const struct results *a, const struct results *b)
{
    size_t words = MIN(mail_set_words(a->scope), mail_set_words(b->scope));
    uint64_t *shared = mail_set_new(a->scope);

    for (size_t w = 0; w < words; w++)
        shared[w] = a->judged[w] & b->judged[w];
    remove_unmarked(shared, words, a);
    remove_unmarked(shared, words, b);
    return shared;
}
