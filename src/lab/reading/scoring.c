/* scoring.c - the run, mail and rules that a user names for a report or a diff. */
#include "lab/reading/scoring.h"

#include "conf/calendar.h"
#include "score/method_file.h"
#include "store/official/closing.h"

bool scoring_open(scoring_t *scoring, lab_t *lab, const struct scoring_request *request,
                  GError **error)
{
    struct period range;

    scoring->settings = lab_settings(lab);
    scoring->txn = store_read(lab_store(lab));

    /* A closed period keeps its rules and its dates, also once it has left the calendar. */
    g_autofree struct closing *closing = request->period && !request->from && !request->to
                                             ? closing_find(scoring->txn, request->period)
                                             : NULL;

    scoring->method =
        method_load(request->method || !closing ? request->method : closing->method, error);
    if (closing)
        range = (struct period){ request->period, .from = closing->from, .to = closing->to };
    if (scoring->method == NULL ||
        (!closing && !calendar_range(scoring->settings->calendar, request->period, request->from,
                                     request->to, &range, error)))
        return false;
    scoring->scope = (struct scope_request){
        .method = scoring->method,
        .run = request->run,
        .period = range.name,
        .feed = request->feed,
        .items = request->items,
        .from = range.from,
        .to = range.to == INT64_MAX ? 0 : range.to,
    };
    return true;
}

void scoring_clear(scoring_t *scoring)
{
    txn_free(scoring->txn);
    method_free(scoring->method);
}
