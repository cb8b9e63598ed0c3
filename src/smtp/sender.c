/* sender.c - connections that are dialled, reused and let go. */
#include "smtp/sender.h"

#include "smtp/channel.h"
#include "smtp/client.h"
#include "smtp/dial.h"
#include "smtp/tls.h"

/* An idle connection holds one of the server's workers, and some have only two. */
#define IDLE_TIME (2 * SECOND)
#define GOODBYE_TIME (500 * MILLISECOND)

struct smtp_sender {
    struct event_base *base;
    struct smtp_sender_options options;
    SSL_CTX *tls;
    struct address_cache addresses;
    GQueue busy, spare; /* connections with a delivery, and without: the idle ones first */
};

struct connection {
    struct smtp_sender *sender;
    GList link;
    GQueue *queue;

    struct dial *dial; /* first this, then the two below */
    struct channel *channel;
    struct smtp_client *client;
    bool leaving;

    struct smtp_delivery *delivery;
    smtp_sent_fn *done;
    void *context;
};

static void unlist(struct connection *connection)
{
    if (connection->queue)
        g_queue_unlink(g_steal_pointer(&connection->queue), &connection->link);
}

static void move_to(struct connection *connection, GQueue *queue)
{
    unlist(connection);
    connection->queue = queue;
    if (connection->leaving)
        g_queue_push_tail_link(queue, &connection->link);
    else
        g_queue_push_head_link(queue, &connection->link);
}

static void hang_up(struct connection *connection)
{
    g_clear_pointer(&connection->dial, dial_cancel);
    g_clear_pointer(&connection->client, smtp_client_free);
    g_clear_pointer(&connection->channel, channel_free);
    connection->leaving = false;
}

static void connection_free(struct connection *connection)
{
    unlist(connection);
    hang_up(connection);
    smtp_delivery_free(connection->delivery);
    g_free(connection);
}

static void on_dialled(const struct dial_result *result, void *context);

static void redial(struct connection *connection)
{
    struct smtp_sender *sender = connection->sender;

    hang_up(connection);
    connection->dial =
        dial_start(sender->base, &sender->options, &sender->addresses, on_dialled, connection);
}

/* Does what the client's state asks for, and starts the time for it. */
static void drive(struct connection *connection)
{
    const struct smtp_sender *sender = connection->sender;
    struct channel *channel = connection->channel;
    enum smtp_client_state state = smtp_client_state(connection->client);

    if (state == SMTP_CLIENT_BROKEN) {
        hang_up(connection);
        return;
    }
    if (channel_flush(channel) && state == SMTP_CLIENT_SENDING)
        channel_wake(channel);
    if (state == SMTP_CLIENT_WANTS_TLS && !channel_is_shaking_hands(channel))
        channel_start_tls(channel, tls_client_session(sender->tls, sender->options.tls_name),
                          span_of(""));

    if (state == SMTP_CLIENT_IDLE) {
        channel_set_timeout(channel, IDLE_TIME);
    } else if (state != SMTP_CLIENT_LEAVING) {
        channel_set_timeout(channel, smtp_client_patience(connection->client));
    } else if (!connection->leaving) {
        connection->leaving = true;
        channel_set_timeout(channel, GOODBYE_TIME);
    }
}

/* The last thing that an event does, since the callback may free everything. */
static void settle(struct connection *connection)
{
    struct smtp_delivery *delivery = connection->delivery;
    smtp_sent_fn *done = connection->done;
    void *context = connection->context;

    if (delivery && delivery->stale) {
        smtp_delivery_restart(delivery);
        hang_up(connection);
    }
    if (delivery && !delivery->ended) {
        if (!connection->channel)
            redial(connection);
        return;
    }

    connection->delivery = NULL;
    if (connection->channel)
        move_to(connection, &connection->sender->spare);
    else
        connection_free(connection);
    if (delivery)
        done(&delivery->attempt, context);
    smtp_delivery_free(delivery);
}

static void on_timeout(struct connection *connection)
{
    if (connection->leaving)
        smtp_client_disconnected(connection->client, "no goodbye");
    else if (smtp_client_state(connection->client) == SMTP_CLIENT_IDLE)
        smtp_client_quit(connection->client);
    else
        smtp_client_timed_out(connection->client);
}

static void on_channel(enum channel_event event, struct span data, void *context)
{
    struct connection *connection = context;
    struct smtp_client *client = connection->client;
    enum smtp_client_state before = smtp_client_state(client);

    switch (event) {
    case CHANNEL_INPUT:
        /* Half a reply wins the server no time. */
        if (!smtp_client_feed(client, data, steady_now()) && smtp_client_state(client) == before)
            return;
        break;
    case CHANNEL_DRAINED:
        if (before != SMTP_CLIENT_SENDING)
            return;
        smtp_client_send_more(client);
        break;
    case CHANNEL_SECURED:
        smtp_client_secured(client, data.data);
        break;
    case CHANNEL_CLOSED:
        smtp_client_disconnected(client, data.data);
        break;
    case CHANNEL_TIMEOUT:
        on_timeout(connection);
        break;
    }
    drive(connection);
    settle(connection);
}

static void on_dialled(const struct dial_result *result, void *context)
{
    struct connection *connection = context;
    struct smtp_sender *sender = connection->sender;

    connection->dial = NULL;
    if (result->socket < 0) {
        smtp_delivery_end(connection->delivery, result->our_fault ? SMTP_OUR_FAULT : SMTP_NO_REPLY,
                          0, result->cause);
        settle(connection);
        return;
    }
    connection->channel = channel_new(sender->base, result->socket, on_channel, connection);
    connection->client = smtp_client_new(&sender->options, &result->local, &result->remote,
                                         channel_output(connection->channel));
    smtp_client_deliver(connection->client, connection->delivery);
    drive(connection);
}

/* A connection that is saying goodbye is dialled again once it has closed, so that the server
 * never sees more connections than the caller has mails open. */
void smtp_sender_send(struct smtp_sender *sender, const struct smtp_outgoing *mail,
                      smtp_sent_fn *done, void *context)
{
    struct connection *connection = g_queue_peek_head(&sender->spare);

    if (!connection) {
        connection = g_new0(struct connection, 1);
        connection->sender = sender;
        connection->link.data = connection;
    }
    connection->delivery = smtp_delivery_new(mail);
    connection->done = done;
    connection->context = context;
    move_to(connection, &sender->busy);
    if (!connection->channel) {
        redial(connection);
    } else if (!connection->leaving) {
        smtp_client_deliver(connection->client, connection->delivery);
        drive(connection);
    }
}

struct smtp_sender *smtp_sender_new(struct event_base *base,
                                    const struct smtp_sender_options *options, GError **error)
{
    SSL_CTX *tls = NULL;

    if (!dial_check_source(options, error))
        return NULL;
    if (options->tls != SMTP_TLS_NONE) {
        tls = tls_client_context(options, error);
        if (!tls)
            return NULL;
    }

    struct smtp_sender *sender = g_new(struct smtp_sender, 1);

    *sender = (struct smtp_sender){ base, *options, .tls = tls };
    if (!options->tls_name)
        sender->options.tls_name = options->host;
    return sender;
}

void smtp_sender_free(struct smtp_sender *sender)
{
    if (!sender)
        return;
    for (struct connection *spare; (spare = g_queue_peek_head(&sender->spare));) {
        if (!spare->leaving) {
            smtp_client_quit(spare->client);
            channel_flush(spare->channel);
        }
        connection_free(spare);
    }
    for (struct connection *busy; (busy = g_queue_peek_head(&sender->busy));)
        connection_free(busy);
    SSL_CTX_free(sender->tls);
    g_free(sender);
}
