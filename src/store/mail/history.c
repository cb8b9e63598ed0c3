#include "store/mail/history.h"

#include "base/category.h"
#include "store/lmdb/table.h"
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

static void pack_label(GString *out, struct label label)
{
    pack_uint(out, label.categories);
    pack_uint(out, label.source);
    pack_uint(out, label.excluded);
}

static struct label unpack_label(struct unpack *in)
{
    struct label label;

    label.categories = (unsigned)unpack_uint(in);
    label.source = (enum label_source)unpack_uint(in);
    label.excluded = unpack_uint(in) != 0;
    return label;
}

static struct key next_key(txn_t *txn, mail_id mail)
{
    struct key key = key_number(mail, sizeof mail);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_HISTORY, &key);
    uint64_t last = cursor_previous(&cursor) ? key_read(cursor.key, sizeof mail, 4) : 0;

    key_add_number(&key, last + 1, 4);
    return key;
}

static void append_change(txn_t *txn, mail_id mail, const struct label_change *change)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    struct key key = next_key(txn, mail);

    pack_label(packed, change->before);
    pack_label(packed, change->after);
    pack_signature(packed, &change->signature);
    pack_uint(packed, change->dispute);
    pack_uint(packed, change->undoes);
    table_put(txn, TABLE_HISTORY, &key, span_of_string(packed));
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

    if (label.categories != row->categories || label.excluded != change->before.excluded)
        guard_note_mail(txn, mail, row);
    append_change(txn, mail, change);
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
    struct key prefix = key_number(mail, sizeof mail);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_HISTORY, &prefix);

    while (cursor_next(&cursor)) {
        struct unpack in = { .rest = cursor.value };
        struct label_change change;

        change.before = unpack_label(&in);
        change.after = unpack_label(&in);
        change.signature = unpack_signature(&in);
        change.dispute = unpack_uint(&in);
        change.undoes = unpack_uint(&in) != 0;
        if (in.damaged)
            txn_damaged(txn, "the label history of mail %u is unreadable", mail);
        else
            g_array_append_val(changes, change);
    }
    return changes;
}

mail_id label_next_changed(txn_t *txn, mail_id after)
{
    struct key key = key_number(after + 1, sizeof after);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_HISTORY, NULL);

    return cursor_seek(&cursor, &key) ? (mail_id)key_read(cursor.key, 0, sizeof after) : 0;
}
