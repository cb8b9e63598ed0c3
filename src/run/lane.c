/* lane.c - claim, send, record. Lanes share nothing, so a slow product holds up no other. */
#include "run/lane.h"

#include "base/log.h"
#include "relay/sender.h"
#include "run/claim.h"
#include "run/queue.h"

enum {
    DEFAULT_CONCURRENCY = 4
};

/* Attempts are put on record ahead of a free connection only if they will go out within this. */
#define AHEAD (200 * MILLISECOND)
#define PAUSE_AFTER_OWN_FAULT SECOND

struct lane {
    struct runner *runner;
    struct lab_clock *clock;
    uint16_t number;
    settings_t *settings;
    const struct product *product;
    struct queue *queue; /* NULL if the product has left the settings */
    struct smtp_sender *sender;
    struct event *timer;

    bool claiming;
    GQueue ready;   /* of struct attempt */
    GQueue sending; /* of struct delivery */
    unsigned recording;
    uint64_t unsettled; /* of those begun */

    usec_t next_retry, next_deadline; /* lab clock; they may be early, never late */
    usec_t next_send;                 /* steady */
    usec_t last_took;
    struct product_status status;
    bool our_fault; /* the latest attempt failed for the lab's own want */
};

struct delivery {
    GList link;
    struct lane *lane;
    struct smtp_sender *sender;
    struct trial trial;
    bool is_last;
    struct moment started;
};

struct ending {
    struct lane *lane;
    settings_t *settings;
    const struct full_product *product;
    struct trial trial;
    struct full_event event; /* owns its reply and its text */
    struct full_row row;
    bool settled;
};

struct moment runner_moment(const struct runner *runner, struct lab_clock *clock)
{
    return lab_clock_read(clock, steady_now(), runner->paused, runner->troubles);
}

static unsigned concurrency(const struct lane *lane)
{
    return lane->product->concurrency ? lane->product->concurrency : DEFAULT_CONCURRENCY;
}

static void count_settled(struct lane *lane, uint64_t trials)
{
    lane->unsettled -= MIN(trials, lane->unsettled);
    runner_count_settled(lane->runner, trials);
}

void lane_count_settled(struct lane *lane)
{
    count_settled(lane, 1);
}

static void write_ending(txn_t *txn, void *job)
{
    struct ending *ending = job;

    ending->settled =
        attempt_end(txn, ending->product, ending->trial, &ending->event, &ending->row);
}

static void ending_written(bool stored, void *job)
{
    g_autofree struct ending *ending = job;
    struct lane *lane = ending->lane;

    lane->recording--;
    count_settled(lane, stored && ending->settled);
    if (ending->row.wait == WAIT_RETRY)
        lane->next_retry = MIN(lane->next_retry, ending->row.due);
    else if (ending->row.wait == WAIT_RETURN)
        lane->next_deadline = MIN(lane->next_deadline, ending->row.due);
    runner_wake(lane->runner);
    g_free((char *)ending->event.reply);
    g_free((char *)ending->event.text.data);
    settings_unref(ending->settings);
}

static void note_health(struct lane *lane, const struct full_event *end)
{
    struct product_status *status = &lane->status;
    bool ours = end->result == SMTP_OUR_FAULT;
    bool failed = end->result != SMTP_ACCEPTED &&
                  !attempt_is_rejection(end->result, end->step, end->origin_told);

    if (!failed) {
        status->last_answer_at = end->at.wall;
    } else {
        g_autofree char *code = end->code ? g_strdup_printf("%d ", end->code) : g_strdup("");

        g_snprintf(status->last_error, sizeof status->last_error, "%s: %s%s",
                   smtp_step_words[end->step], code, end->reply);
        if (end->at.wall - status->last_error_at > MINUTE || (ours && !lane->our_fault))
            log_warning("%s: %s", lane->product->name, status->last_error);
        status->last_error_at = end->at.wall;
    }
    status->failing = failed;
    lane->our_fault = ours;
}

static struct full_event describe_end(const struct delivery *delivery,
                                      const struct smtp_attempt *sent)
{
    struct moment now = runner_moment(delivery->lane->runner, delivery->lane->clock);
    struct full_event end = {
        .kind = EVENT_ENDED,
        .at = now,
        .text = { g_memdup2(sent->transcript.data, sent->transcript.len), sent->transcript.len },
        .took = now.clock - delivery->started.clock,
        .result = sent->result,
        .step = sent->step,
        .code = sent->code,
        .reply = g_strdup(sent->text),
        .origin_told = sent->origin_told,
    };

    /* A proxy passes on our own 451, and any product gives up on a lab that stands still. */
    end.spans_outage = now.session != delivery->started.session;
    if (end.spans_outage && (end.result == SMTP_DEFERRED || end.result == SMTP_NO_REPLY))
        end.result = SMTP_OUR_FAULT;
    end.last_try = delivery->is_last && end.result != SMTP_OUR_FAULT;
    return end;
}

static void drop_if_unused(struct lane *lane, struct smtp_sender *sender)
{
    for (GList *link = lane->sending.head; link && sender != lane->sender; link = link->next)
        if (((const struct delivery *)link->data)->sender == sender)
            return;
    if (sender != lane->sender)
        smtp_sender_free(sender);
}

static void send_ready(struct lane *lane);

static void on_sent(const struct smtp_attempt *sent, void *context)
{
    g_autofree struct delivery *delivery = context;
    struct lane *lane = delivery->lane;
    struct ending *ending = g_new(struct ending, 1);

    *ending = (struct ending){ lane, settings_ref(lane->settings), lane->product->full,
                               delivery->trial, .event = describe_end(delivery, sent) };
    note_health(lane, &ending->event);
    lane->last_took = ending->event.took;
    if (sent->result == SMTP_OUR_FAULT)
        lane->next_send = steady_now() + PAUSE_AFTER_OWN_FAULT;
    lane->recording++;
    writer_submit(lane->runner->writer, write_ending, ending_written, ending);

    g_queue_unlink(&lane->sending, &delivery->link);
    drop_if_unused(lane, delivery->sender);
    send_ready(lane);
    runner_wake(lane->runner);
}

static void send_attempt(struct lane *lane, const struct attempt *attempt)
{
    const copy_plan_t *plan = attempt->plan;
    struct delivery *delivery = g_new(struct delivery, 1);
    struct smtp_outgoing mail = { plan->sender, (const char *[]){ plan->recipient, NULL },
                                  &plan->origin, span_of(attempt->stamp), attempt->content };

    *delivery = (struct delivery){ { .data = delivery }, lane,
                                   lane->sender,         attempt->trial,
                                   attempt->is_last,     runner_moment(lane->runner, lane->clock) };
    g_queue_push_tail_link(&lane->sending, &delivery->link);
    smtp_sender_send(lane->sender, &mail, on_sent, delivery);
}

static void send_ready(struct lane *lane)
{
    while (lane->ready.length > 0 && lane->sending.length < concurrency(lane) &&
           !lane->runner->paused && !lane->runner->stopping && steady_now() >= lane->next_send) {
        struct attempt *attempt = g_queue_pop_head(&lane->ready);

        lane->next_send = steady_now() + lane->product->full->interval;
        send_attempt(lane, attempt);
        attempt_free(attempt);
    }
}

static void claim_written(bool stored, void *job)
{
    struct claim *claim = job;
    struct lane *lane = claim->owner;

    lane->claiming = false;
    if (stored) {
        for (struct attempt *attempt; (attempt = g_queue_pop_head(&claim->attempts));) {
            lane->unsettled += attempt->is_first;
            g_queue_push_tail(&lane->ready, attempt);
        }
        count_settled(lane, claim->vanished);
        lane->next_retry = claim->next_retry;
        lane->next_deadline = claim->next_deadline;
        send_ready(lane);
        runner_wake(lane->runner);
    }
    claim_free(claim);
}

static unsigned room_to_claim(const struct lane *lane)
{
    usec_t interval = lane->product->full->interval;
    int64_t ready = lane->ready.length;
    int64_t room = (int64_t)concurrency(lane) * (lane->last_took < AHEAD ? 2 : 1) -
                   lane->sending.length - ready;

    if (lane->next_send - steady_now() > AHEAD)
        return 0;
    if (interval > 0)
        room = MIN(room, 1 + AHEAD / interval - ready);
    return MAX(room, 0);
}

/* A retry goes before new mail, since its wait counts as the product's delay. */
static void claim_work(struct lane *lane, txn_t *txn, struct moment now)
{
    unsigned room = room_to_claim(lane);
    unsigned retries = lane->next_retry <= now.clock ? room : 0;
    struct trial trial;
    bool has_fresh = room > retries && queue_next(lane->queue, txn, &trial);

    if (!has_fresh && retries == 0 && lane->next_deadline > now.clock)
        return;
    struct claim *claim = g_new(struct claim, 1);
    *claim = (struct claim){ settings_ref(lane->settings),
                             lane->product->full,
                             lane->runner->run->number,
                             lane->number,
                             now,
                             g_array_new(FALSE, FALSE, sizeof trial),
                             retries,
                             .owner = lane };
    for (; has_fresh; has_fresh = claim->fresh->len < room && queue_next(lane->queue, txn, &trial))
        g_array_append_val(claim->fresh, trial);
    lane->claiming = true;
    writer_submit(lane->runner->writer, claim_write, claim_written, claim);
}

static usec_t sooner(usec_t wait, usec_t other)
{
    return other > 0 ? MIN(wait, other) : wait;
}

/* What is due already is waiting for a commit or a connection, and the end of those wakes us. */
static void set_timer(struct lane *lane, struct moment now)
{
    usec_t until_send = lane->next_send - steady_now();
    usec_t wait =
        sooner(sooner(HOUR, lane->next_retry - now.clock), lane->next_deadline - now.clock);

    if (lane->ready.length > 0 && lane->sending.length < concurrency(lane))
        until_send = MAX(until_send, 1);
    wait = sooner(sooner(wait, until_send), until_send - AHEAD / 2);
    if (wait < HOUR) {
        struct timeval delay = timeval_of(wait);

        evtimer_add(lane->timer, &delay);
    }
}

void lane_pump(struct lane *lane, txn_t *txn)
{
    struct moment now = runner_moment(lane->runner, lane->clock);

    send_ready(lane);
    if (lane->queue && !lane->claiming)
        claim_work(lane, txn, now);
    set_timer(lane, now);
}

struct lane *lane_new(struct runner *runner, struct lab_clock *clock, uint16_t product)
{
    struct lane *lane = g_new(struct lane, 1);

    *lane = (struct lane){ runner, clock, product, .last_took = AHEAD };
    lane->timer = runner_alarm_new(runner);
    return lane;
}

uint16_t lane_product(const struct lane *lane)
{
    return lane->number;
}

static bool has_begun(txn_t *txn, struct trial trial)
{
    struct full_row row;

    return full_row_get(txn, trial, &row);
}

bool lane_configure(struct lane *lane, txn_t *txn, const struct product *product, GError **error)
{
    struct runner *runner = lane->runner;
    struct smtp_sender *old = lane->sender;

    g_clear_pointer(&lane->queue, queue_free);
    if (!product)
        return true;
    struct smtp_sender *sender = product_sender_new(runner->base, product, error);
    if (!sender)
        return false;
    lane->sender = sender;
    drop_if_unused(lane, old);
    if (!lane->settings) {
        lane->status = status_get(txn, runner->run->number, lane->number);
        lane->unsettled = full_count_waiting(txn, runner->run->number, lane->number);
    }
    settings_unref(lane->settings);
    lane->settings = settings_ref(runner->settings);
    lane->product = product;
    lane->queue = queue_new(runner, txn, product, QUEUE_SHUFFLED, has_begun);
    lane->next_retry = lane->next_deadline = 0; /* the first claim finds out */
    return true;
}

/* From the store itself, as rescore may have changed it from outside. */
static bool find_due_work(struct lane *lane, txn_t *txn)
{
    usec_t retry = NEVER, deadline = NEVER;
    mail_id mail;

    full_first_due(txn, lane->runner->run->number, lane->number, WAIT_RETRY, &mail, &retry);
    full_first_due(txn, lane->runner->run->number, lane->number, WAIT_RETURN, &mail, &deadline);
    lane->next_retry = MIN(lane->next_retry, retry);
    lane->next_deadline = MIN(lane->next_deadline, deadline);
    return retry != NEVER || deadline != NEVER;
}

bool lane_is_finished(struct lane *lane, txn_t *txn)
{
    return !lane->claiming && lane->ready.length == 0 && lane->sending.length == 0 &&
           lane->recording == 0 && queue_length(lane->queue, txn) == 0 && !find_due_work(lane, txn);
}

bool lane_is_waiting(const struct lane *lane)
{
    return lane->unsettled > 0;
}

void lane_status(struct lane *lane, txn_t *txn, struct product_status *status)
{
    find_due_work(lane, txn);
    *status = lane->status;
    status->backlog = lane->unsettled + (lane->queue ? queue_length(lane->queue, txn) : 0);
}

/* The next start finds these attempts open, and makes them again. */
void lane_stop(struct lane *lane)
{
    for (GList *link; (link = g_queue_pop_head_link(&lane->sending));) {
        g_autofree struct delivery *delivery = link->data;

        drop_if_unused(lane, delivery->sender);
    }
    g_clear_pointer(&lane->sender, smtp_sender_free);
}

void lane_free(struct lane *lane)
{
    g_queue_clear_full(&lane->ready, (GDestroyNotify)attempt_free);
    queue_free(lane->queue);
    event_free(lane->timer);
    settings_unref(lane->settings);
    g_free(lane);
}
