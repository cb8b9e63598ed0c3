/* session.c - the time and memory that each client may take. */
#include "smtp/session.h"

#include "smtp/channel.h"
#include "smtp/server.h"
#include "smtp/tls.h"

/* The next mail waits no longer than this for a slow one. */
#define LONGEST_TURN SECOND

/* So much of a mail is always read, which is all of most mails. */
enum {
    SMALL_MAIL = 128 << 10
};

struct session {
    struct smtp_sessions *sessions;
    GList link;
    struct smtp_terms *terms;
    struct ip client;
    struct channel *channel;
    struct smtp_server *server;
    usec_t since;    /* when it connected, or its last mail was answered */
    size_t buffered; /* its share of the sessions' total */
    struct unanswered *unanswered;

    bool has_turn;    /* its mail is read to the end, however much is buffered */
    usec_t paused_at; /* 0 unless it is among the paused */
    usec_t held_up;   /* its mail's pauses so far */
};

struct unanswered {
    struct smtp_incoming incoming; /* first, so that its address is this struct's */
    struct session *session;       /* NULL once the client has gone */
};

static void count_buffered(struct session *session)
{
    session->sessions->buffered -= session->buffered;
    session->buffered = session->unanswered
                            ? g_bytes_get_size(session->unanswered->incoming.content)
                            : smtp_server_buffered(session->server);
    session->sessions->buffered += session->buffered;
}

static bool is_busy(const struct session *session)
{
    return session->sessions->buffered > session->terms->options.busy_buffered;
}

/* It reads on from the loop, as its caller may be in the middle of another session. */
static void resume(struct session *session)
{
    usec_t pause = steady_now() - session->paused_at;

    g_queue_remove(&session->sessions->paused, session);
    session->paused_at = 0;
    session->held_up += pause;
    session->since += pause;
    channel_set_timeout(session->channel,
                        session->unanswered ? 0 : session->terms->options.idle_timeout);
    channel_wake(session->channel);
}

static bool is_turn_over(const struct smtp_sessions *sessions)
{
    return !sessions->turn ||
           (!sessions->turn->unanswered && steady_now() - sessions->turn_began >= LONGEST_TURN);
}

static void resume_paused(struct smtp_sessions *sessions)
{
    struct session *next;

    while ((next = g_queue_peek_head(&sessions->paused)) && !is_busy(next))
        resume(next);
    if (next && is_turn_over(sessions)) {
        next->has_turn = true;
        sessions->turn = next;
        sessions->turn_began = steady_now();
        resume(next);
    }
}

/* For a session whose mail has been answered or dropped. */
static void end_turn(struct session *session)
{
    if (session->paused_at)
        resume(session);
    if (session->sessions->turn == session)
        session->sessions->turn = NULL;
    session->has_turn = false;
    session->held_up = 0;
    resume_paused(session->sessions);
}

/* TCP then makes the client wait, which costs it less than a 452 would. */
static void pause_if_busy(struct session *session)
{
    if (session->paused_at || session->has_turn || session->buffered < SMALL_MAIL ||
        !is_busy(session))
        return;
    session->paused_at = steady_now();
    g_queue_push_tail(&session->sessions->paused, session);
    resume_paused(session->sessions);
}

static void session_free(struct session *session)
{
    if (session->unanswered)
        session->unanswered->session = NULL;
    session->sessions->buffered -= session->buffered;
    end_turn(session);
    g_queue_unlink(&session->sessions->all, &session->link);
    smtp_server_free(session->server);
    channel_free(session->channel);
    smtp_terms_release(session->terms);
    g_free(session);
}

static void dismiss(struct session *session, const char *text)
{
    smtp_server_dismiss(session->server, text);
    channel_flush(session->channel);
    session_free(session);
}

/* The biggest unfinished mail gives way, so that a few hoarders cannot shut the others out. */
static void make_room(struct smtp_sessions *sessions, size_t limit)
{
    while (sessions->buffered > limit) {
        struct session *biggest = NULL;

        for (GList *link = sessions->all.head; link; link = link->next) {
            struct session *each = link->data;

            if (!each->unanswered && each->buffered > (biggest ? biggest->buffered : 0))
                biggest = each;
        }
        if (!biggest)
            return;
        smtp_server_shed(biggest->server);
        count_buffered(biggest);
        end_turn(biggest);
    }
}

static usec_t time_left(const struct session *session)
{
    return session->since + session->terms->options.mail_timeout - steady_now();
}

static void restart_timer(struct session *session)
{
    usec_t left = MIN(time_left(session), session->terms->options.idle_timeout);

    if (session->paused_at)
        left = LONGEST_TURN / 4;
    channel_set_timeout(session->channel, session->unanswered ? 0 : MAX(left, 1));
}

/* Sends what has been said, and reads on only while that piles up neither input nor output. */
static bool flush(struct session *session)
{
    bool drained = channel_flush(session->channel);
    bool held_up =
        session->paused_at || (session->unanswered && smtp_server_has_backlog(session->server));

    channel_set_reading(session->channel, drained && !held_up);
    restart_timer(session);
    return drained;
}

static void hand_over_mail(struct session *session)
{
    const struct smtp_sessions *sessions = session->sessions;
    struct unanswered *unanswered = g_new(struct unanswered, 1);

    smtp_server_take_mail(session->server, &unanswered->incoming);
    unanswered->incoming.held_up = session->held_up;
    unanswered->session = session;
    session->unanswered = unanswered;
    count_buffered(session);
    flush(session);
    sessions->handlers.mail(&unanswered->incoming, sessions->context);
}

static void start_tls(struct session *session)
{
    g_autoptr(GBytes) received = smtp_server_take_backlog(session->server);

    channel_start_tls(session->channel, tls_server_session(session->terms->tls),
                      span_of_bytes(received));
}

/* Does what the server's state asks for. */
static void drive(struct session *session)
{
    enum smtp_server_state state = smtp_server_state(session->server);

    if (state == SMTP_SERVER_HAS_MAIL) {
        hand_over_mail(session);
        return;
    }
    count_buffered(session);
    make_room(session->sessions, session->terms->options.max_buffered);
    if (session->has_turn && session->buffered == 0)
        end_turn(session); /* its mail was too big */
    if (!session->unanswered)
        pause_if_busy(session);
    if (state == SMTP_SERVER_WANTS_TLS && !channel_is_shaking_hands(session->channel))
        start_tls(session);
    if (flush(session) && state == SMTP_SERVER_CLOSING)
        session_free(session);
}

static void on_channel(enum channel_event event, struct span data, void *context)
{
    struct session *session = context;

    /* A client that never pauses would keep its timer from ever firing. */
    if (event == CHANNEL_INPUT && !session->unanswered && time_left(session) <= 0)
        event = CHANNEL_TIMEOUT;
    switch (event) {
    case CHANNEL_INPUT:
    case CHANNEL_DRAINED:
        smtp_server_feed(session->server, data);
        break;
    case CHANNEL_SECURED:
        smtp_server_secured(session->server);
        break;
    case CHANNEL_CLOSED:
        session_free(session);
        return;
    case CHANNEL_TIMEOUT:
        if (session->paused_at) {
            resume_paused(session->sessions);
            break;
        }
        dismiss(session, "4.4.2 Timed out");
        return;
    }
    drive(session);
}

void smtp_incoming_reply(struct smtp_incoming *incoming, int code, const char *text)
{
    struct unanswered *unanswered = (struct unanswered *)incoming;
    struct session *session = unanswered->session;

    if (session) {
        smtp_server_answer(session->server, code, text);
        session->unanswered = NULL;
        session->since = steady_now();
        g_queue_unlink(&session->sessions->all, &session->link);
        g_queue_push_tail_link(&session->sessions->all, &session->link);
        count_buffered(session);
        end_turn(session);
        if (smtp_server_has_backlog(session->server) ||
            smtp_server_state(session->server) == SMTP_SERVER_CLOSING) {
            /* Reading stays off until the backlog has had its turn, lest a hang-up overtake it. */
            channel_flush(session->channel);
            channel_wake(session->channel);
            restart_timer(session);
        } else {
            flush(session);
        }
    }
    smtp_incoming_clear(incoming);
    g_free(unanswered);
}

void smtp_session_start(struct smtp_sessions *sessions, struct smtp_terms *terms, int socket,
                        const struct endpoint *peer)
{
    struct session *session = g_new0(struct session, 1);

    session->sessions = sessions;
    session->link.data = session;
    session->terms = g_rc_box_acquire(terms);
    session->client = peer->ip;
    session->since = steady_now();
    session->channel = channel_new(sessions->base, socket, on_channel, session);
    session->server = smtp_server_new(&terms->options, peer, sessions->handlers.recipient,
                                      sessions->context, channel_output(session->channel));
    g_queue_push_tail_link(&sessions->all, &session->link);
    drive(session);
}

unsigned smtp_sessions_from(const struct smtp_sessions *sessions, const struct ip *client)
{
    unsigned count = 0;

    for (const GList *link = sessions->all.head; link; link = link->next)
        count += ip_equal(&((const struct session *)link->data)->client, client);
    return count;
}

bool smtp_sessions_evict(struct smtp_sessions *sessions, usec_t grace)
{
    usec_t now = steady_now();

    for (GList *link = sessions->all.head; link; link = link->next) {
        struct session *session = link->data;

        if (!session->unanswered && !session->paused_at && now - session->since >= grace) {
            dismiss(session, "4.4.5 Too many connections");
            return true;
        }
    }
    return false;
}

void smtp_sessions_close(struct smtp_sessions *sessions)
{
    for (struct session *session; (session = g_queue_peek_head(&sessions->all));)
        dismiss(session, "4.3.2 Shutting down");
}
