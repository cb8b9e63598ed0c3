/* vote.c - the verdict that all filters share, written into the labels and their history. */
#include "lab/labels/labels.h"

#include "base/error.h"
#include "score/scope.h"
#include "store/mail/history.h"

struct verdict_label {
    mail_id mail;
    unsigned categories;
};

/* A stored label shapes the public results, so private products vote only where none is public. */
static scope_t *open_scope(txn_t *txn, const settings_t *settings, struct query query,
                           GError **error)
{
    scope_t *scope;

    query.public_only = true;
    scope = scope_new(txn, settings, &query, error);
    if (!scope || scope->products->len > 0)
        return scope;
    scope_free(scope);
    query.public_only = false;
    return scope_new(txn, settings, &query, error);
}

static bool collect(store_t *store, const settings_t *settings, struct query query, GArray *labels,
                    GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(scope_t) scope = NULL;

    query.track = track_words[TRACK_FULL];
    query.method = "2010";
    if (!(scope = open_scope(txn, settings, query, error)))
        return false;
    if (scope->products->len < 2)
        return fail(error,
                    "a vote needs two full solutions, and where any is public only those vote");
    for (mail_id mail = scope->first; mail <= scope->last; mail++) {
        struct verdict_label label = { mail, scope->mails[mail].categories };

        if (scope->mails[mail].standing == STANDING_SCORED &&
            label.categories != mail_row_get(txn, mail).categories)
            g_array_append_val(labels, label);
    }
    return txn_finish(txn, error);
}

bool lab_label_by_vote(lab_t *lab, const struct query *query, struct signature who,
                       document_t *result, GError **error)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(struct verdict_label));
    unsigned changed = 0;

    if (!collect(lab_store(lab), lab_settings(lab), *query, labels, error))
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));

    who.reason = who.reason ? who.reason : "all filters agree";
    for (guint i = 0; i < labels->len; i++) {
        struct verdict_label voted = g_array_index(labels, struct verdict_label, i);

        changed += label_set(txn, voted.mail, (struct label){ voted.categories, LABEL_VOTE, false },
                             &who, 0);
    }
    document_init(result);
    g_string_append_printf(result->text, "%u changed\n", changed);
    return decision_finish(txn, result, error);
}
