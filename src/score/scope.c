/* scope.c - resolves a query: first the dates, then the run, the track and the products. */
#include "score/scope.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "conf/calendar.h"
#include "conf/identity.h"
#include "score/causes.h"
#include "score/method_file.h"
#include "store/names.h"

#define NO_TRACK (-1)

/* A closed period keeps its dates, also once the calendar has others or has dropped it. */
static bool choose_dates(scope_t *scope, const struct query *query, GError **error)
{
    struct period range;

    if (query->period && !query->from && !query->to)
        scope->closing = closing_find(scope->txn, query->period);
    if (scope->closing && !query->afresh)
        range = (struct period){ scope->closing->period, .from = scope->closing->from,
                                 .to = scope->closing->to };
    else if (!calendar_range(scope->settings->calendar, query->period, query->from, query->to,
                             &range, error))
        return false;
    scope->period = g_intern_string(range.name);
    scope->from = query->since ? query->since : range.from;
    scope->to = query->until ? query->until : range.to == INT64_MAX ? 0 : range.to;
    return true;
}

const char *period_holding(txn_t *txn, const settings_t *settings, usec_t moment)
{
    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    const struct period *period = calendar_at(settings->calendar, PERIOD_OFFICIAL, moment);

    for (guint i = 0; i < closings->len; i++) {
        const struct closing *closing = closings->pdata[i];

        if (closing->from <= moment && moment < closing->to)
            return g_intern_string(closing->period);
        if (period && g_ascii_strcasecmp(period->name, closing->period) == 0)
            period = NULL;
    }
    return period ? period->name : NULL;
}

scope_t *scope_of_mail(txn_t *txn, const settings_t *settings, const struct query *query,
                       GError **error)
{
    g_autoptr(scope_t) scope = g_new(scope_t, 1);

    *scope = (scope_t){ txn, settings, .feed_name = query->feed, .of_items = query->items,
                        .public_only = query->public_only };
    if (!choose_dates(scope, query, error) ||
        (query->feed && !(scope->feed = name_choose(txn, NAME_FEED, query->feed, error))))
        return NULL;
    return g_steal_pointer(&scope);
}

static bool choose_method(scope_t *scope, const struct query *query, GError **error)
{
    const struct closing *closing = scope->closing;

    scope->method = closing && !query->method
                        ? method_restore(closing->method, closing->method_text, error)
                        : method_load(query->method, error);
    for (size_t i = 0; scope->method && i < scope->method->award_count; i++) {
        struct award *award = &scope->method->awards[i];

        award->title = identity_award(scope->settings->identity, award->name, award->title);
    }
    return scope->method != NULL;
}

/* Some terms can match in one track alone. */
static int implied_track(const struct query *query)
{
    bool full = query->outcome && words_find(full_outcome_words, query->outcome) >= 0;
    bool partial = query->outcome && words_find(partial_outcome_words, query->outcome) >= 0;

    if (query->items || query->item || query->sublist || (partial && !full))
        return TRACK_PARTIAL;
    return query->rule || query->step || (full && !partial) ? TRACK_FULL : NO_TRACK;
}

static bool has_track(txn_t *txn, const run_t *run, enum track_kind track)
{
    g_autoptr(GPtrArray) entries = entry_list(txn, run->number, track);

    return entries->len > 0;
}

static int track_of_product(txn_t *txn, const run_t *run, const char *name)
{
    for (int track = 0; track < TRACK_COUNT; track++) {
        g_autoptr(entry_t) entry =
            entry_find(txn, run->number, track, name_find(txn, NAME_PRODUCT, name));

        if (entry)
            return track;
    }
    return NO_TRACK;
}

/* Whether it has the product, or without a name any of the track, with results for this reader. */
static bool run_offers(const scope_t *scope, const run_t *run, int track, const char *name)
{
    g_autoptr(GPtrArray) entries = entries_of_run(scope->txn, run);

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        const struct product *product = settings_product(scope->settings, entry->name, NULL);

        if ((name ? g_ascii_strcasecmp(name, entry->name) == 0
                  : track == NO_TRACK || track == (int)entry->track) &&
            !entry->abandoned && (!scope->public_only || (product && product->is_public)))
            return true;
    }
    return false;
}

static bool run_suits(const scope_t *scope, const run_t *run, int track, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (!run_offers(scope, run, track, names->pdata[i]))
            return false;
    return names->len > 0 || run_offers(scope, run, track, NULL);
}

/* A run that was made on the side, or given up, must not hide the others' tracks and products. If
 * none suits, the latest will show what it lacks. */
static run_t *usual_run(const scope_t *scope, bool official, int track, const GPtrArray *names,
                        GError **error)
{
    g_autoptr(GPtrArray) runs = run_list(scope->txn);

    for (guint i = 0; official && i < runs->len; i++)
        if (((const run_t *)runs->pdata[i])->live)
            return g_ptr_array_steal_index(runs, i);
    for (guint i = runs->len; i-- > 0;)
        if (run_suits(scope, runs->pdata[i], track, names))
            return g_ptr_array_steal_index(runs, i);
    return run_find(scope->txn, NULL, error);
}

/* A closing binds only its own run. */
static bool choose_run(scope_t *scope, const struct query *query, int track, const GPtrArray *names,
                       GError **error)
{
    const struct closing *closing = scope->closing;
    const char *name = query->run || !closing ? query->run : closing->run;
    bool is_bound = closing && !query->afresh && g_ascii_strcasecmp(name, closing->run) == 0;

    if (is_bound)
        scope->run = closing_run(scope->txn, closing, error);
    else if (name)
        scope->run = run_find(scope->txn, name, error);
    else
        scope->run = usual_run(scope, query->official || query->period, track, names, error);
    if (!is_bound)
        g_clear_pointer(&scope->closing, g_free);
    return scope->run != NULL;
}

static bool choose_open_track(scope_t *scope, int usual, GError **error)
{
    bool full = has_track(scope->txn, scope->run, TRACK_FULL);
    bool partial = has_track(scope->txn, scope->run, TRACK_PARTIAL);

    if (full && partial && usual == NO_TRACK)
        return fail_usage(error,
                          "the run has trials of both tracks, which are never shown "
                          "together; %s",
                          worded("give --track full, --track partial or --product",
                                 "choose a track or a product"));
    scope->track = partial && (!full || usual == TRACK_PARTIAL) ? TRACK_PARTIAL : TRACK_FULL;
    return true;
}

/* Every product that the query names, wherever. The caller frees the array. */
static GPtrArray *named_products(const struct query *query)
{
    char *const *lists[] = { query->products, query->blocked_by, query->passed_by,
                             query->judged_by };
    GPtrArray *names = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *name = lists[i]; name && *name; name++)
            g_ptr_array_add(names, *name);
    return names;
}

/* The track is the one typed, else that of the first product named, else what the terms imply. */
static bool choose_run_and_track(scope_t *scope, const struct query *query, GError **error)
{
    g_autoptr(GPtrArray) names = named_products(query);
    int track = query->track ? words_choose(track_words, query->track, "track", error)
                             : implied_track(query);
    int usual = query->usual_track ? words_find(track_words, query->usual_track) : NO_TRACK;

    if ((query->track && track < 0) ||
        !choose_run(scope, query, track != NO_TRACK ? track : usual, names, error))
        return false;
    if (!query->track && names->len > 0)
        track = MAX(track_of_product(scope->txn, scope->run, names->pdata[0]), TRACK_FULL);
    if (track == NO_TRACK)
        return choose_open_track(scope, usual, error);
    scope->track = track;
    return true;
}

struct scope_product *scope_product(const scope_t *scope, const char *name, GError **error)
{
    for (guint i = 0; i < scope->roster->len; i++) {
        struct scope_product *product = scope->roster->pdata[i];

        if (g_ascii_strcasecmp(product->name, name) == 0)
            return product;
    }

    int track = track_of_product(scope->txn, scope->run, name);

    if (track != NO_TRACK && track != (int)scope->track)
        fail_usage(error,
                   "the run \"%s\" has no %s product \"%s\": it is a %s solution, and the two "
                   "tracks are never shown together, and never combined",
                   scope->run->name, track_words[scope->track], name, track_words[track]);
    else if (settings_product(scope->settings, name, NULL) ||
             name_choose(scope->txn, NAME_PRODUCT, name, error))
        fail_usage(error, "%s is not %spart of run %s; %s", name,
                   scope->public_only ? "a public " : "", scope->run->name,
                   worded("--run names another", "choose another run"));
    return NULL;
}

static bool choose_products(scope_t *scope, const struct query *query, GError **error)
{
    scope->by_name = query->products != NULL;
    scope->roster = scope_roster(scope, scope->track);
    scope->products = scope->by_name ? g_ptr_array_new() : g_ptr_array_ref(scope->roster);
    if (!txn_check(scope->txn, error))
        return false;
    for (char *const *name = query->products; name && *name; name++) {
        struct scope_product *product = scope_product(scope, *name, error);

        if (!product)
            return false;
        if (!g_ptr_array_find(scope->products, product, NULL))
            g_ptr_array_add(scope->products, product);
    }
    return !query->items || scope->track == TRACK_PARTIAL ||
           fail_usage(error, "items go to lists and APIs alone, never to filters");
}

scope_t *scope_resolve(txn_t *txn, const settings_t *settings, const struct query *query,
                       GError **error)
{
    g_autoptr(scope_t) scope = scope_of_mail(txn, settings, query, error);

    return scope && choose_method(scope, query, error) &&
                   choose_run_and_track(scope, query, error) && choose_products(scope, query, error)
               ? g_steal_pointer(&scope)
               : NULL;
}

scope_t *scope_new(txn_t *txn, const settings_t *settings, const struct query *query,
                   GError **error)
{
    g_autoptr(scope_t) scope = scope_resolve(txn, settings, query, error);

    if (!scope)
        return NULL;
    scope_read_mail(scope);
    return txn_check(txn, error) ? g_steal_pointer(&scope) : NULL;
}

void scope_free(scope_t *scope)
{
    g_clear_pointer(&scope->products, g_ptr_array_unref);
    g_clear_pointer(&scope->roster, g_ptr_array_unref);
    g_clear_pointer(&scope->run, run_free);
    g_clear_pointer(&scope->causes, causes_unref);
    g_clear_pointer(&scope->campaigns, grouping_free);
    method_free(scope->method);
    g_free(scope->closing);
    g_free(scope->mails);
    g_free(scope->scored);
    g_free(scope->spam);
    g_free(scope);
}
