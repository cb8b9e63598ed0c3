#include "store/official/ruling.h"

#include "store/names.h"
#include "store/official/ledger.h"

/* The records of a product, under any name that it has had. */
static GPtrArray *of_product(txn_t *txn, const struct ledger *ledger, const char *product)
{
    g_auto(GStrv) names = name_history(txn, NAME_PRODUCT, product);

    return ledger_named(txn, ledger, (const char *const *)names);
}

static void outage_fields(coder_t *coder, void *record)
{
    struct outage *outage = record;

    outage->number = coder->number;
    CODE(coder, text, outage->product);
    CODE(coder, int, outage->from);
    CODE(coder, int, outage->to);
    code_signature(coder, &outage->accepted);
    code_signature(coder, &outage->revoked);
    CODE(coder, text, outage->public_reason);
    coder->in.damaged |= !outage->product;
}

static const struct ledger outages = { LEDGER_OUTAGES, "outage", outage_fields,
                                       sizeof(struct outage), offsetof(struct outage, product) };

void outage_put(txn_t *txn, struct outage *outage)
{
    ledger_put(txn, &outages, outage->number, outage);
}

struct outage *outage_choose(txn_t *txn, const char *number, GError **error)
{
    return ledger_choose(txn, &outages, number, error);
}

GPtrArray *outages_all(txn_t *txn)
{
    return ledger_read(txn, &outages, NULL, NULL);
}

GPtrArray *outages_in_force(txn_t *txn, const char *product)
{
    GPtrArray *all = of_product(txn, &outages, product);

    for (guint i = all->len; i-- > 0;)
        if (((const struct outage *)all->pdata[i])->revoked.when != 0)
            g_ptr_array_remove_index(all, i);
    return all;
}

static void withdrawal_fields(coder_t *coder, void *record)
{
    struct withdrawal *withdrawal = record;

    CODE(coder, text, withdrawal->product);
    CODE(coder, int, withdrawal->effective);
    CODE(coder, uint, withdrawal->technical);
    code_signature(coder, &withdrawal->decided);
    coder->in.damaged |= !withdrawal->product;
}

static const struct ledger withdrawals = { LEDGER_WITHDRAWALS, "withdrawal", withdrawal_fields,
                                           sizeof(struct withdrawal),
                                           offsetof(struct withdrawal, product) };

void withdrawal_add(txn_t *txn, const struct withdrawal *withdrawal)
{
    ledger_put(txn, &withdrawals, 0, withdrawal);
}

GPtrArray *withdrawals_all(txn_t *txn)
{
    return ledger_read(txn, &withdrawals, NULL, NULL);
}

bool withdrawal_get(txn_t *txn, const char *product, struct withdrawal *withdrawal)
{
    g_autoptr(GPtrArray) all = of_product(txn, &withdrawals, product);

    if (all->len == 0)
        return false;

    const struct withdrawal *last = all->pdata[all->len - 1];

    *withdrawal = (struct withdrawal){ product, last->effective, last->technical,
                                       .decided.when = last->decided.when };
    return last->effective != WITHDRAWAL_UNDONE;
}

static void publicity_fields(coder_t *coder, void *record)
{
    struct publicity *publicity = record;

    CODE(coder, text, publicity->product);
    CODE(coder, int, publicity->since);
    CODE(coder, uint, publicity->is_public);
    coder->in.damaged |= !publicity->product;
}

static const struct ledger publicities = { LEDGER_PUBLICITY, "note of publicity", publicity_fields,
                                           sizeof(struct publicity),
                                           offsetof(struct publicity, product) };

bool publicity_at(txn_t *txn, const char *product, usec_t moment, bool *is_public)
{
    g_autoptr(GPtrArray) all = of_product(txn, &publicities, product);
    bool is_known = false;

    for (guint i = 0; i < all->len; i++) {
        const struct publicity *publicity = all->pdata[i];

        is_known |= publicity->since <= moment;
        if (i == 0 || publicity->since <= moment)
            *is_public = publicity->is_public;
    }
    return is_known;
}

void publicity_note(txn_t *txn, const struct publicity *publicity)
{
    bool is_public = false;

    if (!publicity_at(txn, publicity->product, INT64_MAX, &is_public) ||
        is_public != publicity->is_public)
        ledger_put(txn, &publicities, 0, publicity);
}
