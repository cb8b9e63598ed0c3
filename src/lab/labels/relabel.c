/* relabel.c - all the mails are found first, so that slow input never keeps a lab from writing. */
#include "lab/labels/labels.h"

#include "base/category.h"
#include "base/error.h"
#include "base/wording.h"
#include "intake/label_file.h"
#include "lab/reading/selection.h"
#include "store/mail/history.h"

const char *const camp_words[] = { "unlabelled", "legitimate", "spam", NULL };

enum camp camp_of(unsigned categories)
{
    if (categories == 0)
        return CAMP_NONE;
    return categories_have(categories, CATEGORY_SPAM) ? CAMP_SPAM : CAMP_LEGITIMATE;
}

struct change {
    mail_id mail;
    unsigned named;
    const char *reason;
};

struct decision {
    const struct relabel_request *request;
    const char *reason;
    txn_t *txn;
    GArray *changes;
    GHashTable *positions; /* in changes, from 1, by mail */
    GStringChunk *reasons;
};

static bool add_entry(const struct label_entry *entry, void *context, GError **error)
{
    struct decision *decision = context;
    const struct relabel_request *request = decision->request;
    struct change change = { mail_id_parse(decision->txn, entry->mail, error),
                             request->named ? request->named : entry->named, decision->reason };
    void *key = GUINT_TO_POINTER(change.mail);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(decision->positions, key));

    if (change.mail == 0)
        return false;
    if (request->kind == RELABEL_SET && change.named == 0)
        return fail_usage(error, "no category for mail %u", change.mail);
    if (position > 0)
        return g_array_index(decision->changes, struct change, position - 1).named ==
                   change.named ||
               fail_usage(error, "mail %u has another label further up", change.mail);
    if (entry->reason)
        change.reason = g_string_chunk_insert_const(decision->reasons, entry->reason);
    g_array_append_val(decision->changes, change);
    g_hash_table_insert(decision->positions, key, GUINT_TO_POINTER(decision->changes->len));
    return true;
}

static bool gather_found(struct decision *decision, lab_t *lab, GError **error)
{
    const struct relabel_request *request = decision->request;
    g_autoptr(selection_t) selection = selection_new(lab, request->query, SELECT_MAIL, error);
    struct change change = { 0, request->named, decision->reason };

    for (struct mail_row row; selection && selection_next_mail(selection, &change.mail, &row);)
        g_array_append_val(decision->changes, change);
    return selection && txn_check(selection_scope(selection)->txn, error);
}

static bool gather(struct decision *decision, lab_t *lab, GError **error)
{
    const struct relabel_request *request = decision->request;
    bool own_labels = request->kind == RELABEL_SET && request->named == 0;
    g_autoptr(txn_t) txn = decision->txn = store_read(lab_store(lab));

    if (request->query && !gather_found(decision, lab, error))
        return false;
    for (char *const *id = request->ids; id && *id; id++)
        if (g_str_equal(*id, "-")
                ? !label_file_read("-", own_labels ? LABELS_BY_ID : IDS_ALONE, add_entry, decision,
                                   error)
                : !add_entry(&(struct label_entry){ .mail = *id }, decision, error))
            return false;
    return txn_finish(txn, error);
}

static struct label decided(enum relabel_kind kind, unsigned named, struct label label)
{
    if (kind == RELABEL_SET)
        return (struct label){ categories_amend(label.categories, named), LABEL_PERSON, false };
    if (kind == RELABEL_KEEP && label.categories != 0)
        return (struct label){ label.categories, LABEL_PERSON, false };
    if (kind != RELABEL_KEEP)
        label.excluded = kind == RELABEL_EXCLUDE;
    return label;
}

/* Malware takes legitimate mail out of the scores, and so off its side. */
static bool crosses(const struct relabel_request *request, struct label label)
{
    struct label after = decided(request->kind, request->named, label);

    if (camp_of(after.categories) == CAMP_LEGITIMATE &&
        categories_have(after.categories, CATEGORY_MALWARE))
        return true;
    return label.categories != 0 && camp_of(label.categories) != camp_of(after.categories);
}

/* To relabel a campaign that is wholly on the other side is to ask for the crossing. */
static bool all_cross(txn_t *txn, const struct relabel_request *request, const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++) {
        struct mail_row row = mail_row_get(txn, g_array_index(changes, struct change, i).mail);

        if (!crosses(request, label_of(&row)))
            return false;
    }
    return true;
}

/* Drops the changes that a decision on a campaign must not make, and warns of them. */
static void spare_others(txn_t *txn, const struct relabel_request *request, GArray *changes,
                         document_t *result)
{
    const struct doubt *shown = request->shown;
    enum camp camp = shown ? camp_of(mail_row_get(txn, shown->mail).categories) : CAMP_NONE;
    bool may_cross = all_cross(txn, request, changes);
    guint kept = 0, by_person = 0, across = 0;

    for (guint i = 0; i < changes->len; i++) {
        struct change change = g_array_index(changes, struct change, i);
        struct mail_row row = mail_row_get(txn, change.mail);

        if (row.source == LABEL_PERSON || (row.flags & MAIL_EXCLUDED))
            by_person++;
        else if (shown ? camp_of(row.categories) != camp || change.mail > shown->last
                       : !may_cross && crosses(request, label_of(&row)))
            across++;
        else
            g_array_index(changes, struct change, kept++) = change;
    }
    g_array_set_size(changes, kept);
    if (!shown && by_person + across > 0)
        document_warn(result,
                      "left alone: %u that a person has decided, and %u on the other side of the "
                      "line between ham and spam; %s changes them too",
                      by_person, across, worded("--overrule", "the box under the labels"));
}

static void tell_of_campaign(GString *out, txn_t *txn, const GArray *changes, mail_id named)
{
    unsigned camps[CAMP_COUNT] = { 0 };
    const char *joint = "";

    for (guint i = 0; i < changes->len; i++)
        camps[camp_of(
            mail_row_get(txn, g_array_index(changes, struct change, i).mail).categories)]++;
    g_string_append_printf(out, "deciding mail %u and %u more of its campaign, until now ", named,
                           changes->len - 1);
    for (int camp = 0; camp < CAMP_COUNT; camp++) {
        if (camps[camp] > 0) {
            g_string_append_printf(out, "%s%u %s", joint, camps[camp], camp_words[camp]);
            joint = " and ";
        }
    }
    g_string_append_c(out, '\n');
}

static void tell_of_one(GString *out, mail_id mail, struct label before, struct label after)
{
    g_autofree char *old = label_format(before), *new = label_format(after);

    if (g_str_equal(old, new))
        g_string_append_printf(out, "mail %u: still %s\n", mail, new);
    else
        g_string_append_printf(out, "mail %u: %s -> %s\n", mail, old, new);
}

/* Returns how many labels changed. */
static unsigned carry_out(txn_t *txn, enum relabel_kind kind, const GArray *changes,
                          struct signature who, document_t *result)
{
    unsigned changed = 0, readmitted = 0;

    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        struct mail_row row = mail_row_get(txn, change->mail);
        struct label before = label_of(&row), after = decided(kind, change->named, before);
        bool differs = after.categories != before.categories || after.excluded != before.excluded;
        uint64_t dispute = differs ? label_dispute(txn, change->mail) : 0;

        if (dispute)
            document_warn(result, "this overrules dispute %" PRIu64 ", which had decided mail %u",
                          dispute, change->mail);
        who.reason = change->reason;
        changed += label_set(txn, change->mail, after, &who, 0);
        readmitted += before.excluded && kind == RELABEL_SET;
        if (changes->len == 1)
            tell_of_one(result->text, change->mail, before, after);
    }
    if (changes->len != 1)
        g_string_append_printf(result->text, "%u changed, %u unchanged\n", changed,
                               changes->len - changed);
    if (changes->len != 1 && readmitted > 0)
        document_warn(result, "mails that were excluded and now count again: %u", readmitted);
    return changed;
}

bool lab_relabel(lab_t *lab, const struct relabel_request *request, struct signature who,
                 document_t *result, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autoptr(GStringChunk) reasons = g_string_chunk_new(4096);
    bool of_campaign = request->query && request->query->campaign;

    if (!gather(&(struct decision){ request, who.reason, NULL, changes, positions, reasons }, lab,
                error))
        return false;
    if (request->dry_run)
        store_begin_dry_run(lab_store(lab));

    g_autoptr(txn_t) txn = store_write(lab_store(lab));

    document_init(result);
    if (request->shown || (of_campaign && request->kind == RELABEL_SET && !request->overrules))
        spare_others(txn, request, changes, result);
    if (of_campaign && changes->len > 1)
        tell_of_campaign(result->text, txn, changes,
                         request->shown ? request->shown->mail
                                        : g_array_index(changes, struct change, 0).mail);

    unsigned changed = carry_out(txn, request->kind, changes, who, result);

    if (request->changed)
        *request->changed = changed;
    if (request->dry_run)
        g_string_append(result->text, "That was a dry run: nothing has changed.\n");
    return decision_finish(txn, result, error);
}

/* The mails of one decision share its moment. A dispute's is the dispute's to change. */
static GArray *last_decided(txn_t *txn, const char *who, usec_t made)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    struct label_change change;
    usec_t latest = 0;

    for (mail_id mail = 0; (mail = label_next_changed(txn, mail));) {
        if (!label_last_change(txn, mail, &change) || change.dispute ||
            g_strcmp0(change.signature.who, who) != 0 || change.signature.when < latest ||
            (made != 0 && change.signature.when != made))
            continue;
        if (change.signature.when > latest)
            g_array_set_size(mails, 0);
        latest = change.signature.when;
        g_array_append_val(mails, mail);
    }
    return mails;
}

bool lab_relabel_undo(lab_t *lab, usec_t made, struct signature who, document_t *result,
                      GError **error)
{
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(GArray) mails = last_decided(txn, who.who, made);

    if (mails->len == 0)
        return txn_check(txn, error) && fail(error,
                                             made ? "that decision of %s changed nothing, or its "
                                                    "mail has been decided again since"
                                                  : "%s has made no decision that could be undone",
                                             who.who);
    who.reason = who.reason ? who.reason : "undone";

    mail_id first = g_array_index(mails, mail_id, 0);
    struct mail_row before = mail_row_get(txn, first);

    for (guint i = 0; i < mails->len; i++)
        label_undo(txn, g_array_index(mails, mail_id, i), &who);

    struct mail_row after = mail_row_get(txn, first);

    document_init(result);
    g_string_append_printf(result->text, "undone for %u mail%s ", mails->len,
                           mails->len == 1 ? "," : "s, such as");
    tell_of_one(result->text, first, label_of(&before), label_of(&after));
    return decision_finish(txn, result, error);
}
