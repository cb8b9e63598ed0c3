/* feedback.c - when feedback may be given, on which mail, and the record that it was. */
#include "lab/official/official.h"

#include <inttypes.h>

#include "base/draft.h"
#include "base/error.h"
#include "base/log.h"
#include "conf/calendar.h"
#include "lab/official/bundle.h"
#include "mail/copy/traps.h"
#include "score/trials.h"
#include "store/official/dispute.h"

#define WEEK (7 * DAY)

struct giving {
    const struct feedback_request *request;
    const struct query *query;
    const scope_t *asked; /* what the query says of all the bundles */
    const char *folder;   /* the draft's */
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
static void choose_dates(struct query *query, const struct giving *giving, const entry_t *entry)
{
    const scope_t *asked = giving->asked;
    usec_t last = feedback_covered_until(asked->txn, asked->run->name, entry->name);

    if (asked->period || (!asked->run->live && asked->from == 0 && asked->to == 0))
        return;
    query->until = asked->to;
    if (asked->from < giving->now)
        query->until = asked->to ? MIN(asked->to, giving->now) : giving->now;
    if (asked->from == 0)
        query->since = asked->by_name ? query->until - WEEK : last ? last : entry->entered;
}

static bool give(struct giving *giving, const entry_t *entry, GError **error)
{
    const struct feedback_request *request = giving->request;
    struct query query = *giving->query;

    query.run = giving->asked->run->name;
    query.products = (char *[]){ entry->name, NULL };
    choose_dates(&query, giving, entry);

    g_autoptr(scope_t) scope =
        scope_new(giving->asked->txn, giving->asked->settings, &query, error);
    g_autofree char *name = g_uri_escape_string(entry->name, " ", TRUE);
    g_autofree char *own =
        giving->asked->by_name ? g_strdup("") : g_strconcat(*name == '.' ? "/_" : "/", name, NULL);
    g_autofree char *folder = g_strconcat(giving->folder, own, NULL);
    struct bundle_counts counts = { 0 };

    if (!scope)
        return false;
    if (scope->counts[STANDING_SCORED] == 0) {
        g_autofree char *covered = bundle_covers(scope);

        g_string_append_printf(giving->result->text, "%s: nothing is scored among %s\n",
                               entry->name, covered);
        return !giving->asked->by_name || fail(error, "nothing is scored among %s", covered);
    }
    if (!bundle_write(scope, folder, request->with_ham, &counts, error))
        return false;

    struct feedback given = { query.run, g_intern_string(entry->name), scope->from,
                              scope->to ? scope->to : INT64_MAX, giving->now };

    g_array_append_val(giving->given, given);
    g_string_append_printf(giving->result->text,
                           "%s: %" PRIu64 " misjudged, %" PRIu64 " of them in %s%s\n", entry->name,
                           counts.misjudged, counts.included, request->folder, own);
    return true;
}

static bool give_all(struct giving *giving, GError **error)
{
    const scope_t *asked = giving->asked;

    for (enum track_kind track = 0; track < TRACK_COUNT; track++) {
        g_autoptr(GPtrArray) products =
            asked->by_name ? g_ptr_array_ref(asked->products) : scope_roster(asked, track);

        for (guint i = 0; i < products->len; i++) {
            const struct scope_product *product = products->pdata[i];
            bool has_left = !product->settings && !asked->by_name;

            if (product->entry->track == track && !has_left && !give(giving, product->entry, error))
                return false;
        }
    }
    return true;
}

static bool note_given(store_t *store, const GArray *given, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    for (guint i = 0; i < given->len; i++)
        feedback_add(txn, &g_array_index(given, struct feedback, i));
    return txn_finish(txn, error);
}

static bool write_bundles(lab_t *lab, const struct query *query,
                          const struct feedback_request *request, document_t *result,
                          GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(struct feedback));
    g_autoptr(scope_t) asked = NULL;
    g_autoptr(draft_t) draft = NULL;
    struct query official = *query;

    official.official = true;
    official.usual_track = track_words[TRACK_FULL];
    if (!(asked = scope_resolve(txn, lab_settings(lab), &official, error)) ||
        !(draft = draft_folder(request->folder, error)))
        return false;
    document_init(result);
    return give_all(&(struct giving){ request, query, asked, draft_path(draft), wall_now(), given,
                                      result },
                    error) &&
           txn_finish(txn, error) && draft_publish(draft, error) &&
           note_given(lab_store(lab), given, error);
}

bool lab_feedback(lab_t *lab, const struct query *query, const struct feedback_request *request,
                  document_t *result, GError **error)
{
    g_autoptr(GError) season = NULL;

    if (query->products && query->products[1])
        return fail_usage(error, "a bundle is for one product; --all gives each its own");
    if (!check_season(lab_settings(lab)->calendar, wall_now(), request->if_due ? &season : error)) {
        if (season)
            log_note("%s", season->message);
        return request->if_due;
    }

    g_autoptr(txn_t) txn = store_write(lab_store(lab));

    traps_remember_imported(txn, lab_settings(lab));
    return txn_finish(txn, error) && write_bundles(lab, query, request, result, error);
}
