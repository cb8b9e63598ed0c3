/* feedback.c - when feedback may be given, on which mail, and the record that it was. */
#include "lab/official/feedback.h"

#include <inttypes.h>

#include "base/draft.h"
#include "base/error.h"
#include "conf/calendar.h"
#include "lab/official/bundle.h"
#include "score/trial_walk.h"
#include "store/official/dispute.h"

#define WEEK (7 * DAY)

struct giving {
    const struct feedback_request *request;
    const scoring_t *scoring;
    const run_t *run;
    const char *folder; /* the draft's */
    usec_t now;
    GArray *given; /* of struct feedback */
    document_t *result;
};

static bool check_season(const struct calendar *calendar, usec_t now, GError **error)
{
    for (enum period_kind kind = PERIOD_OFFICIAL; kind <= PERIOD_MAINTENANCE; kind++) {
        const struct period *period = calendar_at(calendar, kind, now);
        g_autofree char *end = period ? time_format(period->to) : NULL;

        if (period)
            return fail(error, "vendors get no feedback during the %s \"%s\", which lasts until %s",
                        period_kind_name(kind), period->name, end);
    }
    return true;
}

/* A replay tests all its mail at once, whatever its dates, so without dates it is covered whole. */
static struct scope_request scope_for(const struct giving *giving, const entry_t *entry)
{
    struct scope_request scope = giving->scoring->scope;
    usec_t last = giving->request->product ? 0
                                           : feedback_covered_until(giving->scoring->txn,
                                                                    giving->run->name, entry->name);

    scope.run = giving->run->name;
    scope.track = entry->track;
    scope.product = entry->name;
    if (scope.period || (!giving->run->live && scope.from == 0 && scope.to == 0))
        return scope;
    if (scope.from < giving->now)
        scope.to = scope.to ? MIN(scope.to, giving->now) : giving->now;
    if (scope.from == 0)
        scope.from = giving->request->product ? scope.to - WEEK : last ? last : entry->entered;
    return scope;
}

static bool give(struct giving *giving, const entry_t *entry, GError **error)
{
    const struct feedback_request *request = giving->request;
    struct scope_request asked = scope_for(giving, entry);
    g_autoptr(scope_t) scope =
        scope_new(giving->scoring->txn, giving->scoring->settings, &asked, error);
    g_autofree char *name = g_uri_escape_string(entry->name, " ", TRUE);
    g_autofree char *own =
        request->product ? g_strdup("") : g_strconcat(*name == '.' ? "/_" : "/", name, NULL);
    g_autofree char *folder = g_strconcat(giving->folder, own, NULL);
    struct bundle_counts counts = { 0 };

    if (!scope)
        return false;
    if (scope->counts[STANDING_SCORED] == 0) {
        g_autofree char *covered = bundle_covers(scope);

        g_string_append_printf(giving->result->text, "%s: nothing is scored among %s\n",
                               entry->name, covered);
        return !request->product || fail(error, "nothing is scored among %s", covered);
    }
    if (!bundle_write(scope, folder, request->with_ham, &counts, error))
        return false;

    struct feedback given = { giving->run->name, entry->name, scope->request.from,
                              scope->request.to ? scope->request.to : INT64_MAX, giving->now };

    g_array_append_val(giving->given, given);
    g_string_append_printf(giving->result->text,
                           "%s: %" PRIu64 " misjudged, %" PRIu64 " of them in %s%s\n", entry->name,
                           counts.misjudged, counts.included, request->folder, own);
    return true;
}

static GPtrArray *choose_entries(txn_t *txn, const run_t *run, const char *product, GError **error)
{
    if (!product)
        return entries_of_run(txn, run);

    entry_t *named = entry_choose(txn, run, product, error);
    GPtrArray *entries = named ? g_ptr_array_new_with_free_func((GDestroyNotify)entry_free) : NULL;

    if (named)
        g_ptr_array_add(entries, named);
    return entries;
}

static bool note_given(store_t *store, const GArray *given, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    for (guint i = 0; i < given->len; i++)
        feedback_add(txn, &g_array_index(given, struct feedback, i));
    return txn_finish(txn, error);
}

bool lab_feedback(lab_t *lab, const struct feedback_request *request, document_t *result,
                  GError **error)
{
    g_auto(scoring_t) scoring = { 0 };
    g_autoptr(run_t) run = NULL;
    g_autoptr(GPtrArray) entries = NULL;
    g_autoptr(draft_t) draft = NULL;
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(struct feedback));

    if (!scoring_open(&scoring, lab, &request->scoring, error) ||
        !check_season(lab_settings(lab)->calendar, wall_now(), error) ||
        !(run = run_official(scoring.txn, request->scoring.run, scoring.scope.period, error)) ||
        !(entries = choose_entries(scoring.txn, run, request->product, error)) ||
        !(draft = draft_folder(request->folder, error)))
        return false;

    struct giving giving = { request, &scoring, run, draft_path(draft), wall_now(), given, result };

    document_init(result);
    for (guint i = 0; i < entries->len; i++)
        if (!give(&giving, entries->pdata[i], error))
            return false;
    return txn_finish(scoring.txn, error) && draft_publish(draft, error) &&
           note_given(lab_store(lab), given, error);
}
