/* pacer.c - the queues are in the store; only each feed's next turn is kept here. */
#include "intake/pacer.h"

#include "store/names.h"
#include "store/trials/live.h"

/* For a feed that is no longer paced. */
enum {
    RELEASED_AT_ONCE = 500
};

struct pacer {
    struct runner *runner;
    struct event *timer;
    GArray *turns; /* of usec_t, steady, by feed number */
    unsigned releasing;
};

struct release {
    struct pacer *pacer;
    uint16_t feed;
    unsigned count;
};

struct pacer *pacer_new(struct runner *runner)
{
    struct pacer *pacer = g_new(struct pacer, 1);

    *pacer = (struct pacer){ runner, runner_alarm_new(runner),
                             .turns = g_array_new(FALSE, TRUE, sizeof(usec_t)) };
    return pacer;
}

void pacer_free(struct pacer *pacer)
{
    event_free(pacer->timer);
    g_array_unref(pacer->turns);
    g_free(pacer);
}

static void write_release(txn_t *txn, void *job)
{
    const struct release *release = job;

    for (unsigned i = 0; i < release->count && live_release_held(txn, release->feed); i++)
        continue;
}

static void release_written(G_GNUC_UNUSED bool stored, void *job)
{
    g_autofree struct release *release = job;

    release->pacer->releasing--;
    runner_wake(release->pacer->runner);
}

void pacer_pump(struct pacer *pacer, txn_t *txn)
{
    usec_t now = steady_now(), wait = 0;

    if (pacer->releasing > 0)
        return;
    for (uint16_t feed = 0; (feed = live_next_held_feed(txn, feed));) {
        usec_t pace =
            settings_feed(runner_settings(pacer->runner), name_of(txn, NAME_FEED, feed))->pace;
        struct release release = { pacer, feed, pace ? 1 : RELEASED_AT_ONCE };

        g_array_set_size(pacer->turns, MAX(pacer->turns->len, feed + 1U));
        usec_t *turn = &g_array_index(pacer->turns, usec_t, feed);
        *turn = MIN(*turn, now + pace);
        if (*turn > now) {
            wait = wait ? MIN(wait, *turn - now) : *turn - now;
            continue;
        }
        *turn = now + pace;
        pacer->releasing++;
        writer_submit(runner_writer(pacer->runner), write_release, release_written,
                      g_memdup2(&release, sizeof release));
    }
    if (wait > 0) {
        struct timeval delay = timeval_of(wait);

        evtimer_add(pacer->timer, &delay);
    }
}
