#include "store/mail/history.h"

#include "base/category.h"
#include "store/fields.h"
#include "store/official/guard.h"

struct label label_of(const struct mail_row *row)
{
    return (struct label){ row->categories, row->source, (row->flags & MAIL_EXCLUDED) != 0 };
}

const char *label_source_name(enum label_source source)
{
    static const char *const names[] = {
        [LABEL_NONE] = "nobody",
        [LABEL_FEED] = "the feed's default",
        [LABEL_RULE] = "a rule of its feed",
        [LABEL_VOTE] = "the filters' shared verdict",
        [LABEL_IMPORT] = "import",
        [LABEL_PERSON] = "a person",
        [LABEL_FOLDER] = "its folder",
    };

    return names[source < G_N_ELEMENTS(names) ? source : LABEL_NONE];
}

char *label_format(struct label label)
{
    g_autofree char *categories = categories_format(label.categories);

    return label.excluded ? g_strdup_printf("excluded (%s)", categories) : g_strdup(categories);
}

static void code_label(coder_t *coder, struct label *label)
{
    CODE(coder, uint, label->categories);
    CODE(coder, uint, label->source);
    CODE(coder, uint, label->excluded);
}

static void change_fields(coder_t *coder, void *record)
{
    struct label_change *change = record;

    code_label(coder, &change->before);
    code_label(coder, &change->after);
    code_signature(coder, &change->signature);
    CODE(coder, uint, change->dispute);
    CODE(coder, uint, change->undoes);
}

static bool is_allowed(struct label before, struct label after)
{
    if (before.categories == after.categories && before.source == after.source)
        return before.excluded != after.excluded;
    return !label_is_automatic(after.source) ||
           (label_is_automatic(before.source) && !before.excluded);
}

static void apply(txn_t *txn, mail_id mail, struct mail_row *row, const struct label_change *change)
{
    struct label label = change->after;
    uint64_t last = table_last_number(txn, TABLE_HISTORY, key_mail(mail), 4);

    if (label.categories != row->categories || label.excluded != change->before.excluded)
        guard_note_mail(txn, mail, row);
    fields_put(txn, TABLE_HISTORY, key_plus(key_mail(mail), last + 1, 4), change_fields, change);
    row->categories = (uint8_t)label.categories;
    row->source = (uint8_t)label.source;
    row->flags = (row->flags & ~(uint32_t)MAIL_EXCLUDED) | (label.excluded ? MAIL_EXCLUDED : 0);
    mail_row_put(txn, mail, row);
    /* A flood of equal live mails would be slow to compare, so only contested ones are. */
    if (!(row->flags & MAIL_LIVE) || (row->flags & MAIL_CONTESTED))
        mail_compare_twins(txn, mail);
}

bool label_set(txn_t *txn, mail_id mail, struct label label, const struct signature *signature,
               uint64_t dispute)
{
    struct mail_row row = mail_row_get(txn, mail);
    struct label_change change = { label_of(&row), label, *signature, dispute, false };
    bool is_decision = label.source == LABEL_PERSON || label.source == LABEL_VOTE ||
                       label.excluded != change.before.excluded;

    if (!is_allowed(change.before, label) || (!is_decision && guard_keeps_mail(txn, mail, &row)))
        return false;
    apply(txn, mail, &row, &change);
    return true;
}

bool label_last_change(txn_t *txn, mail_id mail, struct label_change *change)
{
    g_autoptr(GArray) history = label_history(txn, mail);
    int undone = 0;

    for (guint i = history->len; i-- > 0 && undone >= 0;) {
        *change = g_array_index(history, struct label_change, i);
        undone += change->undoes ? 1 : -1;
    }
    return undone < 0;
}

uint64_t label_dispute(txn_t *txn, mail_id mail)
{
    struct label_change change;

    return label_last_change(txn, mail, &change) ? change.dispute : 0;
}

void label_undo(txn_t *txn, mail_id mail, const struct signature *signature)
{
    struct mail_row row = mail_row_get(txn, mail);
    struct label_change last;

    if (label_last_change(txn, mail, &last))
        apply(txn, mail, &row,
              &(struct label_change){ label_of(&row), last.before, *signature, 0, true });
}

GArray *label_history(txn_t *txn, mail_id mail)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct label_change));
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_HISTORY, key_mail(mail));

    for (struct label_change change; cursor_next(&cursor);) {
        if (fields_unpack(change_fields, &change, cursor.value))
            g_array_append_val(changes, change);
        else
            txn_damaged(txn, "the label history of mail %u is unreadable", mail);
    }
    return changes;
}

mail_id label_next_changed(txn_t *txn, mail_id after)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_HISTORY, ALL_KEYS);

    return cursor_seek(&cursor, key_mail(after + 1))
               ? (mail_id)key_read(cursor.key, 0, sizeof after)
               : 0;
}
