/* client.c - sends a script's commands, and acts on each reply. */
#include "smtp/client.h"

#include "smtp/script.h"
#include "smtp/wire.h"

enum {
    BLOCK_SIZE = 64 << 10
};

struct smtp_client {
    const struct smtp_sender_options *options;
    struct endpoint local, remote;
    GString *out;
    enum smtp_client_state state;
    struct smtp_reply reply;

    struct smtp_script script;
    guint sent, answered; /* of the script's commands */

    struct smtp_delivery *delivery;
    unsigned deliveries;
    bool heard; /* a reply has come since the delivery began */
    struct smtp_encoder encoder;
    struct span unsent;
};

struct smtp_client *smtp_client_new(const struct smtp_sender_options *options,
                                    const struct endpoint *local, const struct endpoint *remote,
                                    GString *out)
{
    struct smtp_client *client = g_new0(struct smtp_client, 1);

    client->options = options;
    client->local = *local;
    client->remote = *remote;
    client->out = out;
    smtp_reply_init(&client->reply);
    smtp_script_init(&client->script, options, ip_is_loopback(&remote->ip));
    return client;
}

void smtp_client_free(struct smtp_client *client)
{
    if (!client)
        return;
    smtp_reply_clear(&client->reply);
    smtp_script_clear(&client->script);
    g_free(client);
}

enum smtp_client_state smtp_client_state(const struct smtp_client *client)
{
    return client->state;
}

/* The defaults are those of RFC 5321 4.5.3.2. */
usec_t smtp_client_patience(const struct smtp_client *client)
{
    enum smtp_step step = client->delivery->attempt.step;

    if (client->options->timeout)
        return client->options->timeout;
    if (client->state == SMTP_CLIENT_SENDING)
        return 3 * MINUTE;
    if (step == SMTP_STEP_END_OF_DATA)
        return 10 * MINUTE;
    return step == SMTP_STEP_DATA ? 2 * MINUTE : 5 * MINUTE;
}

static const struct smtp_command *command_at(const struct smtp_client *client, guint index)
{
    return &g_array_index(client->script.commands, struct smtp_command, index);
}

/* A server may quote what it was sent, so its words are masked like our own. */
static char *masked(const struct smtp_client *client, const char *line)
{
    GString *text = g_string_new(line);
    const char *password = client->options->password;

    if (client->delivery->attempt.step != SMTP_STEP_AUTH)
        return g_string_free(text, FALSE);
    for (guint i = 0; i < client->script.commands->len; i++)
        if (command_at(client, i)->secret && *command_at(client, i)->secret)
            g_string_replace(text, command_at(client, i)->secret, "***", 0);
    if (password && *password)
        g_string_replace(text, password, "***", 0);
    return g_string_free(text, FALSE);
}

static void log_line(const struct smtp_client *client, char mark, const char *line)
{
    g_autofree char *safe = masked(client, line);

    smtp_delivery_log(client->delivery, mark, safe);
}

void smtp_client_quit(struct smtp_client *client)
{
    g_string_append(client->out, "QUIT\r\n");
    client->state = SMTP_CLIENT_LEAVING;
}

static void send_commands(struct smtp_client *client)
{
    guint last = client->script.pipelined ? client->script.commands->len : client->answered + 1;

    client->state = SMTP_CLIENT_WAITING;
    client->delivery->attempt.step = command_at(client, client->answered)->step;
    for (; client->sent < last; client->sent++) {
        const char *line = command_at(client, client->sent)->line;

        g_string_append(g_string_append(client->out, line), "\r\n");
        log_line(client, '>', line);
    }
}

static void send_next_group(struct smtp_client *client)
{
    client->sent = client->answered = 0;
    if (smtp_script_advance(&client->script, client->delivery)) {
        send_commands(client);
    } else {
        client->delivery = NULL;
        smtp_client_quit(client);
    }
}

static bool tells_by_proxy(const struct smtp_client *client)
{
    return client->options->tell == SMTP_TELL_PROXY_V1 ||
           client->options->tell == SMTP_TELL_PROXY_V2;
}

/* Postfix refuses PROXY UNKNOWN, so the lab stands in for an origin that it does not know. */
static void send_proxy_header(struct smtp_client *client)
{
    struct smtp_delivery *delivery = client->delivery;
    struct endpoint source = client->local;

    if (delivery->origin.ip.version) {
        source.ip = delivery->origin.ip;
        delivery->attempt.origin_told = true;
    }
    if (client->options->tell == SMTP_TELL_PROXY_V1)
        proxy_append_v1(client->out, &source, &client->remote);
    else
        proxy_append_v2(client->out, &source, &client->remote);

    g_autofree char *note = g_strconcat("sent a PROXY header for ", ip_text(&source.ip).str, NULL);
    smtp_delivery_log(delivery, '*', note);
}

void smtp_client_deliver(struct smtp_client *client, struct smtp_delivery *delivery)
{
    client->delivery = delivery;
    client->heard = false;
    if (client->deliveries++ > 0) {
        smtp_delivery_log(delivery, '*', "on an open connection");
        send_next_group(client);
        return;
    }

    g_autofree char *note = g_strconcat("connected to ", endpoint_text(&client->remote).str, NULL);
    smtp_delivery_log(delivery, '*', note);
    if (tells_by_proxy(client))
        send_proxy_header(client);
    if (client->options->tls == SMTP_TLS_IMPLICIT)
        client->state = SMTP_CLIENT_WANTS_TLS;
    else
        delivery->attempt.step = SMTP_STEP_GREETING;
}

void smtp_client_secured(struct smtp_client *client, const char *description)
{
    smtp_delivery_log(client->delivery, '*', description);
    client->script.secure = true;
    client->script.greeted = false;
    client->state = SMTP_CLIENT_WAITING;
    if (client->options->tls == SMTP_TLS_IMPLICIT)
        client->delivery->attempt.step = SMTP_STEP_GREETING;
    else
        send_next_group(client);
}

void smtp_client_send_more(struct smtp_client *client)
{
    struct span block = { client->unsent.data, MIN(client->unsent.len, BLOCK_SIZE) };

    smtp_encode(&client->encoder, block, client->out);
    if (block.len < client->unsent.len) {
        span_advance(&client->unsent, block.len);
        return;
    }
    smtp_encode_end(&client->encoder, client->out);
    smtp_delivery_log(client->delivery, '>', ".");
    client->state = SMTP_CLIENT_WAITING;
}

static void begin_data(struct smtp_client *client)
{
    struct smtp_delivery *delivery = client->delivery;

    delivery->attempt.step = SMTP_STEP_END_OF_DATA;
    client->state = SMTP_CLIENT_SENDING;
    client->encoder = (struct smtp_encoder){ 0 };
    client->unsent = span_of_bytes(delivery->content);
    smtp_encode(&client->encoder, span_of_bytes(delivery->prefix), client->out);
    smtp_client_send_more(client);
}

static void break_off(struct smtp_client *client, const char *cause)
{
    if (client->delivery)
        smtp_delivery_end(g_steal_pointer(&client->delivery), SMTP_NO_REPLY, 0, cause);
    client->state = SMTP_CLIENT_BROKEN;
}

static bool is_old_and_silent(const struct smtp_client *client)
{
    return client->deliveries > 1 && !client->heard;
}

void smtp_client_disconnected(struct smtp_client *client, const char *cause)
{
    if (client->delivery)
        client->delivery->stale = is_old_and_silent(client);
    break_off(client, cause);
}

void smtp_client_timed_out(struct smtp_client *client)
{
    g_autofree char *time = duration_format(smtp_client_patience(client));
    g_autofree char *cause = g_strconcat("timed out after ", time, NULL);

    break_off(client, cause);
}

static void end_with_reply(struct smtp_client *client, enum smtp_result result)
{
    g_autoptr(GString) joined = g_string_new(NULL);

    for (guint i = 0; i < client->reply.lines->len; i++)
        g_string_append(g_string_append(joined, i ? " " : ""), smtp_reply_text(&client->reply, i));

    g_autofree char *text = masked(client, joined->str);
    smtp_delivery_end(g_steal_pointer(&client->delivery), result, client->reply.code, text);
}

/* XCLIENT and PROXY hold for a whole connection. */
static void rest_or_quit(struct smtp_client *client)
{
    unsigned most = client->options->mails_per_connection;

    if (client->script.xclient_sent || tells_by_proxy(client) ||
        (client->options->tell == SMTP_TELL_XCLIENT && client->script.authenticated) ||
        client->deliveries >= (most ? most : SMTP_MAILS_PER_CONNECTION))
        smtp_client_quit(client);
    else
        client->state = SMTP_CLIENT_IDLE;
}

/* As in "452 Too many messages in this session", which a new connection would not hear. */
static bool blames_the_connection(const struct smtp_reply *reply)
{
    const char *text = smtp_reply_text(reply, 0);

    return reply->code == 421 || strcasestr(text, "session") || strcasestr(text, "connection");
}

/* The connection is given up, since servers slow down for a client that has made errors, and that
 * would count as the next mail's delay. */
static void on_refusal(struct smtp_client *client)
{
    struct smtp_attempt *attempt = &client->delivery->attempt;
    enum smtp_step step = attempt->step;
    int code = client->reply.code;

    /* XCLIENT is answered by a new greeting, and these are a greeting's ways to say no. */
    if (step == SMTP_STEP_XCLIENT && client->answered == client->script.commands->len)
        attempt->origin_told = code == 554 || code == 521;
    client->delivery->stale = is_old_and_silent(client) && blames_the_connection(&client->reply);
    end_with_reply(client, code < 500 ? SMTP_DEFERRED : SMTP_REFUSED);

    if (client->state == SMTP_CLIENT_SENDING)
        client->state = SMTP_CLIENT_BROKEN;
    else if (client->answered < client->sent)
        client->state = SMTP_CLIENT_LEAVING;
    else
        smtp_client_quit(client);
}

/* Notes a refusal that the dialogue can go on from. */
static bool can_do_without(struct smtp_client *client, enum smtp_step step)
{
    int code = client->reply.code;

    if (step == SMTP_STEP_HELO && !client->script.ehlo_refused && code >= 500 && code <= 504)
        client->script.ehlo_refused = true;
    else if (step == SMTP_STEP_STARTTLS && client->options->tls == SMTP_TLS_OPTIONAL && code != 421)
        client->script.tls_refused = true;
    else
        return false;
    return true;
}

/* The last command of a group has succeeded. */
static void on_success(struct smtp_client *client, enum smtp_step step, usec_t now)
{
    switch (step) {
    case SMTP_STEP_GREETING:
        client->delivery->attempt.greeted_at = now;
        break;
    case SMTP_STEP_HELO:
        smtp_script_greeted(&client->script, &client->reply);
        break;
    case SMTP_STEP_STARTTLS:
        client->state = SMTP_CLIENT_WANTS_TLS;
        return;
    case SMTP_STEP_AUTH:
        client->script.authenticated = true;
        break;
    case SMTP_STEP_XCLIENT:
        client->script.xclient_sent = true;
        client->script.greeted = false;
        client->delivery->attempt.origin_told = true;
        break;
    case SMTP_STEP_DATA:
        begin_data(client);
        return;
    case SMTP_STEP_END_OF_DATA:
        end_with_reply(client, SMTP_ACCEPTED);
        rest_or_quit(client);
        return;
    default:
        break;
    }
    send_next_group(client);
}

static void on_reply(struct smtp_client *client, usec_t now)
{
    enum smtp_step step = client->delivery->attempt.step;
    int kind = client->reply.code / 100;
    int expected = 2;

    if (client->answered < client->sent)
        expected = command_at(client, client->answered++)->expected;
    if (kind >= 4 && can_do_without(client, step))
        send_next_group(client);
    else if (kind >= 4)
        on_refusal(client);
    else if (kind != expected || client->state == SMTP_CLIENT_SENDING)
        break_off(client, "the server's reply does not fit the command");
    else if (client->answered < client->script.commands->len)
        send_commands(client);
    else
        on_success(client, step, now);
}

/* With no delivery: the rest of a refused group, the answer to QUIT, or a server that is going. */
static void on_spare_reply(struct smtp_client *client)
{
    /* After 354 even QUIT is text, and a dot would deliver an empty mail. */
    if (client->reply.code == 354)
        client->state = SMTP_CLIENT_BROKEN;
    else if (client->answered < client->sent && ++client->answered == client->sent)
        smtp_client_quit(client);
}

/* What follows the answer to STARTTLS is dropped, or it would pass for text under TLS. */
bool smtp_client_feed(struct smtp_client *client, struct span input, usec_t now)
{
    bool advanced = false;

    while (input.len > 0 && client->state != SMTP_CLIENT_WANTS_TLS &&
           client->state != SMTP_CLIENT_BROKEN) {
        if (client->state == SMTP_CLIENT_IDLE)
            smtp_client_quit(client);

        enum smtp_reply_status status = smtp_reply_read(&client->reply, &input);
        if (status == SMTP_REPLY_PARTIAL)
            break;
        for (guint i = 0; client->delivery && i < client->reply.lines->len; i++)
            log_line(client, '<', client->reply.lines->pdata[i]);

        if (status == SMTP_REPLY_TOO_LONG)
            break_off(client, "the server's reply is too long");
        else if (status == SMTP_REPLY_MALFORMED)
            break_off(client, "the server's reply is not SMTP");
        else if (client->delivery)
            on_reply(client, now);
        else
            on_spare_reply(client);
        smtp_reply_reset(&client->reply);
        client->heard = advanced = true;
    }
    return advanced;
}
