/* lane.c - an attempt is claimed in one commit, sent by the courier, and ended in another.
 * Lanes share nothing, so a slow product holds up no other. */
#include "relay/lane.h"

#include "base/log.h"
#include "relay/answer.h"
#include "relay/backend.h"
#include "relay/courier.h"
#include "relay/given/given.h"
#include "relay/training/memory.h"
#include "relay/training/training.h"
#include "run/queue.h"
#include "store/trials/status.h"

#include <inttypes.h>

/* A replay gives up on a product that it has never reached once so many mails have failed, or when
 * it would otherwise wait this long for a retry. */
enum {
    MOST_UNREACHED = 20
};
#define LONGEST_WAIT_UNREACHED (10 * SECOND)

struct full_lane {
    struct runner *runner;
    uint32_t run;
    uint16_t number;
    struct courier *courier;
    struct event *timer;

    settings_t *settings; /* the last that named the product */
    const struct product *product;
    struct queue *queue; /* NULL while the lane is retired */

    GArray *predictions;     /* NULL unless that is the product's type */
    struct daemon *daemon;   /* NULL unless the lab starts a server for the product */
    struct teacher *teacher; /* NULL unless the run teaches the product */
    bool uses_backend;       /* under any of the settings that it has had */
    bool recovered;
    GArray *to_revise;  /* of mail_id: trials that have waited since before these settings */
    bool claiming;      /* a claim is with the writer */
    unsigned recording; /* other jobs that are with the writer */
    uint64_t unsettled; /* of the trials that have begun */
    usec_t next_retry, next_deadline; /* lab clock; they may be early, never late */

    struct product_status health;
    bool our_fault; /* the latest attempt failed by the lab's own fault */

    GHashTable *unreached;   /* the mails that failed in a replay; NULL once it is reached */
    bool has_said_something; /* if only a refusal, or an answer that no condition reads */
    char *forbidden;         /* why a replay may send it no mail, or NULL */
    struct moment gave_up;
};

#define NEVER INT64_MAX

/* So that a heap of waiting trials holds up no 250. */
enum {
    CLAIM_MOST_TRIALS = 100,
    CLAIM_MOST_GIVEN = 5000, /* these send nothing, so a commit would be most of their cost */
};

struct fresh_trial {
    struct trial trial;
    struct attempt *draft; /* or NULL */
};

/* A writer's job that takes on the lane's next work. It runs on the writer's threads, so that
 * unpacking a large mail never holds up the loop. */
struct claim {
    settings_t *settings;
    const struct full_product *product;
    uint32_t run;
    uint16_t number;
    struct moment now;
    bool recover;        /* end the attempts that the lab's last stop left open */
    GArray *revise;      /* of mail_id: waiting trials to judge again, as the settings are new */
    GArray *fresh;       /* of struct fresh_trial: those to begin */
    struct room retries; /* for those that are due to begin */
    GArray *predictions;
    struct full_lane *owner; /* for the loop alone */

    /* Its results. */
    GQueue attempts;
    uint64_t settled;
    usec_t next_retry, next_deadline; /* by the lab clock, or NEVER */
};

/* A writer's job that records how an attempt ended. */
struct ending {
    struct full_lane *lane;
    settings_t *settings;
    const struct full_product *product;
    struct trial trial;
    struct full_event *event;
    struct full_row row;
    bool settled;
};

void full_lane_count_settled(struct full_lane *lane, uint64_t trials)
{
    lane->unsettled -= MIN(trials, lane->unsettled);
    runner_count_settled(lane->runner, trials);
}

static void write_ending(txn_t *txn, void *job)
{
    struct ending *ending = job;

    ending->settled =
        attempt_record(txn, ending->product, ending->trial, ending->event, &ending->row);
}

static void ending_written(bool stored, void *job)
{
    g_autofree struct ending *ending = job;
    struct full_lane *lane = ending->lane;

    lane->recording--;
    full_lane_count_settled(lane, stored && ending->settled);
    if (ending->row.wait == WAIT_RETRY)
        lane->next_retry = MIN(lane->next_retry, ending->row.due);
    else if (ending->row.wait == WAIT_RETURN)
        lane->next_deadline = MIN(lane->next_deadline, ending->row.due);
    runner_wake(lane->runner);
    g_free(ending->event);
    settings_unref(ending->settings);
}

/* The lab's own fault is told, but says nothing of whether the product is failing. */
static void note_health(struct full_lane *lane, const struct full_event *end, const char *failure)
{
    struct product_status *health = &lane->health;
    bool ours = end->result == SMTP_OUR_FAULT;

    if (!failure) {
        health->last_answer_at = end->at.wall;
    } else {
        g_snprintf(health->last_error, sizeof health->last_error, "%s%s", failure,
                   ours ? " (the lab's fault)" : "");
        if (end->at.wall - health->last_error_at > MINUTE || (ours && !lane->our_fault))
            log_warning("%s: %s", lane->product->name, health->last_error);
        health->last_error_at = end->at.wall;
    }
    if (!ours)
        health->failing = failure != NULL;
    lane->our_fault = ours;
}

static void note_reach(struct full_lane *lane, mail_id mail, const struct full_event *end,
                       bool failed)
{
    if (lane->unreached && !lane->forbidden && end->result == SMTP_OUR_FAULT &&
        end->code == CODE_FORBIDDEN)
        lane->forbidden = g_strdup(end->reply);
    if (!lane->unreached || end->result == SMTP_OUR_FAULT)
        return;
    lane->has_said_something |= end->answer.len > 0 || end->result != SMTP_NO_REPLY;
    bool is_mute = end->transport != TRANSPORT_SMTP && end->result == SMTP_NO_REPLY;
    if (failed && (end->step < SMTP_STEP_MAIL || is_mute))
        g_hash_table_add(lane->unreached, GUINT_TO_POINTER(mail));
    else
        g_clear_pointer(&lane->unreached, g_hash_table_unref);
}

static void on_ended(const struct attempt *attempt, const struct full_event *end, void *context)
{
    struct full_lane *lane = context;
    g_autofree char *failure = attempt_is_answered(end->result, end->step, end->origin_told)
                                   ? NULL
                                   : attempt_describe_end(end);
    struct ending *ending = g_new(struct ending, 1);

    *ending = (struct ending){ lane, settings_ref(lane->settings), lane->product->full,
                               attempt->trial, .event = full_event_copy(end) };
    note_health(lane, end, failure);
    note_reach(lane, attempt->trial.mail, end, failure != NULL);
    lane->recording++;
    if (!failure && courier_has_more(lane->courier))
        writer_defer(runner_writer(lane->runner), write_ending, ending_written, ending);
    else
        writer_submit(runner_writer(lane->runner), write_ending, ending_written, ending);
    runner_wake(lane->runner);
}

static void on_room(void *context)
{
    const struct full_lane *lane = context;

    runner_wake(lane->runner);
}

static usec_t first_due(txn_t *txn, const struct claim *claim, enum full_wait wait,
                        struct trial *trial)
{
    usec_t due;

    *trial = (struct trial){ claim->run, claim->number, 0 };
    return full_first_due(txn, claim->run, claim->number, wait, &trial->mail, &due) ? due : NEVER;
}

/* Those that the lab's last stop cut short. They are made again, and cost no retry. */
static void end_open_attempts(txn_t *txn, const struct claim *claim)
{
    struct full_event cut = {
        .kind = EVENT_ENDED, .at = claim->now, .result = SMTP_OUR_FAULT, .reply = "the lab stopped"
    };
    struct full_row row;

    for (struct trial trial; first_due(txn, claim, WAIT_REPLY, &trial) != NEVER;)
        attempt_record(txn, claim->product, trial, &cut, &row);
}

static void expire(txn_t *txn, struct claim *claim)
{
    struct trial trial;

    for (unsigned done = 0;; done++) {
        claim->next_deadline = first_due(txn, claim, WAIT_RETURN, &trial);
        if (claim->next_deadline > claim->now.clock || done == CLAIM_MOST_TRIALS)
            return;
        claim->settled += attempt_expire(txn, claim->product, trial, claim->now);
    }
}

/* Returns the size of the mail that is now in memory. */
static size_t begin(txn_t *txn, struct claim *claim, struct trial trial, struct attempt **draft)
{
    if (transport_is_given(claim->product->transport)) {
        claim->settled += given_record(txn, claim->settings, claim->product, claim->predictions,
                                       trial, claim->now);
        return 0;
    }
    struct attempt *attempt =
        attempt_begin(txn, claim->settings, claim->product, trial, claim->now, draft);

    if (!attempt)
        return 0;
    g_queue_push_tail(&claim->attempts, attempt);
    return g_bytes_get_size(attempt->content);
}

static void begin_retries(txn_t *txn, struct claim *claim)
{
    struct trial trial;

    for (struct room used = { 0 };; used.mails++) {
        claim->next_retry = first_due(txn, claim, WAIT_RETRY, &trial);
        if (claim->next_retry > claim->now.clock || used.mails == claim->retries.mails ||
            used.bytes >= claim->retries.bytes)
            return;
        used.bytes += begin(txn, claim, trial, &(struct attempt *){ NULL });
    }
}

/* Whatever goes wrong here, the claim meets it again, and deals with it. */
static void claim_prepare(txn_t *txn, void *job)
{
    const struct claim *claim = job;

    for (guint i = 0; i < claim->fresh->len && txn_check(txn, NULL); i++) {
        struct fresh_trial *fresh = &g_array_index(claim->fresh, struct fresh_trial, i);

        fresh->draft = attempt_draft(txn, claim->settings, claim->product, fresh->trial);
    }
}

/* Also settles the trials whose deadline has passed. */
static void claim_write(txn_t *txn, void *job)
{
    struct claim *claim = job;
    struct full_row row;

    g_queue_clear_full(&claim->attempts, (GDestroyNotify)attempt_free);
    claim->settled = 0;
    judging_note(txn, claim->run, claim->number, claim->product->fingerprint);
    if (claim->recover)
        end_open_attempts(txn, claim);
    for (guint i = 0; i < claim->revise->len; i++) {
        struct trial trial = { claim->run, claim->number,
                               g_array_index(claim->revise, mail_id, i) };

        claim->settled += attempt_record(txn, claim->product, trial, NULL, &row);
    }
    expire(txn, claim);
    begin_retries(txn, claim);
    for (guint i = 0; i < claim->fresh->len; i++) {
        struct fresh_trial *fresh = &g_array_index(claim->fresh, struct fresh_trial, i);

        begin(txn, claim, fresh->trial, &fresh->draft);
    }
}

static void claim_free(struct claim *claim)
{
    g_queue_clear_full(&claim->attempts, (GDestroyNotify)attempt_free);
    g_array_unref(claim->revise);
    g_array_unref(claim->fresh);
    g_clear_pointer(&claim->predictions, g_array_unref);
    settings_unref(claim->settings);
    g_free(claim);
}

static void claim_written(bool stored, void *job)
{
    struct claim *claim = job;
    struct full_lane *lane = claim->owner;

    lane->claiming = false;
    if (stored) {
        for (struct attempt *attempt; (attempt = g_queue_pop_head(&claim->attempts));) {
            lane->unsettled += attempt->is_first;
            courier_add(lane->courier, attempt);
        }
        full_lane_count_settled(lane, claim->settled);
        lane->next_retry = claim->next_retry;
        lane->next_deadline = claim->next_deadline;
        runner_wake(lane->runner);
    }
    claim_free(claim);
}

static void fresh_trial_clear(void *element)
{
    struct fresh_trial *fresh = element;

    g_clear_pointer(&fresh->draft, attempt_free);
}

static GArray *next_trials(const struct full_lane *lane, txn_t *txn, struct room room)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(struct fresh_trial));
    struct fresh_trial fresh = { 0 };

    g_array_set_clear_func(trials, fresh_trial_clear);
    for (size_t bytes = 0; trials->len < room.mails && bytes < room.bytes &&
                           teacher_next_trial(lane->teacher, lane->queue, txn, &fresh.trial);) {
        g_array_append_val(trials, fresh);
        bytes += mail_record_get(txn, fresh.trial.mail).size;
        g_free(txn_take_damage(txn)); /* the claim meets it again, and sets the trial aside */
    }
    return trials;
}

static GArray *next_to_revise(struct full_lane *lane)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    guint left = lane->to_revise->len - MIN(lane->to_revise->len, CLAIM_MOST_TRIALS);

    for (guint i = left; i < lane->to_revise->len; i++)
        g_array_append_val(mails, g_array_index(lane->to_revise, mail_id, i));
    g_array_set_size(lane->to_revise, left);
    return mails;
}

static struct room room_for_trials(const struct full_lane *lane, size_t most_bytes)
{
    if (!transport_is_given(lane->product->full->transport))
        return courier_room(lane->courier, most_bytes);
    return (struct room){ runner_run(lane->runner)->live ? CLAIM_MOST_TRIALS : CLAIM_MOST_GIVEN,
                          SIZE_MAX };
}

/* Nothing is sent until the waiting trials are revised, as some may have come back. Then a retry
 * goes before new mail, since its wait counts as the product's delay. */
static void claim_work(struct full_lane *lane, txn_t *txn, struct moment now, size_t most_bytes)
{
    bool revising = lane->to_revise->len > 0;
    struct room none = { 0 }, room = revising || teacher_holds_trials(lane->teacher)
                                         ? none
                                         : room_for_trials(lane, most_bytes);
    bool has_retry = room.mails > 0 && lane->next_retry <= now.clock;
    g_autoptr(GArray) fresh = next_trials(lane, txn, has_retry ? none : room);

    if (fresh->len == 0 && !revising && !has_retry && lane->next_deadline > now.clock)
        return;
    struct claim *claim = g_new(struct claim, 1);
    *claim =
        (struct claim){ .settings = settings_ref(lane->settings),
                        .product = lane->product->full,
                        .run = lane->run,
                        .number = lane->number,
                        .now = now,
                        .recover = !lane->recovered,
                        .revise = next_to_revise(lane),
                        .fresh = g_steal_pointer(&fresh),
                        .retries = has_retry ? room : none,
                        .predictions = lane->predictions ? g_array_ref(lane->predictions) : NULL,
                        .owner = lane };
    lane->claiming = lane->recovered = true;
    if (claim->fresh->len > 0 && courier_has_more(lane->courier))
        writer_prepare(runner_writer(lane->runner), claim_prepare, claim_write, claim_written,
                       claim);
    else
        writer_submit(runner_writer(lane->runner), claim_write, claim_written, claim);
}

/* What is due already is waiting for a commit or for room, and those wake the runner themselves. */
static void set_timer(struct full_lane *lane, struct moment now)
{
    usec_t due = MIN(lane->next_retry > now.clock ? lane->next_retry : NEVER,
                     lane->next_deadline > now.clock ? lane->next_deadline : NEVER);
    struct timeval delay = timeval_of(due - now.clock);

    if (due != NEVER)
        evtimer_add(lane->timer, &delay);
}

static bool is_idle(const struct full_lane *lane)
{
    return !lane->claiming && lane->recording == 0 && lane->to_revise->len == 0 &&
           courier_is_idle(lane->courier);
}

/* Whether mail has failed, and the product has never answered in this run. */
static bool has_only_failed(const struct full_lane *lane)
{
    return lane->unreached && g_hash_table_size(lane->unreached) > 0 &&
           !lane->health.last_answer_at && !lane->has_said_something;
}

static bool seems_dead(const struct full_lane *lane, txn_t *txn, struct moment now)
{
    guint failed = lane->unreached ? g_hash_table_size(lane->unreached) : 0;

    if (failed >= MOST_UNREACHED)
        return true;
    if (failed == 0 || !is_idle(lane) || (!lane->teacher && queue_length(lane->queue, txn) > 0))
        return false;
    return lane->next_retry == NEVER ? has_only_failed(lane)
                                     : lane->next_retry - now.clock > LONGEST_WAIT_UNREACHED;
}

static void write_reopening(txn_t *txn, void *job)
{
    const struct full_lane *lane = job;
    struct full_event reopened = { .kind = EVENT_REOPENED, .at = lane->gave_up };
    struct full_row row;
    GHashTableIter mails;

    g_hash_table_iter_init(&mails, lane->unreached);
    for (void *mail; g_hash_table_iter_next(&mails, &mail, NULL);)
        attempt_record(txn, lane->product->full,
                       (struct trial){ lane->run, lane->number, GPOINTER_TO_UINT(mail) }, &reopened,
                       &row);
}

static void reopening_written(G_GNUC_UNUSED bool stored, void *job)
{
    struct full_lane *lane = job;

    lane->recording--;
    runner_wake(lane->runner);
}

/* The likely cause is a wrong address or a filter that was not started, so the trials that failed
 * begin afresh when the run is resumed. */
static void give_up(struct full_lane *lane, struct moment now)
{
    GError *error = NULL;

    fail(&error,
         "%s cannot be reached (%s). Nothing is held against it; mend that, and run again to go on",
         lane->product->name, lane->health.last_error);
    runner_fail_in_the_end(lane->runner, error);
    full_lane_retire(lane);
    lane->gave_up = now;
    lane->recording++;
    writer_submit(runner_writer(lane->runner), write_reopening, reopening_written, lane);
}

/* From the store itself, as rescore may have changed it from outside. */
static bool find_due_work(struct full_lane *lane, txn_t *txn)
{
    usec_t retry = NEVER, deadline = NEVER;
    mail_id mail;

    full_first_due(txn, lane->run, lane->number, WAIT_RETRY, &mail, &retry);
    full_first_due(txn, lane->run, lane->number, WAIT_RETURN, &mail, &deadline);
    lane->next_retry = MIN(lane->next_retry, retry);
    lane->next_deadline = MIN(lane->next_deadline, deadline);
    return retry != NEVER || deadline != NEVER;
}

static bool has_work(struct full_lane *lane, txn_t *txn)
{
    return !teacher_is_finished(lane->teacher) ||
           teacher_trials_left(lane->teacher, lane->queue, txn) > 0 || find_due_work(lane, txn);
}

static void leave_out(struct full_lane *lane, const char *cause)
{
    GError *error = NULL;

    fail(&error, "%s: %s. Nothing is held against it; mend that, and run again to go on",
         lane->product->name, cause);
    runner_fail_in_the_end(lane->runner, error);
    full_lane_retire(lane);
    full_lane_stop(lane);
}

/* A replay goes on without a daemon that does not start. serve tries again, while the mail waits.
 */
static void on_daemon_changed(void *context)
{
    struct full_lane *lane = context;
    const char *failure = daemon_failure(lane->daemon);

    runner_wake(lane->runner);
    if (!failure)
        return;
    lane->health.failing = true;
    lane->health.last_error_at = wall_now();
    g_strlcpy(lane->health.last_error, "its daemon did not start", sizeof lane->health.last_error);
    if (runner_run(lane->runner)->live)
        log_warning("%s: %s", lane->product->name, failure);
    else
        leave_out(lane, failure);
}

void full_lane_pump(struct full_lane *lane, txn_t *txn, size_t most_bytes)
{
    struct moment now = lab_clock_read(runner_clock(lane->runner));

    if (lane->queue && !daemon_is_ready(lane->daemon) &&
        (runner_run(lane->runner)->live || !courier_is_idle(lane->courier) || has_work(lane, txn)))
        daemon_need(lane->daemon);
    if (lane->queue && lane->forbidden)
        leave_out(lane, lane->forbidden);
    courier_pump(lane->courier);
    /* A trial that is begun afresh must not find its label known. */
    if (!has_only_failed(lane))
        teacher_pump(lane->teacher, txn);
    if (lane->queue && seems_dead(lane, txn, now)) {
        if (is_idle(lane))
            give_up(lane, now);
    } else if (lane->queue && !lane->claiming) {
        claim_work(lane, txn, now, most_bytes);
    }
    set_timer(lane, now);
}

struct full_lane *full_lane_new(struct runner *runner, txn_t *txn, uint16_t product)
{
    uint32_t run = runner_run(runner)->number;
    struct full_lane *lane = g_new(struct full_lane, 1);
    struct courier_options options = { runner_base(runner), runner_clock(runner), .ended = on_ended,
                                       .has_room = on_room, .context = lane };

    *lane = (struct full_lane){ .runner = runner,
                                .run = run,
                                .number = product,
                                .courier = courier_new(&options),
                                .timer = runner_alarm_new(runner),
                                .to_revise = full_list_waiting(txn, run, product),
                                .health = status_get(txn, run, product) };
    lane->unsettled = lane->to_revise->len;
    if (!runner_run(runner)->live)
        lane->unreached = g_hash_table_new(NULL, NULL);
    return lane;
}

uint16_t full_lane_product(const struct full_lane *lane)
{
    return lane->number;
}

static bool has_begun(txn_t *txn, struct trial trial)
{
    struct full_row row;

    return full_row_get(txn, trial, &row);
}

/* A file of predictions may have changed, so a replay looks at each of its trials again. */
static bool is_never_done(G_GNUC_UNUSED txn_t *txn, G_GNUC_UNUSED struct trial trial)
{
    return false;
}

static struct queue *lane_queue_new(const struct full_lane *lane, txn_t *txn)
{
    bool is_given = transport_is_given(lane->product->full->transport);

    return queue_new(lane->runner, txn, lane->product, is_given ? QUEUE_BY_ID : QUEUE_SHUFFLED,
                     lane->predictions && !runner_run(lane->runner)->live ? is_never_done
                                                                          : has_begun);
}

static bool load_predictions(struct full_lane *lane, txn_t *txn, const struct product *product,
                             GError **error)
{
    GError *loss = NULL;
    uint64_t unused = 0;

    g_clear_pointer(&lane->predictions, g_array_unref);
    if (product->full->transport != TRANSPORT_PREDICTIONS)
        return true;
    lane->predictions = predictions_load(txn, product, &unused, error);
    if (lane->predictions && unused > 0) {
        fail(&loss, "product %s: rows that could not be used: %" PRIu64, product->name, unused);
        runner_fail_in_the_end(lane->runner, loss);
    }
    return lane->predictions != NULL;
}

void full_lane_retire(struct full_lane *lane)
{
    g_clear_pointer(&lane->queue, queue_free);
}

bool full_lane_is_retired(const struct full_lane *lane)
{
    return !lane->queue;
}

bool full_lane_uses_backend(const struct full_lane *lane)
{
    return lane->uses_backend;
}

/* A reload leaves a daemon running unless its settings have changed. */
static bool configure_daemon(struct full_lane *lane, const struct product *product,
                             const char *state, GError **error)
{
    struct daemon_options options = { runner_base(lane->runner), runner_settings(lane->runner),
                                      state, on_daemon_changed, lane };
    g_autoptr(recipe_t) recipe = NULL;

    if (product->full->daemon.kind != DAEMON_NONE &&
        !(recipe = recipe_new(options.settings, product, runner_run(lane->runner)->live, error)))
        return false;
    if (recipe && daemon_fits(lane->daemon, recipe))
        return true;
    g_clear_pointer(&lane->daemon, daemon_unref);
    return !recipe || (lane->daemon = daemon_new(g_steal_pointer(&recipe), &options, error));
}

bool full_lane_configure(struct full_lane *lane, txn_t *txn, const struct product *product,
                         GError **error)
{
    settings_t *settings = runner_settings(lane->runner);

    g_autofree char *state = memory_folder(settings, runner_run(lane->runner), lane->number);

    full_lane_retire(lane);
    if (!configure_daemon(lane, product, state, error) ||
        (!lane->teacher &&
         !teacher_new(lane->runner, txn, product, state, lane->daemon, &lane->teacher, error)) ||
        !load_predictions(lane, txn, product, error) ||
        !courier_configure(lane->courier, settings, product, state, lane->daemon, error))
        return false;
    lane->uses_backend |= backend_is_used_by(product);
    settings_unref(lane->settings);
    lane->settings = settings_ref(settings);
    lane->product = product;
    lane->queue = lane_queue_new(lane, txn);
    g_array_unref(lane->to_revise);
    lane->to_revise = full_list_waiting(txn, lane->run, lane->number);
    lane->next_retry = lane->next_deadline = 0; /* the first claim finds out */
    return true;
}

bool full_lane_is_finished(struct full_lane *lane, txn_t *txn)
{
    return is_idle(lane) &&
           (full_lane_is_retired(lane) || (!has_work(lane, txn) && !has_only_failed(lane)));
}

bool full_lane_is_waiting(const struct full_lane *lane)
{
    return lane->queue && lane->unsettled > 0;
}

void full_lane_status(struct full_lane *lane, txn_t *txn, struct product_status *status)
{
    if (!find_due_work(lane, txn) && is_idle(lane))
        lane->unsettled = 0; /* rescore may have settled some */
    *status = lane->health;
    status->backlog_kind = lane->queue ? BACKLOG_WHOLE : BACKLOG_PART;
    status->backlog =
        lane->unsettled + (lane->queue ? teacher_trials_left(lane->teacher, lane->queue, txn) : 0);
}

void full_lane_stop(struct full_lane *lane)
{
    courier_stop(lane->courier);
    teacher_stop(lane->teacher);
}

void full_lane_free(struct full_lane *lane)
{
    courier_free(lane->courier);
    teacher_free(lane->teacher);
    daemon_unref(lane->daemon);
    queue_free(lane->queue);
    g_array_unref(lane->to_revise);
    g_clear_pointer(&lane->unreached, g_hash_table_unref);
    g_clear_pointer(&lane->predictions, g_array_unref);
    g_free(lane->forbidden);
    event_free(lane->timer);
    settings_unref(lane->settings);
    g_free(lane);
}
