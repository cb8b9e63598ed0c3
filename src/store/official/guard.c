#include "store/official/guard.h"

#include "base/wording.h"
#include "store/lmdb/env.h"

struct closed_period {
    struct closing *closing;
    run_t *run;
    GPtrArray *entries; /* of both tracks */
};

static void closed_period_free(void *data)
{
    struct closed_period *period = data;

    g_ptr_array_unref(period->entries);
    run_free(period->run);
    g_free(period->closing);
    g_free(period);
}

static const GPtrArray *closed_periods(txn_t *txn)
{
    if (txn->closed)
        return txn->closed;

    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    txn->closed = g_ptr_array_new_with_free_func(closed_period_free);
    while (closings->len > 0) {
        g_autofree struct closing *closing = g_ptr_array_steal_index(closings, 0);
        struct closed_period period;

        if (txn->store->unguarded &&
            g_ascii_strcasecmp(txn->store->unguarded, closing->period) == 0)
            continue;
        if (!(period.run = closing_run(txn, closing, NULL))) {
            txn_damaged(txn, "the run of the closed period %s is missing", closing->period);
            break;
        }
        period.closing = g_steal_pointer(&closing);
        period.entries = entries_of_run(txn, period.run);
        g_ptr_array_add(txn->closed, g_memdup2(&period, sizeof period));
    }
    return txn->closed;
}

static bool holds_mail(const struct closed_period *period, mail_id mail, const struct mail_row *row)
{
    return period->closing->from <= row->arrived && row->arrived < period->closing->to &&
           run_covers(period->run, mail, row);
}

const struct closing *guard_closing(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    const GPtrArray *periods = closed_periods(txn);

    for (guint i = 0; i < periods->len; i++) {
        const struct closed_period *period = periods->pdata[i];

        if (holds_mail(period, mail, row))
            return period->closing;
    }
    return NULL;
}

bool guard_keeps_any(txn_t *txn)
{
    return closed_periods(txn)->len > 0;
}

static bool holds_product(const struct closed_period *period, struct trial trial)
{
    for (guint i = 0; period->run->number == trial.run && i < period->entries->len; i++) {
        const entry_t *entry = period->entries->pdata[i];

        if (entry->product == trial.product && closing_holds_entry(period->closing, entry))
            return true;
    }
    return false;
}

const struct closing *guard_closing_of_trial(txn_t *txn, struct trial trial)
{
    const GPtrArray *periods = closed_periods(txn);

    for (guint i = 0; i < periods->len; i++) {
        const struct closed_period *period = periods->pdata[i];

        if (holds_product(period, trial)) {
            struct mail_row row = mail_row_get(txn, trial.mail);

            if (holds_mail(period, trial.mail, &row))
                return period->closing;
        }
    }
    return NULL;
}

void guard_note(txn_t *txn, const struct closing *closing)
{
    if (closing)
        txn->touched_period = g_intern_string(closing->period);
}

char *guard_warning(const txn_t *txn)
{
    if (!txn->touched_period)
        return NULL;
    return g_strdup_printf("this touches the closed period \"%s\". Its frozen results stay as they "
                           "are, and its reports will say what has changed%s",
                           txn->touched_period, worded("; see spamlab period --help", ""));
}

usec_t guard_last_closing(txn_t *txn, uint32_t run)
{
    const GPtrArray *periods = closed_periods(txn);
    usec_t last = 0;

    for (guint i = 0; i < periods->len; i++) {
        const struct closed_period *period = periods->pdata[i];

        if (period->run->number == run)
            last =
                MAX(last, period->run->live ? period->closing->to : period->closing->closed.when);
    }
    return last;
}

void guard_lift(store_t *store, const char *period)
{
    g_free(store->unguarded);
    store->unguarded = g_strdup(period);
}

bool guard_lets_run_go(txn_t *txn, const run_t *run, GError **error)
{
    const GPtrArray *periods = closed_periods(txn);

    for (guint i = 0; i < periods->len; i++) {
        const struct closed_period *period = periods->pdata[i];

        if (period->run->number == run->number)
            return fail(error,
                        "the closed period \"%s\" rests on the run \"%s\"; the run can go once "
                        "that period is closed again on another (period close --again --run RUN)",
                        period->closing->period, run->name);
    }
    return txn_check(txn, error);
}
