/* courier.c - an attempt waits in the ready queue, and then is a delivery until it ends. */
#include "relay/courier.h"

#include "relay/judge.h"
#include "relay/transport/transport.h"
#include "relay/window.h"

enum {
    MOST_AHEAD = 128, /* attempts, unless the concurrency is more */
};

/* Attempts are taken on ahead of a free connection only if they will go out within this. */
#define AHEAD (200 * MILLISECOND)
#define PAUSE_AFTER_OWN_FAULT SECOND

/* After an answer, the product may go on counting that connection against its limit for this long:
 * we keep it open for more mail, and the product then takes a moment to see it close. */
#define CLOSING_TIME (3 * SECOND)
#define PAUSE_FOR_CLOSING (200 * MILLISECOND)

/* An open transport. One of earlier settings lasts as long as its deliveries. */
struct route {
    const struct transport_ops *ops;
    void *transport;
    settings_t *settings;
    const struct product *product;
    char *state;
    struct daemon *daemon; /* or NULL */
    unsigned deliveries;
};

struct courier {
    struct courier_options options;
    struct event *timer;
    struct route *route; /* the one in use; NULL once stopped */
    GPtrArray *routes;

    GQueue ready;   /* of struct attempt */
    GQueue sending; /* of struct delivery, oldest first */
    size_t bytes;   /* of the mail in those two */

    usec_t next_send; /* steady */
    usec_t last_took;
    struct window window;
    usec_t answered_at; /* steady; 0 before the first answer */
};

struct delivery {
    GList link;
    struct courier *courier;
    struct route *route;
    struct attempt *attempt;
    struct transport_mail mail;
    struct moment started;
    usec_t started_at;        /* steady, as is the next */
    usec_t other_answered_at; /* when the product first answered another mail meanwhile, or 0 */
    bool had_company;         /* another was open when it began */
};

static usec_t now_of(const struct courier *courier)
{
    return lab_clock_steady(courier->options.clock);
}

static usec_t capped(const struct courier *courier, usec_t time)
{
    return courier->options.longest_wait ? MIN(time, courier->options.longest_wait) : time;
}

static usec_t interval(const struct courier *courier)
{
    return capped(courier, courier->route->product->full->interval);
}

static void route_free(void *object)
{
    g_autofree struct route *route = object;

    if (route->transport)
        route->ops->close(route->transport);
    daemon_unref(route->daemon);
    settings_unref(route->settings);
    g_free(route->state);
}

static void close_unused_routes(struct courier *courier)
{
    for (guint i = courier->routes->len; i-- > 0;) {
        const struct route *route = courier->routes->pdata[i];

        if (route != courier->route && route->deliveries == 0)
            g_ptr_array_remove_index(courier->routes, i);
    }
}

/* A server with few workers greets a connection only when the lab's others have let one go. */
static usec_t time_behind_others(const struct delivery *delivery, const struct transport_end *sent)
{
    bool queued = delivery->other_answered_at && delivery->other_answered_at <= sent->greeted_at;

    return queued ? sent->greeted_at - delivery->started_at : 0;
}

static struct full_event describe_end(const struct delivery *delivery,
                                      const struct transport_end *sent)
{
    struct moment now = lab_clock_read(delivery->courier->options.clock);
    struct full_event end = {
        .kind = EVENT_ENDED,
        .at = now,
        .text = sent->transcript,
        .took = MAX(now.clock - delivery->started.clock - time_behind_others(delivery, sent), 0),
        .result = sent->result,
        .step = sent->step,
        .code = sent->code,
        .reply = sent->reply,
        .origin_told = sent->origin_told,
        .spans_outage = now.session != delivery->started.session,
        .answer = sent->answer,
        .transport = sent->transport,
        .discarded = sent->discarded,
    };

    /* A proxy passes on our own 451, and any product gives up on a lab that stands still. */
    if (end.spans_outage && (end.result == SMTP_DEFERRED || end.result == SMTP_NO_REPLY))
        end.result = SMTP_OUR_FAULT;
    end.last_try = delivery->attempt->is_last && end.result != SMTP_OUR_FAULT;
    return end;
}

static void pause_sending(struct courier *courier, usec_t time)
{
    courier->next_send = MAX(courier->next_send, now_of(courier) + time);
}

static bool is_answer(const struct transport_end *sent)
{
    return attempt_is_answered(sent->result, sent->step, sent->origin_told);
}

/* Whether the lab's own connections, and not this mail, may be why the product turned it away.
 * A mail that goes out alone has no such excuse, so this cannot hold for ever. */
static bool was_crowded_out(const struct delivery *delivery, const struct transport_end *sent)
{
    const struct courier *courier = delivery->courier;
    bool in_company = delivery->had_company || courier->sending.length > 0;
    bool follows_closely =
        courier->answered_at && delivery->started_at - courier->answered_at < CLOSING_TIME;

    if (is_answer(sent) || sent->result == SMTP_OUR_FAULT)
        return false;
    if (sent->step > SMTP_STEP_HELO || sent->origin_told)
        return in_company && sent->result == SMTP_DEFERRED &&
               (sent->code == 421 || strcasestr(sent->reply, "connections"));
    /* A product that hangs for all is not helped by fewer connections. */
    if (sent->result == SMTP_NO_REPLY && strcasestr(sent->reply, "timed out"))
        return delivery->other_answered_at != 0;
    return in_company || follows_closely;
}

/* Whether the lab's own daemon may have died of something other than this mail. That excuse ends
 * when the mail has twice been alone with it. */
static bool met_dead_daemon(const struct delivery *delivery, const struct transport_end *sent)
{
    struct attempt *attempt = delivery->attempt;

    if (!daemon_may_have_died(delivery->route->daemon, sent))
        return false;
    if (delivery->had_company || delivery->courier->sending.length > 0)
        return true;
    attempt->was_resent = !attempt->was_resent;
    return attempt->was_resent;
}

/* The attempt goes on, so no retry is used, and its time starts again with its next delivery. */
static void back_off(struct courier *courier, struct attempt *attempt)
{
    window_narrow(&courier->window, courier->sending.length);
    if (courier->sending.length == 0)
        pause_sending(courier, PAUSE_FOR_CLOSING);
    g_queue_push_head(&courier->ready, attempt);
}

static void note_answer(struct courier *courier)
{
    courier->answered_at = now_of(courier);
    window_note_answer(&courier->window);
    for (GList *link = courier->sending.tail; link; link = link->prev) {
        struct delivery *other = link->data;

        if (other->other_answered_at)
            break; /* all older ones have it set too */
        other->other_answered_at = now_of(courier);
    }
}

static void end_attempt(const struct delivery *delivery, const struct transport_end *sent)
{
    struct courier *courier = delivery->courier;
    struct full_event end = describe_end(delivery, sent);

    courier->last_took = end.took;
    courier->bytes -= g_bytes_get_size(delivery->attempt->content);
    if (sent->result == SMTP_OUR_FAULT)
        pause_sending(courier, PAUSE_AFTER_OWN_FAULT);
    if (is_answer(sent))
        note_answer(courier);
    courier->options.ended(delivery->attempt, &end, courier->options.context);
    attempt_free(delivery->attempt);
}

static void send_ready(struct courier *courier);

static void on_sent(const struct transport_end *sent, void *context)
{
    g_autofree struct delivery *delivery = context;
    struct courier *courier = delivery->courier;

    g_queue_unlink(&courier->sending, &delivery->link);
    delivery->route->deliveries--;
    if (met_dead_daemon(delivery, sent) || was_crowded_out(delivery, sent))
        back_off(courier, delivery->attempt);
    else
        end_attempt(delivery, sent);
    send_ready(courier);
}

static void deliver(struct courier *courier, struct attempt *attempt)
{
    struct route *route = courier->route;
    struct delivery *delivery = g_new(struct delivery, 1);

    *delivery = (struct delivery){
        .link.data = delivery,
        .courier = courier,
        .route = route,
        .attempt = attempt,
        .mail = attempt_mail(attempt),
        .started = lab_clock_read(courier->options.clock),
        .started_at = now_of(courier),
        .had_company = courier->sending.length > 0,
    };
    route->deliveries++;
    g_queue_push_tail_link(&courier->sending, &delivery->link);
    route->ops->send(route->transport, &delivery->mail, on_sent, delivery);
}

static bool waits_only_for_its_pace(const struct courier *courier)
{
    return courier->ready.length > 0 && courier->sending.length < courier->window.size &&
           !lab_clock_is_held(courier->options.clock) && daemon_is_ready(courier->route->daemon);
}

static void send_ready(struct courier *courier)
{
    if (!courier->route)
        return;
    while (waits_only_for_its_pace(courier) && now_of(courier) >= courier->next_send) {
        courier->next_send = now_of(courier) + interval(courier);
        deliver(courier, g_queue_pop_head(&courier->ready));
    }

    usec_t until_send = courier->next_send - now_of(courier);
    usec_t until_room = until_send - AHEAD / 2;
    struct timeval delay = timeval_of(until_room > 0 ? until_room : MAX(until_send, 0));
    if (until_room > 0 || waits_only_for_its_pace(courier))
        evtimer_add(courier->timer, &delay);
}

void courier_pump(struct courier *courier)
{
    close_unused_routes(courier);
    send_ready(courier);
}

static void on_timer(G_GNUC_UNUSED int none, G_GNUC_UNUSED short what, void *context)
{
    struct courier *courier = context;

    send_ready(courier);
    if (courier->options.has_room)
        courier->options.has_room(courier->options.context);
}

struct room courier_room(const struct courier *courier, size_t most_bytes)
{
    int64_t ready = courier->ready.length;
    int64_t at_once = courier->window.size;
    int64_t ahead = MIN(AHEAD / (courier->last_took + 1) * at_once, MAX(at_once, MOST_AHEAD));
    int64_t mails = at_once + ahead - courier->sending.length - ready;

    /* It is filled up when half is gone, so that many attempts share a commit. */
    if (ready > ahead / 2 || !daemon_is_ready(courier->route->daemon))
        return (struct room){ 0 };
    if (interval(courier) > 0)
        mails = MIN(mails, 1 + AHEAD / interval(courier) - ready);
    if (mails <= 0 || courier->bytes >= most_bytes || courier->next_send - now_of(courier) > AHEAD)
        return (struct room){ 0 };
    return (struct room){ mails, most_bytes - courier->bytes };
}

void courier_add(struct courier *courier, struct attempt *attempt)
{
    if (!courier->route) {
        attempt_free(attempt);
        return;
    }
    courier->bytes += g_bytes_get_size(attempt->content);
    g_queue_push_tail(&courier->ready, attempt);
    send_ready(courier);
}

struct courier *courier_new(const struct courier_options *options)
{
    struct courier *courier = g_new(struct courier, 1);

    *courier = (struct courier){ .options = *options,
                                 .timer = evtimer_new(options->base, on_timer, courier),
                                 .routes = g_ptr_array_new_with_free_func(route_free),
                                 .last_took = AHEAD };
    return courier;
}

bool courier_configure(struct courier *courier, settings_t *settings, const struct product *product,
                       const char *state, struct daemon *daemon, GError **error)
{
    usec_t timeout =
        product->timeout ? capped(courier, product->timeout) : courier->options.longest_wait;
    unsigned most = product_concurrency(product);
    struct route *route = g_new(struct route, 1);

    *route = (struct route){ .ops = transport_of(product->full),
                             .settings = settings_ref(settings),
                             .product = product,
                             .state = g_strdup(state),
                             .daemon = daemon_ref(daemon) };
    route->transport = route->ops->open(
        &(struct transport_options){ courier->options.base, settings,
                                     daemon_product(daemon, product), timeout, route->state },
        error);
    if (!route->transport) {
        g_prefix_error(error, "product %s: ", product->name);
        route_free(route);
        return false;
    }
    g_ptr_array_add(courier->routes, route);
    courier->route = route;
    if (courier->window.most != most)
        courier->window = window_new(most);
    close_unused_routes(courier);
    courier->next_send = MIN(courier->next_send, now_of(courier) + interval(courier));
    return true;
}

bool courier_has_more(const struct courier *courier)
{
    return courier->ready.length > 0;
}

bool courier_is_idle(const struct courier *courier)
{
    return courier->ready.length == 0 && courier->sending.length == 0;
}

void courier_stop(struct courier *courier)
{
    courier->route = NULL;
    g_ptr_array_set_size(courier->routes, 0);
    for (GList *link; (link = g_queue_pop_head_link(&courier->sending));) {
        g_autofree struct delivery *delivery = link->data;

        attempt_free(delivery->attempt);
    }
    g_queue_clear_full(&courier->ready, (GDestroyNotify)attempt_free);
}

void courier_free(struct courier *courier)
{
    courier_stop(courier);
    g_ptr_array_unref(courier->routes);
    event_free(courier->timer);
    g_free(courier);
}
