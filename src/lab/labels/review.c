/* review.c - weighs each mail's label against the verdicts on it. */
#include "lab/labels/review.h"

static struct doubt count_verdicts(txn_t *txn, const selection_t *selection, mail_id mail,
                                   const struct mail_row *row)
{
    const GPtrArray *entries = selection_entries(selection);
    struct doubt doubt = { .mail = mail };
    struct trial_view view;

    for (guint i = 0; entries && i < entries->len; i++) {
        if (trial_view_get(txn, selection_run(selection), entries->pdata[i], mail, row, &view)) {
            doubt.for_spam += trial_verdict(&view) == VERDICT_SPAM;
            doubt.for_ham += trial_verdict(&view) == VERDICT_HAM;
        }
    }
    return doubt;
}

/* Laplace's rule of succession, so that five against five weigh more than one against one. Nothing
 * is known of mail with no label or two, which comes to one half. False if there is no doubt. */
static bool weigh(struct doubt *doubt, const struct mail_row *row)
{
    bool is_spam = categories_have(row->categories, CATEGORY_SPAM);
    unsigned against = is_spam ? doubt->for_ham : doubt->for_spam;

    if (row->categories == 0 || (row->flags & MAIL_CONTESTED)) {
        doubt->level = 0.5F;
        doubt->weight = UINT8_MAX;
        return true;
    }
    doubt->level = (float)(against + 1) / (float)(doubt->for_spam + doubt->for_ham + 2);
    /* A false positive costs the most, and nobody has looked at an automatic label. */
    doubt->weight = (uint8_t)(2 * !is_spam + label_is_automatic(row->source));
    return against > 0;
}

static int most_doubtful_first(const void *a, const void *b)
{
    const struct doubt *x = a, *y = b;

    if (x->level != y->level)
        return x->level > y->level ? -1 : 1;
    if (x->weight != y->weight)
        return y->weight - x->weight;
    return (x->mail > y->mail) - (x->mail < y->mail);
}

static GArray *find_doubts(txn_t *txn, selection_t *selection)
{
    GArray *doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt));
    g_autofree uint32_t *sizes = g_new0(uint32_t, (size_t)mail_last(txn) + 1);
    struct mail_row row;
    guint kept = 0;

    for (mail_id mail; selection_next_mail(selection, &mail, &row);) {
        if (row.source == LABEL_PERSON || (row.flags & MAIL_EXCLUDED))
            continue;

        struct doubt doubt = count_verdicts(txn, selection, mail, &row);

        sizes[row.campaign ? MIN(row.campaign, mail) : mail]++;
        /* Mail that was held back has no trial that a label could decide. */
        if (!(row.flags & MAIL_HELD) && weigh(&doubt, &row))
            g_array_append_val(doubts, doubt);
    }
    g_array_sort(doubts, most_doubtful_first);
    for (guint i = 0; i < doubts->len; i++) {
        struct doubt doubt = g_array_index(doubts, struct doubt, i);
        mail_id campaign = mail_row_get(txn, doubt.mail).campaign;
        uint32_t *size = &sizes[campaign ? MIN(campaign, doubt.mail) : doubt.mail];

        doubt.campaign_size = *size;
        if (*size > 0)
            g_array_index(doubts, struct doubt, kept++) = doubt;
        *size = 0;
    }
    return g_array_set_size(doubts, kept);
}

GArray *lab_doubts(lab_t *lab, const struct search *search, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    struct search preferring = *search;

    preferring.prefer_full = true;

    /* Before the first run there are no verdicts, but there may be unlabelled mail. */
    g_autoptr(selection_t) selection =
        (runs->len > 0 || search->run ? selection_of_trials
                                      : selection_of_mail)(lab, txn, &preferring, error);
    g_autoptr(GArray) doubts = selection ? find_doubts(txn, selection) : NULL;

    return doubts && txn_check(txn, error) ? g_steal_pointer(&doubts) : NULL;
}

bool lab_review(lab_t *lab, const struct search *search, mail_id mail, bool whole_campaign,
                struct relabel_request decision, struct signature who, document_t *result,
                GError **error)
{
    g_autofree char *id = g_strdup_printf("%u", mail);
    struct search chosen = whole_campaign ? *search : (struct search){ .id = id };

    chosen.campaign = whole_campaign ? id : NULL;
    decision.search = &chosen;
    decision.spares_decided = whole_campaign;
    who.reason = who.reason ? who.reason : "review";
    return lab_relabel(lab, &decision, who, result, error);
}
