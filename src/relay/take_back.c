/* take_back.c - matching a returned mail to its trial. */
#include "relay/backend.h"

#include "mail/header.h"
#include "mail/scan.h"
#include "parser/confined.h"
#include "relay/attempt.h"
#include "relay/check/check.h"
#include "relay/dossier.h"
#include "store/mail/mail.h"
#include "store/names.h"
#include "store/trials/journal.h"
#include "store/trials/status.h"

enum {
    DIGEST_KEPT_BYTES = 8 << 10 /* for each of its mails */
};

static GArray *keep_ours(GArray *ids, bool (*is_ours)(const char *id, void *context), void *context)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint kept = 0;

    for (guint i = 0; i < ids->len; i++) {
        struct returned_id id = g_array_index(ids, struct returned_id, i);

        if (g_hash_table_add(seen, g_strdup(id.text)) && is_ours(id.text, context))
            g_array_index(ids, struct returned_id, kept++) = id;
    }
    return g_array_set_size(ids, kept);
}

GArray *return_read(txn_t *txn, struct full_event *back,
                    bool (*is_ours)(const char *id, void *context), void *context)
{
    GArray *ids = keep_ours(returned_header_ids(back->text), is_ours, context);
    enum notice notice = NOTICE_NONE;

    if (ids->len > 0) {
        back->text = header_section(back->text);
        back->notice = NOTICE_NONE;
        return g_array_set_size(ids, 1);
    }
    g_array_unref(ids);
    ids = keep_ours(confined_read_return(txn, back->text, back->sender, &notice), is_ours, context);
    /* A digest is no delivery of the mails in it, though it may have them attached. */
    if (ids->len > 1)
        back->text = span_head(back->text, DIGEST_KEPT_BYTES);
    back->notice =
        notice == NOTICE_NONE &&
                (ids->len > 1 ||
                 (ids->len == 1 && g_array_index(ids, struct returned_id, 0).place == ID_IN_TEXT))
            ? NOTICE_HELD
            : notice;
    return ids;
}

struct search {
    txn_t *txn;
    GArray *trials; /* of struct trial: one for each id that was found */
};

static bool is_a_trial(const char *id, void *context)
{
    struct search *search = context;
    struct trial trial;
    bool found = trial_find(search->txn, id, &trial);

    if (found)
        g_array_append_val(search->trials, trial);
    g_free(txn_take_damage(search->txn)); /* without its row, the return is kept as a stray */
    return found;
}

/* A third copy changes no verdict, so it is stored without reading the earlier events. */
static bool add_further_copy(txn_t *txn, struct trial trial, const struct full_event *back)
{
    struct full_row old, row;

    if (!full_row_get(txn, trial, &old) || !(old.flags & FULL_DUPLICATE))
        return false;
    g_autoptr(GBytes) header = mail_header(txn, trial.mail);
    row = old;
    journal_add(txn, trial, &row, back, span_of_bytes(header));
    full_row_put(txn, trial, &old, &row);
    return true;
}

/* Returns whether it settled the trial. */
static bool add_return(txn_t *txn, const settings_t *settings, struct trial trial,
                       const struct full_event *back)
{
    if (dossier_is_closed(txn, trial) || add_further_copy(txn, trial, back))
        return false;

    const struct product *product =
        settings_product(settings, name_of(txn, NAME_PRODUCT, trial.product), NULL);
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    bool was_pending = dossier.row.outcome == FULL_PENDING;

    /* UINT64_MAX fits no settings, so the trial is judged again once its product is back. */
    judging_note(txn, trial.run, trial.product,
                 product && product->full ? product->fingerprint : UINT64_MAX);
    dossier_update(txn, &dossier, back, product ? product->full : NULL);
    return was_pending && dossier.row.outcome != FULL_PENDING;
}

static bool is_a_probe_id(const char *id, G_GNUC_UNUSED void *context)
{
    return g_str_has_suffix(id, PROBE_ID_END);
}

static bool is_a_probe(txn_t *txn, struct full_event back)
{
    if (back.text.len > 0 && memmem(back.text.data, back.text.len, PROBE_MARK, strlen(PROBE_MARK)))
        return true;
    g_autoptr(GArray) ids = return_read(txn, &back, is_a_probe_id, NULL);

    return ids->len > 0;
}

void take_back(txn_t *txn, const settings_t *settings, uint32_t run, const struct full_event *back,
               GArray *settled)
{
    struct full_event kept = *back;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
    g_autoptr(GArray) ids = return_read(txn, &kept, is_a_trial, &(struct search){ txn, trials });

    if (ids->len == 0)
        stray_add(txn, is_a_probe(txn, *back) ? PROBE_RUN : run, back);
    for (guint i = 0; i < ids->len; i++) {
        struct trial trial = g_array_index(trials, struct trial, i);

        kept.id_place = g_array_index(ids, struct returned_id, i).place;
        bool is_settled = add_return(txn, settings, trial, &kept);

        if (attempt_set_aside(txn, trial, back->at))
            stray_add(txn, run, back);
        else if (is_settled)
            g_array_append_val(settled, trial);
    }
}
