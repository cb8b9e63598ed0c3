#include "store/mail/branch.h"

#include "store/mail/mail.h"
#include "store/official/ledger.h"

struct branch {
    mail_id after;
    uint32_t mark;
};

static void branch_fields(coder_t *coder, void *record)
{
    struct branch *branch = record;

    CODE(coder, uint, branch->after);
    CODE(coder, uint, branch->mark);
}

static const struct ledger ledger = { LEDGER_BRANCHES, "branch", branch_fields,
                                      .size = sizeof(struct branch) };

void branch_begin(txn_t *txn)
{
    ledger_put(txn, &ledger, 0, &(struct branch){ mail_last(txn), g_random_int() | 1 });
}

uint32_t branch_mark(txn_t *txn, mail_id mail)
{
    g_autoptr(GPtrArray) branches = ledger_read(txn, &ledger, NULL, NULL);

    for (guint i = branches->len; i-- > 0;) {
        const struct branch *branch = branches->pdata[i];

        if (branch->after < mail)
            return branch->mark;
    }
    return 0;
}

GArray *branch_marks(txn_t *txn)
{
    g_autoptr(GPtrArray) branches = ledger_read(txn, &ledger, NULL, NULL);
    GArray *marks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);

    for (guint i = 0; i < branches->len; i++)
        g_array_append_val(marks, ((struct branch *)branches->pdata[i])->mark);
    return marks;
}

char *branch_id(txn_t *txn, mail_id mail)
{
    uint32_t mark = branch_mark(txn, mail);

    return mark ? g_strdup_printf("%u-%08x", mail, mark) : g_strdup_printf("%u", mail);
}

mail_id branch_id_parse(txn_t *txn, const char *text, GError **error)
{
    const char *dash = *text ? strchrnul(text + 1, '-') : text;
    g_autofree char *number = g_strndup(text, (gsize)(dash - text));
    mail_id mail = mail_id_parse(txn, number, error);
    g_autofree char *own = branch_id(txn, mail);

    if (mail == 0 || g_ascii_strcasecmp(dash, strchrnul(own, '-')) == 0)
        return mail;
    fail(error,
         "this lab went on from a backup, and %s may be a mail that was lost with the original; "
         "in bundles, this lab's mail %u is %s",
         text, mail, own);
    return 0;
}
