/* review.c - weighs each mail's label against the verdicts on it. */
#include "lab/labels/labels.h"

#include "lab/reading/selection.h"
#include "store/mail/history.h"

static struct doubt count_verdicts(const scope_t *scope, mail_id mail, const struct mail_row *row)
{
    struct doubt doubt = { .mail = mail };
    struct scope_trial trial;
    union trial_row room;
    bool is_spam;

    for (guint i = 0; scope->run && i < scope->products->len; i++) {
        if (trial_get(scope, scope->products->pdata[i], mail, row, &room, &trial) &&
            trial_has_opinion(&trial, &is_spam)) {
            doubt.for_spam += is_spam;
            doubt.for_ham += !is_spam;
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

/* The mails of one campaign and camp. */
struct kin {
    uint32_t size;
    mail_id last;
};

static size_t kin_of(mail_id mail, const struct mail_row *row)
{
    return (size_t)(row->campaign ? MIN(row->campaign, mail) : mail) * CAMP_COUNT +
           camp_of(row->categories);
}

static GArray *find_doubts(txn_t *txn, selection_t *selection)
{
    GArray *doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt));
    g_autofree struct kin *kins = g_new0(struct kin, ((size_t)mail_last(txn) + 1) * CAMP_COUNT);
    struct mail_row row;
    guint kept = 0;

    for (mail_id mail; selection_next_mail(selection, &mail, &row);) {
        if (row.source == LABEL_PERSON || (row.flags & MAIL_EXCLUDED))
            continue;

        struct doubt doubt = count_verdicts(selection_scope(selection), mail, &row);
        struct kin *kin = &kins[kin_of(mail, &row)];

        *kin = (struct kin){ kin->size + 1, MAX(kin->last, mail) };
        /* Mail that was held back has no trial that a label could decide. */
        if (!(row.flags & MAIL_HELD) && weigh(&doubt, &row))
            g_array_append_val(doubts, doubt);
    }
    g_array_sort(doubts, most_doubtful_first);
    for (guint i = 0; i < doubts->len; i++) {
        struct doubt doubt = g_array_index(doubts, struct doubt, i);

        row = mail_row_get(txn, doubt.mail);

        struct kin *kin = &kins[kin_of(doubt.mail, &row)];

        doubt.campaign_size = kin->size;
        doubt.last = kin->last;
        if (kin->size > 0)
            g_array_index(doubts, struct doubt, kept++) = doubt;
        kin->size = 0;
    }
    return g_array_set_size(doubts, kept);
}

GArray *lab_doubts(lab_t *lab, const struct query *query, GError **error)
{
    struct query asked = *query;

    asked.usual_track = track_words[TRACK_FULL];
    if (query_names_rivals(query))
        return lab_rivals_doubts(lab, query, error);

    /* Before the first run there are no verdicts, but there may be unlabelled mail. */
    g_autoptr(selection_t) selection = selection_new(lab, &asked, SELECT_TRIALS_IF_ANY, error);
    txn_t *txn = selection ? selection_scope(selection)->txn : NULL;
    g_autoptr(GArray) doubts = selection ? find_doubts(txn, selection) : NULL;

    return doubts && txn_check(txn, error) ? g_steal_pointer(&doubts) : NULL;
}

bool lab_list_doubts(lab_t *lab, const struct query *query, listing_t *listing, GError **error)
{
    g_autoptr(GArray) doubts = lab_doubts(lab, query, error);
    g_autoptr(txn_t) txn = store_read(lab_store(lab));

    listing_columns(listing, (const struct listing_column[]){ { "id", "", .width = 6 },
                                                              { "label", "", .width = 13 },
                                                              { "verdicts", "", .width = 1 },
                                                              { 0 } });
    for (guint i = 0; doubts && i < doubts->len; i++) {
        const struct doubt *doubt = &g_array_index(doubts, struct doubt, i);
        g_autofree char *label = categories_format(mail_row_get(txn, doubt->mail).categories);
        g_autofree char *size = g_strdup_printf("; a campaign of %u mails", doubt->campaign_size);

        listing_count(listing, doubt->mail);
        listing_text(listing, label);
        listing_printf(listing, "%u for spam, %u for ham%s", doubt->for_spam, doubt->for_ham,
                       doubt->campaign_size > 1 ? size : "");
    }
    return doubts && txn_finish(txn, error);
}

bool lab_review(lab_t *lab, const struct query *query, const struct doubt *doubt,
                bool whole_campaign, struct relabel_request decision, struct signature who,
                document_t *result, GError **error)
{
    g_autofree char *id = g_strdup_printf("%u", doubt->mail);
    struct query chosen = whole_campaign ? *query : (struct query){ .id = id };

    chosen.campaign = whole_campaign ? id : NULL;
    decision.query = &chosen;
    decision.shown = whole_campaign ? doubt : NULL;
    who.reason = who.reason ? who.reason : "review";
    if (whole_campaign && query_names_rivals(query)) {
        g_auto(GStrv) ids = lab_rivals_mails(lab, query, doubt, error);

        return ids && lab_relabel(lab,
                                  &(struct relabel_request){ decision.kind, decision.named, ids,
                                                             .changed = decision.changed },
                                  who, result, error);
    }
    return lab_relabel(lab, &decision, who, result, error);
}
