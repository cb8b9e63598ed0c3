#include "store/official/dates.h"

#include "store/official/ledger.h"

static void unpack_dates(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct period_dates *dates = record;

    dates->period = unpack_text(in);
    dates->from = unpack_int(in);
    dates->to = unpack_int(in);
    dates->decided = unpack_signature(in);
    in->damaged |= !dates->period;
}

static const struct ledger ledger = { LEDGER_PERIOD_DATES, "note of a period's dates",
                                      sizeof(struct period_dates), unpack_dates };

void period_dates_add(txn_t *txn, const struct period_dates *dates)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, dates->period);
    pack_int(packed, dates->from);
    pack_int(packed, dates->to);
    pack_signature(packed, &dates->decided);
    ledger_put(txn, &ledger, 0, packed);
}

static bool is_of_period(const void *dates, const void *period)
{
    return g_ascii_strcasecmp(((const struct period_dates *)dates)->period, period) == 0;
}

GPtrArray *period_dates_history(txn_t *txn, const char *period)
{
    return ledger_read(txn, &ledger, is_of_period, period);
}

GPtrArray *period_dates_in_force(txn_t *txn)
{
    GPtrArray *all = ledger_read(txn, &ledger, NULL, NULL);

    for (guint i = all->len; i-- > 0;) {
        const struct period_dates *dates = all->pdata[i];
        bool is_replaced = false;

        for (guint later = i + 1; later < all->len; later++)
            is_replaced |= is_of_period(all->pdata[later], dates->period);
        if (is_replaced)
            g_ptr_array_remove_index(all, i);
    }
    return all;
}
