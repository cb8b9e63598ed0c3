/* revise.c - rescore, redo, and resuming with other time-outs. */
#include "relay/revise.h"

#include "relay/dossier.h"

enum {
    BATCH = 500
};

struct pass {
    const entry_t *entry;
    const struct product *product;
    enum full_outcome reopen; /* FULL_PENDING for none */
    const run_t *run;         /* whose mail may be reopened */
    struct revision *revision;
};

static bool is_wanted(const struct pass *pass, const struct full_row *row)
{
    return pass->reopen == FULL_PENDING ||
           (row->outcome == pass->reopen && full_is_flagged(row->outcome, row->cause));
}

static size_t collect(txn_t *txn, const struct pass *pass, mail_id first, mail_id mails[BATCH])
{
    g_autoptr(full_scan_t) scan = full_scan_new(txn, pass->entry->run, pass->entry->product, first);
    struct full_row row;
    size_t count = 0;

    while (count < BATCH && full_scan_next(scan, &mails[count], &row))
        count += is_wanted(pass, &row);
    return count;
}

static bool can_reopen(txn_t *txn, const struct pass *pass, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);

    return run_covers(pass->run, mail, &row) && !(row.flags & MAIL_PRUNED);
}

static void revise_trial(txn_t *txn, const struct pass *pass, mail_id mail)
{
    struct trial trial = { pass->entry->run, pass->entry->product, mail };
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    enum full_outcome before = dossier.row.outcome;

    if (pass->reopen == FULL_PENDING) {
        dossier_update(txn, &dossier, NULL, product_at(pass->product, dossier.row.started)->full);
    } else if (can_reopen(txn, pass, mail)) {
        struct full_event reopened = { .kind = EVENT_REOPENED, .at = journal_clock(txn) };

        reopened.at.wall = wall_now();
        dossier_update(txn, &dossier, &reopened, pass->product->full);
    }
    /* A damaged trial keeps the verdict that it has. */
    g_free(txn_take_damage(txn));
    pass->revision->trials++;
    pass->revision->changed += dossier.row.outcome != before;
}

static bool go_over(store_t *store, const struct pass *pass, GError **error)
{
    mail_id mails[BATCH];

    for (size_t count = BATCH, first = 1; count == BATCH;) {
        g_autoptr(txn_t) txn = store_write(store);

        count = collect(txn, pass, first, mails);
        for (size_t i = 0; i < count; i++) {
            revise_trial(txn, pass, mails[i]);
            first = mails[i] + 1;
            txn_yield(txn);
        }
        if (!txn_finish(txn, error))
            return false;
    }
    return true;
}

bool revise_verdicts(store_t *store, const entry_t *entry, const struct product *product,
                     struct revision *revision, GError **error)
{
    return go_over(store, &(struct pass){ entry, product, .revision = revision }, error);
}

bool revise_reopen(store_t *store, const run_t *run, const entry_t *entry,
                   const struct product *product, enum full_outcome outcome,
                   struct revision *revision, GError **error)
{
    return go_over(store, &(struct pass){ entry, product, outcome, run, revision }, error);
}
