/* channel.c - reads and writes the socket itself; OpenSSL sees only memory. */
#include "smtp/channel.h"

#include "smtp/tls.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10
};

struct channel {
    int socket;
    struct event *readable, *writable, *timer;
    channel_fn *notify;
    void *context;
    bool reading;

    GString *output; /* the caller's */
    GString *unsent; /* ready for the socket, which had no room */
    size_t sent;     /* of that, since */
    SSL *tls;        /* reads and writes memory only */
    bool shaking_hands;
};

/* After an error the output is dropped in silence. The peer may have explained itself before it
 * hung up, so it is reading that reports the end. */
static size_t send_some(const struct channel *channel, struct span bytes)
{
    ssize_t sent = bytes.len ? send(channel->socket, bytes.data, bytes.len, MSG_NOSIGNAL) : 0;

    if (sent >= 0)
        return (size_t)sent;
    return errno == EAGAIN || errno == EINTR ? 0 : bytes.len;
}

void channel_transmit(struct channel *channel, struct span bytes)
{
    if (bytes.len == 0)
        return;
    if (channel->unsent->len == 0)
        span_advance(&bytes, send_some(channel, bytes));
    if (bytes.len > 0) {
        span_append(channel->unsent, bytes);
        event_add(channel->writable, NULL);
    }
}

static void transmit_records(struct channel *channel)
{
    BIO *records = SSL_get_wbio(channel->tls);
    char *data;
    long len = BIO_get_mem_data(records, &data);

    channel_transmit(channel, (struct span){ data, (size_t)len });
    (void)BIO_reset(records);
}

bool channel_flush(struct channel *channel)
{
    GString *output = channel->output;

    if (!channel->tls) {
        channel_transmit(channel, span_of_string(output));
    } else if (output->len > 0 && !channel->shaking_hands) {
        if (SSL_write(channel->tls, output->str, (int)output->len) <= 0)
            ERR_clear_error();
        transmit_records(channel);
    }
    g_string_truncate(output, 0);
    return channel->unsent->len == 0;
}

static void on_writable(G_GNUC_UNUSED int socket, G_GNUC_UNUSED short what, void *context)
{
    struct channel *channel = context;
    struct span rest = span_of_string(channel->unsent);

    span_advance(&rest, channel->sent);
    channel->sent += send_some(channel, rest);
    if (channel->sent < channel->unsent->len) {
        event_add(channel->writable, NULL);
        return;
    }
    g_string_truncate(channel->unsent, 0);
    channel->sent = 0;
    channel->notify(CHANNEL_DRAINED, span_of(""), channel->context);
}

static void report_end(struct channel *channel, int error)
{
    const char *cause = error ? g_strerror(error) : "the other side hung up";

    channel->notify(CHANNEL_CLOSED, span_of(cause), channel->context);
}

/* Handles a call that gave nothing. */
static void report_tls_result(struct channel *channel, int result)
{
    int error = SSL_get_error(channel->tls, result);

    if (error == SSL_ERROR_ZERO_RETURN) {
        report_end(channel, 0);
    } else if (error != SSL_ERROR_WANT_READ) {
        g_autofree char *cause = tls_failure(channel->tls);

        channel->notify(CHANNEL_CLOSED, span_of(cause), channel->context);
    }
}

static bool holds_records(const struct channel *channel)
{
    return channel->tls &&
           (BIO_pending(SSL_get_rbio(channel->tls)) > 0 || SSL_pending(channel->tls) > 0);
}

/* The socket will not tell of what has been read from it already. */
static void come_back_for_records(struct channel *channel)
{
    if (holds_records(channel))
        event_active(channel->readable, EV_READ, 0);
}

static void decrypt(struct channel *channel, char *buffer)
{
    ERR_clear_error();

    int result = channel->shaking_hands ? SSL_do_handshake(channel->tls)
                                        : SSL_read(channel->tls, buffer, READ_SIZE);

    transmit_records(channel);
    if (result <= 0) {
        report_tls_result(channel, result);
        return;
    }
    come_back_for_records(channel);
    if (channel->shaking_hands) {
        channel->shaking_hands = false;
        g_snprintf(buffer, READ_SIZE, "%s with %s", SSL_get_version(channel->tls),
                   SSL_get_cipher_name(channel->tls));
        channel->notify(CHANNEL_SECURED, span_of(buffer), channel->context);
    } else {
        channel->notify(CHANNEL_INPUT, (struct span){ buffer, (size_t)result }, channel->context);
    }
}

static void on_readable(int socket, G_GNUC_UNUSED short what, void *context)
{
    struct channel *channel = context;
    char buffer[READ_SIZE];

    if (holds_records(channel)) {
        decrypt(channel, buffer);
        return;
    }

    ssize_t len = recv(socket, buffer, sizeof buffer, 0);

    if (len > 0 && channel->tls) {
        BIO_write(SSL_get_rbio(channel->tls), buffer, (int)len);
        decrypt(channel, buffer);
    } else if (len > 0) {
        channel->notify(CHANNEL_INPUT, (struct span){ buffer, (size_t)len }, channel->context);
    } else if (len == 0 || (errno != EAGAIN && errno != EINTR)) {
        report_end(channel, len == 0 ? 0 : errno);
    }
}

static void on_timer(G_GNUC_UNUSED int socket, G_GNUC_UNUSED short what, void *context)
{
    struct channel *channel = context;

    channel->notify(CHANNEL_TIMEOUT, span_of(""), channel->context);
}

struct channel *channel_new(struct event_base *base, int socket, channel_fn *notify, void *context)
{
    struct channel *channel = g_new0(struct channel, 1);

    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    channel->socket = socket;
    channel->readable = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, channel);
    channel->writable = event_new(base, socket, EV_WRITE, on_writable, channel);
    channel->timer = evtimer_new(base, on_timer, channel);
    channel->notify = notify;
    channel->context = context;
    channel->output = g_string_new(NULL);
    channel->unsent = g_string_new(NULL);
    channel_set_reading(channel, true);
    return channel;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    if (channel->tls && !channel->shaking_hands) {
        SSL_shutdown(channel->tls);
        ERR_clear_error();
        transmit_records(channel);
    }
    SSL_free(channel->tls);
    event_free(channel->readable);
    event_free(channel->writable);
    event_free(channel->timer);
    close(channel->socket);
    g_string_free(channel->output, TRUE);
    g_string_free(channel->unsent, TRUE);
    g_free(channel);
}

GString *channel_output(struct channel *channel)
{
    return channel->output;
}

/* By way of the socket, so that a long mail takes turns with the other connections. */
void channel_wake(struct channel *channel)
{
    event_add(channel->writable, NULL);
}

void channel_start_tls(struct channel *channel, SSL *session, struct span received)
{
    channel_flush(channel);
    channel->tls = session;
    channel->shaking_hands = true;
    SSL_set_bio(session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    ERR_clear_error();
    SSL_do_handshake(session); /* A client speaks first. */
    transmit_records(channel);
    if (received.len > 0)
        BIO_write(SSL_get_rbio(session), received.data, (int)received.len);
    come_back_for_records(channel);
}

bool channel_is_shaking_hands(const struct channel *channel)
{
    return channel->shaking_hands;
}

void channel_set_reading(struct channel *channel, bool reading)
{
    if (reading == channel->reading)
        return;
    channel->reading = reading;
    if (reading) {
        event_add(channel->readable, NULL);
        come_back_for_records(channel);
    } else {
        event_del(channel->readable);
    }
}

void channel_set_timeout(struct channel *channel, usec_t timeout)
{
    struct timeval delay = timeval_of(timeout);

    if (timeout > 0)
        evtimer_add(channel->timer, &delay);
    else
        evtimer_del(channel->timer);
}
