/* track.c - the partial track in the loop: one lane for each product.
 *
 * On a reload every lane finishes what it has begun, under the old settings, before a new one takes
 * its place. So no lookup is asked by one set of conditions and vouched for by another. */
#include "run/track.h"
#include "partial/asker.h"
#include "partial/lane.h"

#define TICK (250 * MILLISECOND) /* rechecks, health checks and quotas come due by the clock */

struct partial_track {
    struct runner *runner;
    struct link_source *links;
    GPtrArray *lanes;
    struct event *tick;
    bool reloading; /* some lanes are of earlier settings, or have yet to be made */
    bool has_told_rest;
};

static bool is_ours(const struct partial_track *track, const struct product *product)
{
    return product->track == TRACK_PARTIAL &&
           request_selects(runner_request(track->runner), product);
}

static struct partial_lane *lane_at(const struct partial_track *track, guint index)
{
    return track->lanes->pdata[index];
}

static struct partial_lane *find_lane(const struct partial_track *track, const char *name)
{
    for (guint i = 0; i < track->lanes->len; i++)
        if (g_ascii_strcasecmp(lane_at(track, i)->product->name, name) == 0)
            return lane_at(track, i);
    return NULL;
}

static bool add_missing_lanes(struct partial_track *track, txn_t *txn, GError **error)
{
    const GPtrArray *products = runner_settings(track->runner)->products;

    for (guint i = 0; i < products->len; i++) {
        const struct product *product = products->pdata[i];

        if (!is_ours(track, product) || find_lane(track, product->name))
            continue;

        struct partial_lane *lane =
            partial_lane_new(track->runner, txn, product, track->links, error);
        if (!lane)
            return false;
        g_ptr_array_add(track->lanes, lane);
    }
    return true;
}

static void replace_old_lanes(struct partial_track *track, txn_t *txn)
{
    GError *error = NULL;

    track->reloading = false;
    for (guint i = track->lanes->len; i-- > 0;) {
        struct partial_lane *lane = lane_at(track, i);

        if (!lane->retired)
            continue;
        if (partial_lane_finished(lane, txn))
            g_ptr_array_remove_index(track->lanes, i);
        else
            track->reloading = true;
    }
    if (!add_missing_lanes(track, txn, &error))
        runner_fail(track->runner, error);
}

static void on_tick(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct partial_track *track = context;

    if (track->lanes->len > 0)
        runner_wake(track->runner);
}

static void track_close(void *self)
{
    struct partial_track *track = self;

    event_free(track->tick);
    link_source_free(track->links);
    g_ptr_array_unref(track->lanes);
    g_free(track);
}

static bool track_accepts(void *self, const settings_t *settings, GError **error)
{
    const struct partial_track *track = self;

    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (!is_ours(track, product))
            continue;

        struct asker *asker =
            asker_new(runner_base(track->runner), product, (struct quota){ 0 }, error);
        if (!asker)
            return false;
        asker_free(asker);
    }
    return true;
}

static void *track_open(struct runner *runner, GError **error)
{
    struct partial_track *track = g_new(struct partial_track, 1);
    struct timeval tick = timeval_of(TICK);

    *track = (struct partial_track){
        .runner = runner,
        .links = link_source_new(runner_base(runner), runner_writer(runner)),
        .lanes = g_ptr_array_new_with_free_func((GDestroyNotify)partial_lane_free),
        .tick = event_new(runner_base(runner), -1, EV_PERSIST, on_tick, track),
    };
    if (!track_accepts(track, runner_settings(runner), error)) {
        track_close(track);
        return NULL;
    }
    event_add(track->tick, &tick);
    return track;
}

static bool track_begin(void *self, GError **error)
{
    struct partial_track *track = self;
    g_autoptr(txn_t) txn = store_read(runner_store(track->runner));

    return add_missing_lanes(track, txn, error) && txn_finish(txn, error);
}

static void track_reload(void *self)
{
    struct partial_track *track = self;

    for (guint i = 0; i < track->lanes->len; i++)
        lane_at(track, i)->retired = true;
    track->reloading = true;
    runner_wake(track->runner);
}

static void track_pump(void *self, txn_t *txn)
{
    struct partial_track *track = self;

    if (track->reloading)
        replace_old_lanes(track, txn);
    for (guint i = 0; i < track->lanes->len; i++)
        partial_lane_pump(lane_at(track, i), txn);
}

static bool track_finished(void *self, txn_t *txn)
{
    struct partial_track *track = self;
    bool finished = !track->reloading;

    for (guint i = 0; i < track->lanes->len; i++)
        finished &= partial_lane_finished(lane_at(track, i), txn);
    if (finished && !track->has_told_rest) {
        track->has_told_rest = true;
        for (guint i = 0; i < track->lanes->len; i++)
            partial_lane_tell_rest(lane_at(track, i), txn);
    }
    return finished;
}

static void track_status(void *self, txn_t *txn, const struct product *product,
                         struct product_status *status)
{
    struct partial_lane *lane = find_lane(self, product->name);

    if (lane)
        partial_lane_status(lane, txn, status);
}

static void track_stop(void *self)
{
    struct partial_track *track = self;

    event_del(track->tick);
    link_source_stop(track->links);
    for (guint i = 0; i < track->lanes->len; i++)
        partial_lane_stop(lane_at(track, i));
}

const struct track_ops partial_track_ops = {
    .open = track_open,
    .begin = track_begin,
    .accepts = track_accepts,
    .reload = track_reload,
    .pump = track_pump,
    .finished = track_finished,
    .status = track_status,
    .stop = track_stop,
    .close = track_close,
};
