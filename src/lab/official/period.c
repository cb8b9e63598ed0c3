/* period.c - the calendar's periods, and what a user can do with an official one. */
#include "lab/official/official.h"

#include "base/error.h"
#include "lab/official/freeze.h"
#include "report/figure.h"
#include "report/status.h"

enum period_state period_state(txn_t *txn, const struct period *period, struct period *dates)
{
    g_autofree struct closing *closing =
        period->kind == PERIOD_OFFICIAL ? closing_find(txn, period->name) : NULL;
    usec_t now = wall_now();

    if (dates)
        *dates = closing ? (struct period){ period->name, period->kind, closing->from, closing->to }
                         : *period;
    if (closing)
        return PERIOD_CLOSED;
    return now < period->from ? PERIOD_COMING : now < period->to ? PERIOD_RUNNING : PERIOD_ENDED;
}

static void list_period(listing_t *listing, txn_t *txn, const struct period *entry, bool has_run)
{
    static const char *const state_words[] = { "coming", "running", "ended", "closed" };
    struct period period;
    enum period_state state = period_state(txn, entry, &period);
    bool has_report = has_run && period.kind == PERIOD_OFFICIAL && state != PERIOD_COMING;

    listing_text(listing, period.name);
    listing_text(listing, period_kind_name(period.kind));
    listing_time(listing, period.from);
    listing_say(listing, figure_time(period.from).str);
    listing_time(listing, period.to);
    listing_say(listing, figure_time(period.to).str);
    listing_text(listing, state_words[state]);
    listing_tone(listing, state == PERIOD_RUNNING ? TONE_GREEN : TONE_PLAIN);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        list_report_link(listing, track, "period", has_report ? period.name : NULL);
}

bool lab_calendar(lab_t *lab, listing_t *listing, GError **error)
{
    static const struct listing_column columns[] = {
        { "name", .title = "name" },
        { "kind", .title = "kind" },
        { "from", .title = "from (UTC)" },
        { "to", .title = "until" },
        { "state", .title = "state" },
        { .title = "full", .only = IN_CONSOLE },
        { .title = "partial", .only = IN_CONSOLE },
        { 0 },
    };
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    const struct period *period;

    listing_columns(listing, columns);
    for (size_t i = 0; (period = calendar_entry(lab_settings(lab)->calendar, i)); i++)
        list_period(listing, txn, period, runs->len > 0);
    return txn_finish(txn, error);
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

    return closings &&
           closing_verify(txn, lab_settings(lab), closings->pdata[closings->len - 1], result,
                          error) &&
           txn_finish(txn, error);
}
