/* rivals.c - a review of the mail on which two filters differ. */
#include "lab/labels/labels.h"

#include "score/assessment.h"
#include "score/results/disagreement.h"

typedef struct rivals {
    txn_t *txn;
    scope_t *scope;
    assessment_t *assessment;
    const struct results *of[2];
} rivals_t;

static void rivals_clear(rivals_t *rivals)
{
    g_clear_pointer(&rivals->assessment, assessment_free);
    g_clear_pointer(&rivals->scope, scope_free);
    g_clear_pointer(&rivals->txn, txn_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rivals_t, rivals_clear)

bool query_names_rivals(const struct query *query)
{
    return query->products && g_strv_length(query->products) == 2;
}

/* Whoever chooses the mail also chooses the winner. */
static bool check_unfiltered(const struct query *query, GError **error)
{
    for (const struct query_field *field = query_fields; field->name; field++) {
        g_autofree const char **values = query_values(query, field);

        if (*values && (field->set & (QUERY_MAIL_TERMS | QUERY_CAMPAIGN)))
            return fail_usage(error, "a review of two filters draws its own mail; leave out \"%s\"",
                              field->name);
    }
    return true;
}

/* With all of the run's products, so that the controls are those of diff. */
static bool rivals_read(rivals_t *rivals, lab_t *lab, const struct query *query, GError **error)
{
    rivals->txn = store_read(lab_store(lab));
    if (!check_unfiltered(query, error) ||
        !(rivals->scope = scope_new(rivals->txn, lab_settings(lab), query, error)))
        return false;
    if (rivals->scope->track != TRACK_FULL) {
        fail_usage(error, "only two filters can be reviewed against each other");
        return false;
    }
    rivals->assessment = assessment_new(rivals->scope, rivals->scope->roster, DEPTH_RANKS);
    for (int i = 0; i < 2; i++) {
        const struct scope_product *product =
            scope_product(rivals->scope, query->products[i], error);

        if (!product)
            return false;
        rivals->of[i] = assessment_results(rivals->assessment, product->entry->product);
    }
    return txn_check(rivals->txn, error);
}

GArray *lab_rivals_doubts(lab_t *lab, const struct query *query, GError **error)
{
    g_auto(rivals_t) rivals = { 0 };

    if (!rivals_read(&rivals, lab, query, error))
        return NULL;

    g_autoptr(disagreement_t) disagreement = disagreement_new(rivals.of[0], rivals.of[1]);
    GArray *doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt));

    for (guint i = 0; i < disagreement->questions->len; i++) {
        const struct question *question =
            &g_array_index(disagreement->questions, struct question, i);

        for (const struct open_mail *open = question->open; open < question->open + 2; open++)
            if (open->count > 0)
                g_array_append_val(doubts, ((struct doubt){ open->first, open->count, open->last,
                                                            .for_spam = 1, .for_ham = 1 }));
    }
    return doubts;
}

char **lab_rivals_mails(lab_t *lab, const struct query *query, const struct doubt *doubt,
                        GError **error)
{
    g_auto(rivals_t) rivals = { 0 };

    if (!rivals_read(&rivals, lab, query, error))
        return NULL;

    g_autoptr(GArray) mails =
        disagreement_mails(rivals.of[0], rivals.of[1], doubt->mail, doubt->last);
    char **ids = g_new0(char *, mails->len + 1);

    for (guint i = 0; i < mails->len; i++)
        ids[i] = g_strdup_printf("%u", g_array_index(mails, mail_id, i));
    return ids;
}

char *lab_rivals_finding(lab_t *lab, const struct query *query, bool *is_settled, GError **error)
{
    g_auto(rivals_t) rivals = { 0 };

    if (!rivals_read(&rivals, lab, query, error))
        return NULL;

    g_autoptr(disagreement_t) disagreement = disagreement_new(rivals.of[0], rivals.of[1]);

    *is_settled = disagreement->winner != 0;
    return disagreement_describe(disagreement, rivals.of[0]->name, rivals.of[1]->name);
}
