/* period.c - the calendar's periods, and what a user can do with an official one. */
#include "lab/official/period.h"

#include "base/error.h"
#include "lab/official/freeze.h"

const char *lab_period_state(lab_t *lab, const struct period *period, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autofree struct closing *closing =
        period->kind == PERIOD_OFFICIAL ? closing_find(txn, period->name) : NULL;

    if (!txn_finish(txn, error))
        return NULL;
    if (closing)
        return "closed";
    return wall_now() < period->from ? "coming" : wall_now() < period->to ? "running" : "ended";
}

/* There is at least one; else NULL and an error. */
static GPtrArray *find_closings(const lab_t *lab, txn_t *txn, const char *period, GError **error)
{
    g_autoptr(GPtrArray) closings = closings_of(txn, period);

    if (closings->len > 0)
        return g_steal_pointer(&closings);
    if (txn_check(txn, error) && calendar_find(lab_settings(lab)->calendar, period, error))
        fail(error, "the period \"%s\" is not closed", period);
    return NULL;
}

bool lab_period_closings(lab_t *lab, const char *period, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) closings = find_closings(lab, txn, period, error);

    if (!closings)
        return false;
    document_init(result);
    for (guint i = 0; i < closings->len; i++) {
        if (closings->len > 1)
            g_string_append_printf(result->text, "%sClosing %u of ", i > 0 ? "\n" : "", i + 1);
        closing_describe(result->text, closings->pdata[i]);
    }
    return txn_finish(txn, error);
}

bool lab_period_close(lab_t *lab, const struct close_request *request, struct signature who,
                      document_t *result, GError **error)
{
    struct freeze_request freeze = { calendar_find(lab_settings(lab)->calendar, request->period,
                                                   error),
                                     request->run,
                                     request->method,
                                     request->again,
                                     request->force,
                                     who };

    return freeze.period && (!request->again || signature_needs_reason(&who, error)) &&
           period_freeze(lab_store(lab), lab_settings(lab), &freeze, error) &&
           lab_period_closings(lab, request->period, result, error);
}

bool lab_period_show(lab_t *lab, const struct frozen_request *request, document_t *result,
                     GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) closings = find_closings(lab, txn, request->period, error);

    if (!closings)
        return false;
    if (request->closing < 0 || request->closing > (int)closings->len)
        return fail_usage(error, "the period's closings are numbered 1 to %u", closings->len);

    const struct closing *closing =
        closings->pdata[(request->closing ? (guint)request->closing : closings->len) - 1];
    struct frozen_report wanted = { closing->number, request->track, request->is_public,
                                    .format = report_format_words[request->format] };
    g_autofree struct frozen_report *found = frozen_report_find(txn, &wanted);

    if (!txn_finish(txn, error))
        return false;
    if (!found)
        return fail(error, "the period had no %s%s solution", request->is_public ? "public " : "",
                    track_words[request->track]);
    document_init(result);
    g_string_append_len(result->text, found->content.data, (gssize)found->content.len);
    return true;
}

bool lab_period_verify(lab_t *lab, const char *period, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) closings = find_closings(lab, txn, period, error);
    bool unchanged = false;

    document_init(result);
    if (!closings || !closing_verify(result->text, txn, lab_settings(lab),
                                     closings->pdata[closings->len - 1], &unchanged, error))
        return false;
    if (!unchanged)
        g_ptr_array_add(result->failures, g_strdup("the period has changed since it was closed"));
    return txn_finish(txn, error);
}
