#include "store/official/dates.h"

#include "store/official/ledger.h"

static void dates_fields(coder_t *coder, void *record)
{
    struct period_dates *dates = record;

    CODE(coder, text, dates->period);
    CODE(coder, int, dates->from);
    CODE(coder, int, dates->to);
    code_signature(coder, &dates->decided);
    coder->in.damaged |= !dates->period;
}

static const struct ledger ledger = { LEDGER_PERIOD_DATES, "note of a period's dates", dates_fields,
                                      sizeof(struct period_dates),
                                      offsetof(struct period_dates, period) };

void period_dates_add(txn_t *txn, const struct period_dates *dates)
{
    ledger_put(txn, &ledger, 0, dates);
}

GPtrArray *period_dates_history(txn_t *txn, const char *period)
{
    return ledger_named(txn, &ledger, (const char *[]){ period, NULL });
}

GPtrArray *period_dates_in_force(txn_t *txn)
{
    return ledger_latest(txn, &ledger);
}
