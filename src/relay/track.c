/* track.c - the back end, and a lane for each full product. */
#include "run/track.h"

#include "base/log.h"
#include "base/text.h"
#include "relay/backend.h"
#include "relay/courier.h"
#include "relay/lane.h"
#include "relay/revise.h"
#include "run/listeners.h"
#include "store/names.h"

#include <inttypes.h>

/* The back end stays open this long after the last return, for its 250 and any second copy. */
#define LINGER (100 * MILLISECOND)

/* Of mail that is on its way out. Each lane has an equal share, so that a hung product cannot use
 * up another's, and may always hold one mail. */
enum {
    MOST_BYTES_HELD = 64 << 20
};

struct full_track {
    struct runner *runner;
    struct backend *backend;
    GPtrArray *lanes;
    usec_t clock_saved;
    unsigned storing; /* returns that are with the writer */
    struct event *linger;
};

struct return_job {
    struct full_track *track;
    settings_t *settings;
    uint32_t run;
    struct smtp_incoming *incoming;
    struct full_event event;
    GArray *settled; /* of struct trial */
};

static bool is_selected(const struct full_track *track, const struct product *product)
{
    return product && product->full && request_selects(runner_request(track->runner), product);
}

static struct full_lane *find_lane(const struct full_track *track, uint16_t product)
{
    for (guint i = 0; i < track->lanes->len; i++)
        if (full_lane_product(track->lanes->pdata[i]) == product)
            return track->lanes->pdata[i];
    return NULL;
}

static void write_return(txn_t *txn, void *context)
{
    struct return_job *job = context;

    take_back(txn, job->settings, job->run, &job->event, g_array_set_size(job->settled, 0));
}

static void return_written(bool stored, void *context)
{
    g_autofree struct return_job *job = context;
    struct full_track *track = job->track;
    struct timeval linger = timeval_of(LINGER);

    reply_if_stored(job->incoming, stored);
    for (guint i = 0; stored && i < job->settled->len; i++) {
        struct trial trial = g_array_index(job->settled, struct trial, i);
        struct full_lane *lane = find_lane(track, trial.product);

        if (trial.run == job->run && lane)
            full_lane_count_settled(lane, 1);
    }
    g_array_unref(job->settled);
    track->storing--;
    evtimer_add(track->linger, &linger);
    settings_unref(job->settings);
}

static void on_return(const struct full_event *back, struct smtp_incoming *incoming, void *context)
{
    struct full_track *track = context;
    struct runner *runner = track->runner;
    struct return_job *job = g_new(struct return_job, 1);

    *job = (struct return_job){
        track, settings_ref(runner_settings(runner)),          runner_run(runner)->number, incoming,
        *back, g_array_new(FALSE, FALSE, sizeof(struct trial))
    };
    track->storing++;
    writer_offer(runner_writer(runner), write_return, return_written, job);
}

static bool can_reach(const struct full_track *track, const settings_t *settings,
                      const struct product *product, GError **error)
{
    struct courier *courier = courier_new(&(struct courier_options){
        .base = runner_base(track->runner), .clock = runner_clock(track->runner) });
    bool reached = courier_configure(courier, (settings_t *)settings, product, NULL, NULL, error);

    courier_free(courier);
    if (!reached || product->full->daemon.kind == DAEMON_NONE)
        return reached;
    g_autoptr(recipe_t) recipe =
        recipe_new(settings, product, runner_request(track->runner)->live, error);
    return recipe != NULL;
}

static bool accepts(void *context, const settings_t *settings, GError **error)
{
    struct full_track *track = context;
    bool needs_backend = false;

    /* A product that has left may still hold mail. */
    for (guint i = 0; i < track->lanes->len; i++)
        needs_backend |= full_lane_uses_backend(track->lanes->pdata[i]);

    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (!is_selected(track, product))
            continue;
        if (!can_reach(track, settings, product, error))
            return false;
        needs_backend |= backend_is_used_by(product);
    }
    return backend_listen(track->backend, needs_backend ? settings : NULL, error);
}

static bool reopen(struct full_track *track, const entry_t *entry, const struct product *product,
                   GError **error)
{
    const struct run_request *request = runner_request(track->runner);
    int outcome = request->redo ? words_find(full_outcome_words, request->redo) : -1;
    struct revision revision = { 0 };

    if (outcome <= FULL_PENDING)
        return true;
    g_autoptr(txn_t) txn = store_read(runner_store(track->runner));
    g_autoptr(run_t) chosen = run_find(txn, request->name, error);
    if (!chosen)
        return false;
    run_narrow(txn, chosen, request->feeds);
    if (!txn_finish(txn, error) || !revise_reopen(runner_store(track->runner), chosen, entry,
                                                  product, outcome, &revision, error))
        return false;
    log_note("%s: %" PRIu64 " trials reopened", product->name, revision.changed);
    return true;
}

static bool configure_lane(struct full_track *track, const entry_t *entry, GError **error)
{
    const struct product *product =
        settings_product(runner_settings(track->runner), entry->name, NULL);
    struct full_lane *lane = find_lane(track, entry->product);

    if (!is_selected(track, product)) {
        if (lane)
            full_lane_retire(lane);
        return true;
    }
    if (!lane && !reopen(track, entry, product, error))
        return false;

    g_autoptr(txn_t) txn = store_read(runner_store(track->runner));
    if (!lane) {
        lane = full_lane_new(track->runner, txn, entry->product);
        g_ptr_array_add(track->lanes, lane);
    } else if (full_lane_is_retired(lane)) {
        /* No retry was made while it was away, and that wait is not its delay. */
        lab_clock_new_session(runner_clock(track->runner));
    }
    return full_lane_configure(lane, txn, product, error) && txn_finish(txn, error);
}

static bool configure_lanes(void *context, GError **error)
{
    struct full_track *track = context;
    g_autoptr(txn_t) txn = store_read(runner_store(track->runner));
    g_autoptr(GPtrArray) entries = entry_list(txn, runner_run(track->runner)->number, TRACK_FULL);

    if (!txn_finish(txn, error))
        return false;
    for (guint i = 0; i < entries->len; i++)
        if (!configure_lane(track, entries->pdata[i], error))
            return false;
    lab_clock_hold(runner_clock(track->runner), HOLD_FOR_PRODUCTS, track->lanes->len == 0);
    return true;
}

static void reload(void *context)
{
    struct full_track *track = context;
    GError *error = NULL;

    if (configure_lanes(track, &error))
        return;
    for (guint i = 0; i < track->lanes->len; i++)
        full_lane_retire(track->lanes->pdata[i]);
    runner_fail(track->runner, error);
}

static void write_clock(txn_t *txn, void *moment)
{
    journal_set_clock(txn, *(const struct moment *)moment);
}

/* So that a deadline which is running does not start again from the last event after a stop. */
static void save_clock(struct full_track *track, usec_t if_older_than)
{
    struct moment now = lab_clock_read(runner_clock(track->runner));
    bool is_waiting = false;

    for (guint i = 0; i < track->lanes->len; i++)
        is_waiting = is_waiting || full_lane_is_waiting(track->lanes->pdata[i]);
    if (is_waiting && now.clock - track->clock_saved >= if_older_than) {
        track->clock_saved = now.clock;
        writer_offer(runner_writer(track->runner), write_clock, writer_free_job,
                     g_memdup2(&now, sizeof now));
    }
}

static void pump(void *context, txn_t *txn)
{
    struct full_track *track = context;

    for (guint i = 0; i < track->lanes->len; i++)
        full_lane_pump(track->lanes->pdata[i], txn, MOST_BYTES_HELD / track->lanes->len);
    save_clock(track, SECOND);
}

static bool finished(void *context, txn_t *txn)
{
    struct full_track *track = context;

    for (guint i = 0; i < track->lanes->len; i++)
        if (!full_lane_is_finished(track->lanes->pdata[i], txn))
            return false;
    return track->storing == 0 && !evtimer_pending(track->linger, NULL);
}

static void status(void *context, txn_t *txn, const struct product *product,
                   struct product_status *values)
{
    struct full_lane *lane = find_lane(context, name_find(txn, NAME_PRODUCT, product->name));

    if (lane)
        full_lane_status(lane, txn, values);
}

static void stop(void *context)
{
    struct full_track *track = context;

    for (guint i = 0; i < track->lanes->len; i++)
        full_lane_stop(track->lanes->pdata[i]);
    save_clock(track, 0);
}

/* The back end closes only now, so that a return which is stored has had its 250. */
static void close_track(void *context)
{
    g_autofree struct full_track *track = context;

    backend_free(track->backend);
    g_ptr_array_unref(track->lanes);
    event_free(track->linger);
}

static void *open_track(struct runner *runner, GError **error)
{
    struct full_track *track = g_new(struct full_track, 1);

    *track = (struct full_track){
        .runner = runner,
        .backend = backend_new(runner_base(runner), runner_clock(runner), on_return, track),
        .lanes = g_ptr_array_new_with_free_func((GDestroyNotify)full_lane_free),
        .linger = runner_alarm_new(runner),
    };
    if (accepts(track, runner_settings(runner), error))
        return track;
    close_track(track);
    return NULL;
}

const struct track_ops full_track_ops = {
    open_track, configure_lanes, accepts, reload, pump, finished, status, stop, close_track,
};
