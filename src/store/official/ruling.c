#include "store/official/ruling.h"

#include "base/text.h"
#include "store/names.h"
#include "store/official/ledger.h"

static void unpack_outage(struct unpack *in, uint64_t number, void *record)
{
    struct outage *outage = record;

    outage->number = number;
    outage->product = unpack_text(in);
    outage->from = unpack_int(in);
    outage->to = unpack_int(in);
    outage->accepted = unpack_signature(in);
    outage->revoked = unpack_signature(in);
    outage->public_reason = unpack_text(in);
    in->damaged |= !outage->product;
}

static const struct ledger outages = { LEDGER_OUTAGES, "outage", sizeof(struct outage),
                                       unpack_outage };

void outage_put(txn_t *txn, struct outage *outage)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, outage->product);
    pack_int(packed, outage->from);
    pack_int(packed, outage->to);
    pack_signature(packed, &outage->accepted);
    pack_signature(packed, &outage->revoked);
    pack_text(packed, outage->public_reason);
    outage->number = ledger_put(txn, &outages, outage->number, packed);
}

struct outage *outage_choose(txn_t *txn, const char *number, GError **error)
{
    return ledger_choose(txn, &outages, number, error);
}

GPtrArray *outages_all(txn_t *txn)
{
    return ledger_read(txn, &outages, NULL, NULL);
}

static bool outage_stands(const void *record, const void *names)
{
    const struct outage *outage = record;

    return outage->revoked.when == 0 && words_find(names, outage->product) >= 0;
}

GPtrArray *outages_in_force(txn_t *txn, const char *product)
{
    g_auto(GStrv) names = name_history(txn, NAME_PRODUCT, product);

    return ledger_read(txn, &outages, outage_stands, names);
}

static void unpack_withdrawal(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct withdrawal *withdrawal = record;

    withdrawal->product = unpack_text(in);
    withdrawal->effective = unpack_int(in);
    withdrawal->technical = unpack_uint(in) != 0;
    withdrawal->decided = unpack_signature(in);
    in->damaged |= !withdrawal->product;
}

static const struct ledger withdrawals = { LEDGER_WITHDRAWALS, "withdrawal",
                                           sizeof(struct withdrawal), unpack_withdrawal };

void withdrawal_add(txn_t *txn, const struct withdrawal *withdrawal)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, withdrawal->product);
    pack_int(packed, withdrawal->effective);
    pack_uint(packed, withdrawal->technical);
    pack_signature(packed, &withdrawal->decided);
    ledger_put(txn, &withdrawals, 0, packed);
}

GPtrArray *withdrawals_all(txn_t *txn)
{
    return ledger_read(txn, &withdrawals, NULL, NULL);
}

bool withdrawal_get(txn_t *txn, const char *product, struct withdrawal *withdrawal)
{
    g_autoptr(GPtrArray) all = withdrawals_all(txn);
    g_auto(GStrv) names = name_history(txn, NAME_PRODUCT, product);

    for (guint i = all->len; i-- > 0;) {
        const struct withdrawal *each = all->pdata[i];

        if (words_find((const char *const *)names, each->product) >= 0) {
            *withdrawal = (struct withdrawal){ product, each->effective, each->technical,
                                               .decided.when = each->decided.when };
            return each->effective != WITHDRAWAL_UNDONE;
        }
    }
    return false;
}

static void unpack_publicity(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct publicity *publicity = record;

    publicity->product = unpack_text(in);
    publicity->since = unpack_int(in);
    publicity->is_public = unpack_uint(in) != 0;
    in->damaged |= !publicity->product;
}

static const struct ledger publicities = { LEDGER_PUBLICITY, "note of publicity",
                                           sizeof(struct publicity), unpack_publicity };

static bool is_publicity_of(const void *publicity, const void *names)
{
    return words_find(names, ((const struct publicity *)publicity)->product) >= 0;
}

bool publicity_at(txn_t *txn, const char *product, usec_t moment, bool *is_public)
{
    g_auto(GStrv) names = name_history(txn, NAME_PRODUCT, product);
    g_autoptr(GPtrArray) all = ledger_read(txn, &publicities, is_publicity_of, names);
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
    g_autoptr(GString) packed = g_string_new(NULL);
    bool is_public = false;

    if (publicity_at(txn, publicity->product, INT64_MAX, &is_public) &&
        is_public == publicity->is_public)
        return;
    pack_text(packed, publicity->product);
    pack_int(packed, publicity->since);
    pack_uint(packed, publicity->is_public);
    ledger_put(txn, &publicities, 0, packed);
}
