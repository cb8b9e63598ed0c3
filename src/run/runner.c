/* runner.c - the one loop: its parts in order, its signals, and its end. */
#include "run/runner.h"

#include "base/log.h"
#include "base/text.h"
#include "run/track.h"
#include "store/mail/damage.h"
#include "store/names.h"

#include <malloc.h>
#include <signal.h>

#define HEARTBEAT SECOND

/* A commit that takes longer hangs, on the disk or behind another command. Filters then wait for
 * their 250, so the lab clock is held. */
#define LONGEST_COMMIT (10 * SECOND)

struct part {
    const struct track_ops *ops;
    void *self;
};

struct runner {
    const struct run_request *request;
    struct event_base *base;
    store_t *store;
    struct writer *writer;
    settings_t *settings;
    run_t *run;
    bool paused;
    const struct run_plan *plan;
    struct part *parts;
    size_t part_count; /* those that are open */
    GPtrArray *events;
    struct event *wake;
    struct lab_clock *clock;
    GError *error, *last_error; /* the second is given if nothing else has gone wrong */
    bool saving_status, told_of_hang;
    bool reloading, must_reload_again, stopping;

    struct progress progress;
    uint64_t settled, to_settle;
};

struct status_report {
    uint16_t product;
    struct product_status status;
};

struct damage_job {
    mail_id mail;
    char *what;
};

struct reload_job {
    struct runner *runner;
    settings_t *settings;
    run_t *run; /* once it is enrolled */
    GError *error;
};

struct status_job {
    struct runner *runner;
    uint32_t run;
    GArray *reports;
};

bool request_selects(const struct run_request *request, const struct product *product)
{
    return !request->products ||
           words_find((const char *const *)request->products, product->name) >= 0;
}

const struct run_request *runner_request(const struct runner *runner)
{
    return runner->request;
}

struct event_base *runner_base(const struct runner *runner)
{
    return runner->base;
}

store_t *runner_store(const struct runner *runner)
{
    return runner->store;
}

struct writer *runner_writer(const struct runner *runner)
{
    return runner->writer;
}

settings_t *runner_settings(const struct runner *runner)
{
    return runner->settings;
}

const run_t *runner_run(const struct runner *runner)
{
    return runner->run;
}

bool runner_is_paused(const struct runner *runner)
{
    return runner->paused;
}

void runner_wake(struct runner *runner)
{
    /* As a timer, so that sockets get their turn however often it is asked for. */
    if (!evtimer_pending(runner->wake, NULL))
        evtimer_add(runner->wake, &(struct timeval){ 0 });
}

static void on_alarm(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *runner)
{
    runner_wake(runner);
}

struct event *runner_alarm_new(struct runner *runner)
{
    return evtimer_new(runner->base, on_alarm, runner);
}

struct lab_clock *runner_clock(const struct runner *runner)
{
    return runner->clock;
}

usec_t runner_now(const struct runner *runner)
{
    return lab_clock_steady(runner->clock);
}

static void watch_commits(struct runner *runner)
{
    bool hangs = !runner->paused && writer_silence(runner->writer) > LONGEST_COMMIT;

    if (hangs && !runner->told_of_hang)
        log_warning("a write to the store hangs (is another command stopped?); deadlines wait");
    runner->told_of_hang = hangs;
    lab_clock_hold(runner->clock, HOLD_FOR_STORE, runner->paused || hangs);
}

void runner_count_settled(struct runner *runner, uint64_t trials)
{
    runner->settled += trials;
}

void runner_fail(struct runner *runner, GError *error)
{
    g_propagate_error(runner->error ? NULL : &runner->error, error);
    event_base_loopexit(runner->base, NULL);
}

void runner_fail_in_the_end(struct runner *runner, GError *error)
{
    g_propagate_error(runner->last_error ? NULL : &runner->last_error, error);
}

static void write_damage(txn_t *txn, void *context)
{
    const struct damage_job *job = context;

    damage_note(txn, job->mail, job->what);
}

static void damage_written(G_GNUC_UNUSED bool stored, void *context)
{
    g_autofree struct damage_job *job = context;

    g_free(job->what);
}

bool runner_set_aside(struct runner *runner, txn_t *txn, mail_id mail)
{
    struct damage_job job = { mail, txn_take_damage(txn) };

    if (job.what)
        writer_submit(runner->writer, write_damage, damage_written, g_memdup2(&job, sizeof job));
    return job.what != NULL;
}

static bool finish_reading(struct runner *runner, txn_t *txn)
{
    GError *error = NULL;

    if (!txn_finish(txn, &error))
        runner_fail(runner, error);
    return !error;
}

static void on_wake(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct runner *runner = context;
    bool finished = !runner->run->live;

    watch_commits(runner);
    if (runner->paused || runner->reloading)
        return;
    g_autoptr(txn_t) txn = store_read(runner->store);
    for (size_t i = 0; i < runner->part_count; i++)
        runner->parts[i].ops->pump(runner->parts[i].self, txn);
    for (size_t i = 0; finished && i < runner->part_count; i++)
        finished = runner->parts[i].ops->finished(runner->parts[i].self, txn);
    if (finish_reading(runner, txn) && finished)
        event_base_loopexit(runner->base, NULL);
    if (!runner->run->live)
        progress_show(&runner->progress, runner->settled, MIN(runner->settled, runner->to_settle),
                      runner->to_settle);
}

static void store_status(txn_t *txn, void *context)
{
    const struct status_job *job = context;

    for (guint i = 0; i < job->reports->len; i++) {
        const struct status_report *report = &g_array_index(job->reports, struct status_report, i);

        status_put(txn, job->run, report->product, &report->status);
    }
}

static void status_stored(G_GNUC_UNUSED bool stored, void *context)
{
    g_autofree struct status_job *job = context;

    job->runner->saving_status = false;
    g_array_unref(job->reports);
}

static bool status_differs(const struct product_status *a, const struct product_status *b)
{
    return a->backlog != b->backlog || a->backlog_kind != b->backlog_kind ||
           a->failing != b->failing || a->last_answer_at != b->last_answer_at ||
           a->last_error_at != b->last_error_at;
}

/* Returns the backlog of all products. While commits fail it always writes, which is how the
 * runner learns that the store works again. */
static uint64_t save_status(struct runner *runner)
{
    g_autoptr(txn_t) txn = store_read(runner->store);
    struct status_job job = { runner, runner->run->number,
                              g_array_new(FALSE, FALSE, sizeof(struct status_report)) };
    uint64_t backlog = 0;

    for (guint i = 0; i < runner->settings->products->len; i++) {
        const struct product *product = runner->settings->products->pdata[i];
        uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
        struct product_status old = status_get(txn, job.run, number);
        struct status_report report = { number, old };

        if (!request_selects(runner->request, product))
            continue;
        for (const struct part *part = runner->parts; part->ops; part++)
            if (part->ops->status)
                part->ops->status(part->self, txn, product, &report.status);
        if (runner->request->limit || runner->request->feeds)
            report.status.backlog_kind = BACKLOG_PART;
        if (old.failing && !report.status.failing && !runner->paused &&
            report.status.last_answer_at > old.last_answer_at)
            log_note("%s: answers again", product->name);
        backlog += report.status.backlog;
        if (runner->paused || status_differs(&old, &report.status))
            g_array_append_val(job.reports, report);
    }
    if (finish_reading(runner, txn) && (job.reports->len > 0 || runner->paused)) {
        runner->saving_status = true;
        writer_offer(runner->writer, store_status, status_stored, g_memdup2(&job, sizeof job));
    } else {
        g_array_unref(job.reports);
    }
    return backlog;
}

static void on_heartbeat(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what,
                         void *context)
{
    struct runner *runner = context;

    store_forget_dead_readers(runner->store);
    if (!runner->saving_status)
        save_status(runner);
    runner_wake(runner);
}

static void on_trouble(const GError *error, void *context)
{
    struct runner *runner = context;

    runner->paused = error != NULL;
    lab_clock_hold(runner->clock, HOLD_FOR_STORE, runner->paused);
    if (error && !runner->run->live)
        runner_fail(runner, g_error_copy(error));
    else if (error)
        log_warning("%s; senders are told to try later, and nothing is sent", error->message);
    else if (runner->run->live)
        log_note("the store takes writes again");
    runner_wake(runner);
}

static void on_stop_signal(G_GNUC_UNUSED evutil_socket_t number, G_GNUC_UNUSED short what,
                           void *context)
{
    struct runner *runner = context;

    if (!runner->run->live && !runner->error)
        fail(&runner->error, "interrupted; run it again to go on");
    event_base_loopexit(runner->base, NULL);
}

static bool parts_accept(struct runner *runner, const settings_t *settings, GError **error)
{
    for (const struct part *part = runner->parts; part->ops; part++)
        if (part->ops->accepts && !part->ops->accepts(part->self, settings, error))
            return false;
    return true;
}

/* Undoes what the tracks changed to try the refused settings. If one cannot, the rest still do. */
static void return_to_old_settings(struct runner *runner)
{
    for (size_t i = runner->part_count; i-- > 0;) {
        g_autoptr(GError) error = NULL;

        if (runner->parts[i].ops->accepts &&
            !runner->parts[i].ops->accepts(runner->parts[i].self, runner->settings, &error))
            log_warning("%s", error->message);
    }
}

static void refuse_settings(const GError *error)
{
    log_warning("the new settings are refused, and the old ones stay: %s",
                error ? error->message : "the store cannot be written");
}

static void take_settings(struct runner *runner, settings_t *settings, run_t *run)
{
    G_GNUC_UNUSED g_autoptr(settings_t) old = runner->settings; /* outlives the reloads */

    run_free(runner->run);
    runner->run = run;
    runner->settings = settings;
    for (size_t i = 0; i < runner->part_count; i++)
        if (runner->parts[i].ops->reload)
            runner->parts[i].ops->reload(runner->parts[i].self);
    log_note("settings reloaded");
}

static void write_reload(txn_t *txn, void *context)
{
    struct reload_job *job = context;
    const struct runner *runner = job->runner;

    job->run = runner->plan->enrol(txn, runner->request, job->settings, &job->error);
    if (!job->run)
        txn_fail(txn, g_error_copy(job->error));
}

static void reload(struct runner *runner);

static void reload_written(bool stored, void *context)
{
    g_autofree struct reload_job *job = context;
    g_autoptr(settings_t) settings = job->settings;
    g_autoptr(run_t) run = job->run;
    g_autoptr(GError) error = job->error;
    struct runner *runner = job->runner;

    runner->reloading = false;
    if (runner->stopping)
        return;
    if (stored) {
        take_settings(runner, g_steal_pointer(&settings), g_steal_pointer(&run));
    } else {
        refuse_settings(error);
        return_to_old_settings(runner);
    }
    if (runner->must_reload_again)
        reload(runner);
    runner_wake(runner);
}

/* The writer enrols the new settings, so that the loop goes on greeting clients while another
 * command has the store. No work is begun meanwhile, as it is open which settings hold. */
static void reload(struct runner *runner)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(settings_t) settings = settings_load(runner->settings->folder, &error);

    runner->must_reload_again = false;
    if (!settings || !parts_accept(runner, settings, &error)) {
        refuse_settings(error);
        if (settings)
            return_to_old_settings(runner);
        return;
    }
    struct reload_job job = { runner, .settings = g_steal_pointer(&settings) };

    runner->reloading = true;
    writer_offer(runner->writer, write_reload, reload_written, g_memdup2(&job, sizeof job));
}

static void on_reload_signal(G_GNUC_UNUSED evutil_socket_t number, G_GNUC_UNUSED short what,
                             void *context)
{
    struct runner *runner = context;

    if (runner->reloading)
        runner->must_reload_again = true;
    else
        reload(runner);
}

static struct event *add_event(struct runner *runner, int source, short what,
                               event_callback_fn call, const struct timeval *period)
{
    struct event *event = event_new(runner->base, source, what, call, runner);

    event_add(event, period);
    g_ptr_array_add(runner->events, event);
    return event;
}

static bool enrol_now(struct runner *runner, GError **error)
{
    g_autoptr(txn_t) txn = store_write(runner->store);

    runner->run = runner->plan->enrol(txn, runner->request, runner->settings, error);
    return runner->run && txn_finish(txn, error);
}

/* By itself malloc learns to take large mails from its heap, where they leave holes: twenty
 * products and mails of 10 MB then need 500 MB for 300. */
static void keep_large_mail_off_the_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

static bool start(struct runner *runner, GError **error)
{
    steady_fn *steady = runner->plan->steady;
    struct timeval beat = timeval_of(HEARTBEAT);
    g_autoptr(txn_t) txn = store_read(runner->store);

    runner->clock = lab_clock_new(journal_clock(txn), steady);
    if (!txn_finish(txn, error))
        return false;
    if (!(runner->base = event_base_new())) {
        fail(error, "cannot start the event loop");
        return false;
    }
    runner->wake = add_event(runner, -1, 0, on_wake, &(struct timeval){ 0 });
    add_event(runner, -1, EV_PERSIST, on_heartbeat, &beat);
    add_event(runner, SIGINT, EV_SIGNAL | EV_PERSIST, on_stop_signal, NULL);
    add_event(runner, SIGTERM, EV_SIGNAL | EV_PERSIST, on_stop_signal, NULL);
    if (runner->request->live)
        add_event(runner, SIGHUP, EV_SIGNAL | EV_PERSIST, on_reload_signal, NULL);

    runner->writer = writer_new(runner->base, runner->store, steady, on_trouble, runner, error);
    if (!runner->writer)
        return false;
    for (const struct track_ops *const *ops = runner->plan->tracks; *ops; ops++) {
        struct part part = { *ops, (*ops)->open(runner, error) };

        if (!part.self)
            return false;
        runner->parts[runner->part_count++] = part;
    }
    if (!enrol_now(runner, error))
        return false;
    for (const struct part *part = runner->parts; part->ops; part++)
        if (part->ops->begin && !part->ops->begin(part->self, error))
            return false;
    runner->to_settle = save_status(runner);
    runner->progress = progress_start("running", "trials");
    return true;
}

static void stop(struct runner *runner)
{
    runner->stopping = true;

    for (size_t i = 0; i < runner->part_count; i++)
        runner->parts[i].ops->stop(runner->parts[i].self);
    if (runner->writer)
        writer_free(runner->writer);
    for (size_t i = 0; i < runner->part_count; i++)
        runner->parts[i].ops->close(runner->parts[i].self);
    g_ptr_array_unref(runner->events);
    g_clear_pointer(&runner->base, event_base_free);
    g_free(runner->parts);
    g_free(runner->clock);
    progress_clear();
}

bool runner_execute(store_t *store, settings_t *settings, const struct run_plan *plan,
                    struct run_summary *summary, GError **error)
{
    const struct run_request *request = plan->request;
    struct runner runner = {
        request,
        .store = store,
        .settings = settings_ref(settings),
        .plan = plan,
        .parts = g_new0(struct part, g_strv_length((char **)plan->tracks) + 1),
        .events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free),
    };
    GError *problem = NULL;

    keep_large_mail_off_the_heap();

    if (start(&runner, &problem)) {
        if (request->live)
            log_note("serving; SIGHUP reloads the settings, SIGTERM stops");
        event_base_dispatch(runner.base);
        save_status(&runner);
    } else {
        g_propagate_error(runner.error ? NULL : &runner.error, problem);
    }
    stop(&runner);
    if (runner.run && !runner.paused)
        /* serve outlasts a failed commit, and does not end with one. */
        run_note_finished(store, runner.run,
                          runner.error || runner.run->live ? NULL : &runner.error);
    if (runner.last_error)
        g_propagate_error(runner.error ? NULL : &runner.error, runner.last_error);
    *summary = (struct run_summary){ runner.settled, steady_now() - runner.progress.started };
    run_free(runner.run);
    settings_unref(runner.settings);
    if (runner.error)
        g_propagate_error(error, runner.error);
    return !runner.error;
}
