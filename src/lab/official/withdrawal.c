/* withdrawal.c - no product leaves a period that has begun, or without its notice. */
#include "lab/official/official.h"

#include "base/error.h"
#include "conf/calendar.h"
#include "score/method_file.h"
#include "store/official/guard.h"
#include "store/official/ruling.h"

static char *describe(const struct withdrawal *withdrawal)
{
    bool is_undone = withdrawal->effective == WITHDRAWAL_UNDONE;
    g_autofree char *decided = signature_format(&withdrawal->decided);
    g_autofree char *effective = is_undone ? NULL : time_format(withdrawal->effective);

    if (is_undone)
        return g_strdup_printf("is public again; decided %s", decided);
    return g_strdup_printf("leaves the public results on %s%s; decided %s", effective,
                           withdrawal->technical ? ", for technical trouble" : "", decided);
}

bool lab_withdrawals(lab_t *lab, listing_t *listing, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) all = withdrawals_all(txn);

    listing_columns(listing, (struct listing_column[]){
                                 { "product", .title = "" }, { "decision", .title = "" }, { 0 } });
    for (guint i = 0; i < all->len; i++) {
        const struct withdrawal *withdrawal = all->pdata[i];
        g_autofree char *decision = describe(withdrawal);

        listing_text(listing, withdrawal->product);
        listing_text(listing, decision);
    }
    return txn_finish(txn, error);
}

/* Today's date means now, not last midnight. */
static bool parse_from(const char *text, struct withdrawal *withdrawal, GError **error)
{
    usec_t now = withdrawal->decided.when;
    bool whole_day = false;

    withdrawal->effective = now;
    if (text && !time_parse(text, &withdrawal->effective, &whole_day, error))
        return false;
    if (whole_day && withdrawal->effective == now - now % DAY && !withdrawal->technical)
        withdrawal->effective = now;
    return true;
}

/* Checks the day that was asked for, and moves it to the first that the notice allows. */
static bool apply_method(const struct calendar *calendar, usec_t notice,
                         struct withdrawal *withdrawal, GError **error)
{
    usec_t now = withdrawal->decided.when;
    const struct period *begun = calendar_at(calendar, PERIOD_OFFICIAL, now);
    const struct period *too_near =
        notice > 0 ? calendar_at(calendar, PERIOD_OFFICIAL, now + notice) : NULL;

    if (withdrawal->effective < now)
        return fail(error, "only technical trouble (--technical) can date a withdrawal back");
    withdrawal->effective = MAX(withdrawal->effective, too_near ? too_near->to : now + notice);
    if (!begun || withdrawal->effective >= begun->to)
        return true;

    g_autofree char *end = time_format(begun->to);

    return fail(error,
                "the official period \"%s\" has begun, so %s stays in its public results; it can "
                "leave --from %s, or sooner for --technical trouble",
                begun->name, withdrawal->product, end);
}

static bool record(txn_t *txn, const struct withdrawal *withdrawal, document_t *result,
                   GError **error)
{
    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    struct withdrawal earlier = { .effective = WITHDRAWAL_UNDONE };
    bool withdrawn = withdrawal_get(txn, withdrawal->product, &earlier);

    if (!txn_check(txn, error))
        return false;
    if (withdrawal->effective == WITHDRAWAL_UNDONE ? !withdrawn
                                                   : withdrawn && !withdrawal->technical)
        return fail(error, "%s is %s; see spamlab withdraw --list", withdrawal->product,
                    withdrawn ? "withdrawn already" : "not withdrawn");
    for (guint i = 0; i < closings->len; i++) {
        const struct closing *closing = closings->pdata[i];

        if ((withdrawal->effective < closing->to) != (withdrawn && earlier.effective < closing->to))
            guard_note(txn, closing);
    }
    withdrawal_add(txn, withdrawal);

    g_autofree char *decision = describe(withdrawal);

    document_init(result);
    g_string_append_printf(result->text, "%s %s\n", withdrawal->product, decision);
    return decision_finish(txn, result, error);
}

bool lab_withdraw(lab_t *lab, const struct withdrawal_request *request, struct signature who,
                  document_t *result, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(method_t) method = method_load(request->method, error);
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    const struct product *product = settings_product(settings, request->product, NULL);
    struct withdrawal withdrawal = { product ? product->name : request->product, WITHDRAWAL_UNDONE,
                                     request->technical, who };
    const struct period *begun = calendar_at(settings->calendar, PERIOD_OFFICIAL, who.when);
    bool was_public = false;

    /* A product that has left the settings, or turned private, is still in earlier results. */
    bool is_known = publicity_at(txn, request->product, who.when, &was_public);

    publicity_at(txn, request->product, begun ? begun->from : 0, &was_public);
    if (!method || (!is_known && !settings_product(settings, request->product, error)) ||
        !signature_needs_reason(&who, error))
        return false;
    if (request->undo)
        return record(txn, &withdrawal, result, error);
    if (!was_public && !(product && product->is_public))
        return fail(error, "%s is private, so it is in no public result", withdrawal.product);
    return parse_from(request->from, &withdrawal, error) &&
           (request->technical ||
            apply_method(settings->calendar, method->procedure.withdrawal_notice, &withdrawal,
                         error)) &&
           record(txn, &withdrawal, result, error);
}
