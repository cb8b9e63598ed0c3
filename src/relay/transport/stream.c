/* stream.c - carries a dialogue's bytes, within one time limit for all of it. */
#include "relay/transport/exchange.h"

#include "smtp/channel.h"
#include "smtp/dial.h"

struct stream {
    struct calls calls;
    struct event_base *base;
    const char *hostname;
    struct smtp_sender_options server;
    struct address_cache addresses;
};

struct connection {
    struct stream *stream;
    struct dial *dial; /* first this, then the channel */
    struct channel *channel;
    struct event *timer;
};

static void release(struct call *call)
{
    struct dialogue *dialogue = (struct dialogue *)call;
    g_autofree struct connection *connection = dialogue->connection;

    dial_cancel(connection->dial);
    event_free(connection->timer);
    channel_free(connection->channel);
    g_string_free(dialogue->in, TRUE);
    g_string_free(dialogue->out, TRUE);
}

static void flush(struct dialogue *dialogue)
{
    channel_transmit(dialogue->connection->channel, span_of_string(dialogue->out));
    g_string_truncate(dialogue->out, 0);
}

static void on_channel(enum channel_event event, struct span data, void *context)
{
    struct dialogue *dialogue = context;

    if (event == CHANNEL_DRAINED)
        return;
    dialogue->closed = event == CHANNEL_CLOSED;
    if (!dialogue->closed)
        span_append(dialogue->in, data);
    dialogue->hear(dialogue);
    if (dialogue->closed && !dialogue->call.ended)
        call_end(&dialogue->call, SMTP_NO_REPLY, "it hung up before the end of its answer");
    flush(dialogue);
    if (dialogue->call.ended)
        call_finish(&dialogue->call);
}

static void on_timeout(G_GNUC_UNUSED int none, G_GNUC_UNUSED short what, void *context)
{
    struct dialogue *dialogue = context;
    g_autofree char *time = duration_format(dialogue->connection->stream->server.timeout);

    call_end(&dialogue->call, SMTP_NO_REPLY, "timed out after %s", time);
    call_finish(&dialogue->call);
}

static void on_dialled(const struct dial_result *result, void *context)
{
    struct dialogue *dialogue = context;
    struct connection *connection = dialogue->connection;

    connection->dial = NULL;
    if (result->socket < 0) {
        call_end(&dialogue->call, result->our_fault ? SMTP_OUR_FAULT : SMTP_NO_REPLY, "%s",
                 result->cause);
        call_finish(&dialogue->call);
        return;
    }
    dialogue->call.end.step = SMTP_STEP_END_OF_DATA;
    connection->channel =
        channel_new(connection->stream->base, result->socket, on_channel, dialogue);
    flush(dialogue);
}

void *dialogue_new(void *self, size_t size, const struct transport_mail *mail,
                   transport_done_fn *done, void *context)
{
    struct stream *stream = self;
    struct dialogue *dialogue = call_new(&stream->calls, size, mail, done, context);
    struct timeval limit = timeval_of(stream->server.timeout);

    dialogue->hostname = stream->hostname;
    dialogue->in = g_string_new(NULL);
    dialogue->out = g_string_new(NULL);
    dialogue->connection = g_new(struct connection, 1);
    *dialogue->connection = (struct connection){
        .stream = stream,
        .dial = dial_start(stream->base, &stream->server, &stream->addresses, on_dialled, dialogue),
        .timer = evtimer_new(stream->base, on_timeout, dialogue),
    };
    evtimer_add(dialogue->connection->timer, &limit);
    return dialogue;
}

void *stream_open(const struct transport_options *options, G_GNUC_UNUSED GError **error)
{
    const struct full_product *product = options->product->full;
    struct stream *stream = g_new(struct stream, 1);

    *stream = (struct stream){ .calls = { product, .release = release },
                               .base = options->base,
                               .hostname = options->settings->hostname,
                               .server = product->server };
    stream->server.timeout = options->timeout ? options->timeout : CALL_TIMEOUT;
    return stream;
}

void stream_close(void *self)
{
    g_autofree struct stream *stream = self;

    calls_drop(&stream->calls);
}
