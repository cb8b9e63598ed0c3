/* server.c - one function for each command. */
#include "smtp/server.h"

#include "smtp/wire.h"

#define TOO_BIG "552 5.3.4 The mail is too big"

/* With the options' limits, these bound the memory that one client can tie up. */
enum {
    MAX_IDLE_COMMANDS = 500, /* between two mails, not counting RCPT */
    MAX_RECIPIENT_BYTES = 64 << 10,
};

struct smtp_server {
    const struct smtp_listener_options *options;
    struct endpoint peer;
    smtp_recipient_fn *accepts;
    void *context;
    GString *out;

    enum smtp_server_state state;
    GString *backlog, *line;
    bool wants_proxy, trusted, secure, greeted;
    unsigned errors, commands; /* since the last mail */
    char helo[HOST_NAME_SIZE];
    struct told_origin client; /* by PROXY or XCLIENT, for the connection */

    /* The transaction. */
    struct told_origin forwarded;
    char *sender;
    GPtrArray *recipients;
    size_t recipient_bytes;
    GString *content; /* not NULL from DATA to the final dot */
    enum smtp_decoder decoder;
    const char *refusal; /* if set, the text is being discarded and this answers the dot */
};

static void say(struct smtp_server *server, const char *reply)
{
    g_string_append(g_string_append(server->out, reply), "\r\n");
}

void smtp_server_dismiss(struct smtp_server *server, const char *text)
{
    if (server->state != SMTP_SERVER_CLOSING)
        g_string_append_printf(server->out, "421 %s\r\n", text);
    server->state = SMTP_SERVER_CLOSING;
}

static void refuse(struct smtp_server *server, const char *reply)
{
    say(server, reply);
    if (++server->errors >= server->options->max_errors)
        smtp_server_dismiss(server, "4.7.0 Too many errors");
}

static void greet(struct smtp_server *server)
{
    g_string_append_printf(server->out, "220 %s ESMTP\r\n", server->options->hostname);
}

static void open_dialogue(struct smtp_server *server)
{
    if (server->options->tls == SMTP_TLS_IMPLICIT)
        server->state = SMTP_SERVER_WANTS_TLS;
    else
        greet(server);
}

static void drop_content(struct smtp_server *server)
{
    if (server->content)
        g_string_free(g_steal_pointer(&server->content), TRUE);
}

static void reset_transaction(struct smtp_server *server)
{
    server->forwarded = (struct told_origin){ 0 };
    g_clear_pointer(&server->sender, g_free);
    g_ptr_array_set_size(server->recipients, 0);
    server->recipient_bytes = 0;
    drop_content(server);
    server->refusal = NULL;
}

struct smtp_server *smtp_server_new(const struct smtp_listener_options *options,
                                    const struct endpoint *peer, smtp_recipient_fn *accepts,
                                    void *context, GString *out)
{
    struct smtp_server *server = g_new0(struct smtp_server, 1);

    server->options = options;
    server->peer = *peer;
    server->accepts = accepts;
    server->context = context;
    server->out = out;
    server->backlog = g_string_new(NULL);
    server->line = g_string_new(NULL);
    server->recipients = g_ptr_array_new_with_free_func(g_free);
    server->trusted = ip_nets_contain(options->trusted, &peer->ip);
    server->wants_proxy = options->proxy && server->trusted;
    if (!server->wants_proxy)
        open_dialogue(server);
    return server;
}

void smtp_server_free(struct smtp_server *server)
{
    reset_transaction(server);
    g_ptr_array_unref(server->recipients);
    g_string_free(server->backlog, TRUE);
    g_string_free(server->line, TRUE);
    g_free(server);
}

enum smtp_server_state smtp_server_state(const struct smtp_server *server)
{
    return server->state;
}

static bool offers_starttls(const struct smtp_server *server)
{
    return server->options->tls != SMTP_TLS_NONE && !server->secure;
}

static bool take_hello(struct smtp_server *server, const char *name)
{
    if (!*name) {
        refuse(server, "501 5.5.4 Say who you are");
        return false;
    }
    g_strlcpy(server->helo, name, sizeof server->helo);
    server->greeted = true;
    reset_transaction(server);
    return true;
}

static void on_helo(struct smtp_server *server, const char *name)
{
    if (take_hello(server, name))
        g_string_append_printf(server->out, "250 %s\r\n", server->options->hostname);
}

static void on_ehlo(struct smtp_server *server, const char *name)
{
    if (!take_hello(server, name))
        return;
    g_string_append_printf(server->out, "250-%s\r\n250-PIPELINING\r\n250-SIZE %zu\r\n",
                           server->options->hostname, server->options->max_size);
    if (offers_starttls(server))
        say(server, "250-STARTTLS");
    if (server->trusted || server->options->ignore_origin)
        say(server, "250-XCLIENT NAME ADDR HELO\r\n250-XFORWARD NAME ADDR HELO");
    say(server, "250-ENHANCEDSTATUSCODES\r\n250-8BITMIME\r\n250 SMTPUTF8");
}

static void on_starttls(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    if (!offers_starttls(server)) {
        refuse(server, "502 5.5.1 STARTTLS is not offered");
        return;
    }
    say(server, "220 2.0.0 Ready to start TLS");
    server->state = SMTP_SERVER_WANTS_TLS;
}

void smtp_server_secured(struct smtp_server *server)
{
    server->state = SMTP_SERVER_READING;
    server->secure = true;
    server->greeted = false;
    server->helo[0] = '\0';
    reset_transaction(server);
    if (server->options->tls == SMTP_TLS_IMPLICIT)
        greet(server);
}

/* Whoever speaks through a proxy has the rights of its own address, not of the proxy's. */
static void reconsider_trust(struct smtp_server *server)
{
    if (server->client.has_address)
        server->trusted = ip_nets_contain(server->options->trusted, &server->client.origin.ip);
}

static bool take_origin(struct smtp_server *server, const char *attributes,
                        struct told_origin *told)
{
    if (server->sender)
        refuse(server, "503 5.5.1 A mail is in progress");
    else if (!server->options->ignore_origin && !server->trusted)
        refuse(server, "550 5.7.0 You are not a trusted relay");
    else if (!server->options->ignore_origin && !xclient_parse(attributes, told))
        refuse(server, "501 5.5.4 Bad attributes");
    else
        return true;
    return false;
}

static void on_xclient(struct smtp_server *server, const char *attributes)
{
    if (!take_origin(server, attributes, &server->client))
        return;
    reconsider_trust(server);
    reset_transaction(server);
    greet(server);
}

static void on_xforward(struct smtp_server *server, const char *attributes)
{
    if (take_origin(server, attributes, &server->forwarded))
        say(server, "250 2.0.0 Ok");
}

static char *path_after(const char *keyword, const char *argument, const char **parameters)
{
    size_t len = strlen(keyword);

    if (g_ascii_strncasecmp(argument, keyword, len) != 0)
        return NULL;
    return smtp_path_parse(argument + len, parameters);
}

/* Other parameters are let pass: a mail that a product returns must not be refused for them. */
static guint64 declared_size(const char *parameters)
{
    const char *size = strcasestr(parameters, " SIZE=");

    return size ? g_ascii_strtoull(size + strlen(" SIZE="), NULL, 10) : 0;
}

static void on_mail(struct smtp_server *server, const char *argument)
{
    const struct smtp_listener_options *options = server->options;
    const char *parameters = "";
    g_autofree char *sender = path_after("FROM:", argument, &parameters);

    if (!server->greeted) {
        refuse(server, "503 5.5.1 Say EHLO first");
    } else if (!server->secure && (options->tls == SMTP_TLS_REQUIRED || options->tls_ca_file)) {
        refuse(server, "530 5.7.0 Say STARTTLS first");
    } else if (server->sender) {
        refuse(server, "503 5.5.1 A mail is in progress");
    } else if (!sender) {
        refuse(server, "501 5.5.4 The form is MAIL FROM:<address>");
    } else if (declared_size(parameters) > options->max_size) {
        refuse(server, TOO_BIG);
    } else {
        server->sender = g_steal_pointer(&sender);
        say(server, "250 2.1.0 Ok");
    }
}

static void on_rcpt(struct smtp_server *server, const char *argument)
{
    const char *parameters;
    g_autofree char *recipient = path_after("TO:", argument, &parameters);

    if (!server->sender) {
        refuse(server, "503 5.5.1 Say MAIL first");
    } else if (!recipient || !*recipient) {
        refuse(server, "501 5.5.4 The form is RCPT TO:<address>");
    } else if (server->recipients->len >= server->options->max_recipients ||
               server->recipient_bytes >= MAX_RECIPIENT_BYTES) {
        say(server, "452 4.5.3 Too many recipients");
    } else if (server->accepts &&
               !server->accepts(&server->options->endpoint, recipient, server->context)) {
        refuse(server, "550 5.7.1 No mail is taken for that address");
    } else {
        server->recipient_bytes += strlen(recipient);
        g_ptr_array_add(server->recipients, g_steal_pointer(&recipient));
        say(server, "250 2.1.5 Ok");
    }
}

static void on_data(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    if (server->recipients->len == 0) {
        refuse(server, "503 5.5.1 There is no recipient");
        return;
    }
    server->content = g_string_new(NULL);
    server->decoder = SMTP_AT_LINE_START;
    say(server, "354 End with <CR><LF>.<CR><LF>");
}

static void on_rset(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    reset_transaction(server);
    say(server, "250 2.0.0 Ok");
}

static void on_noop(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    say(server, "250 2.0.0 Ok");
}

static void on_vrfy(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    say(server, "252 2.0.0 Send some mail and see");
}

static void on_quit(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    say(server, "221 2.0.0 Bye");
    server->state = SMTP_SERVER_CLOSING;
}

/* A web page can make a browser post SMTP commands to a port on loopback. */
static void on_http(struct smtp_server *server, G_GNUC_UNUSED const char *argument)
{
    smtp_server_dismiss(server, "4.7.0 This is not a web server");
}

static const struct {
    const char *verb;
    void (*act)(struct smtp_server *server, const char *argument);
} commands[] = {
    { "MAIL", on_mail },       { "RCPT", on_rcpt },         { "DATA", on_data },
    { "EHLO", on_ehlo },       { "HELO", on_helo },         { "QUIT", on_quit },
    { "RSET", on_rset },       { "NOOP", on_noop },         { "VRFY", on_vrfy },
    { "XCLIENT", on_xclient }, { "XFORWARD", on_xforward }, { "STARTTLS", on_starttls },
    { "GET", on_http },        { "POST", on_http },         { "CONNECT", on_http },
};

static void obey(struct smtp_server *server, char *line)
{
    struct span verb = { line, strcspn(line, " ") };

    if (!span_is(verb, "RCPT") && ++server->commands > MAX_IDLE_COMMANDS) {
        smtp_server_dismiss(server, "4.7.0 Too many commands without a mail");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (span_is(verb, commands[i].verb)) {
            commands[i].act(server, g_strstrip(line + verb.len));
            return;
        }
    }
    refuse(server, "500 5.5.2 Unknown command");
}

static void read_command(struct smtp_server *server, struct span *input)
{
    GString *line = server->line;

    if (!smtp_take_line(input, line))
        return;
    if (line->len > SMTP_MAX_LINE)
        refuse(server, "500 5.5.2 The line is too long");
    else if (strcspn(line->str, "\r") < line->len)
        refuse(server, "500 5.5.2 The line holds a NUL or a bare CR");
    else
        obey(server, line->str);
    g_string_truncate(line, 0);
}

static void discard_content(struct smtp_server *server, const char *refusal)
{
    drop_content(server);
    server->content = g_string_new(NULL);
    if (!server->refusal)
        server->refusal = refusal;
}

static void read_content(struct smtp_server *server, struct span *input)
{
    bool whole = smtp_decode(&server->decoder, input, server->content);

    if (server->refusal || server->content->len > server->options->max_size)
        discard_content(server, TOO_BIG);
    if (whole && server->refusal) {
        refuse(server, server->refusal);
        reset_transaction(server);
    } else if (whole) {
        server->state = SMTP_SERVER_HAS_MAIL;
    }
}

/* False until the whole header is there. */
static bool read_proxy_header(struct smtp_server *server, struct span *input)
{
    enum proxy_status status = proxy_parse(input, &server->client.origin.ip);

    if (status == PROXY_MALFORMED)
        smtp_server_dismiss(server, "4.5.0 A PROXY header must come first");
    if (status != PROXY_WHOLE)
        return false;
    server->wants_proxy = false;
    server->client.has_address = true;
    reconsider_trust(server);
    open_dialogue(server);
    return true;
}

void smtp_server_feed(struct smtp_server *server, struct span input)
{
    g_autoptr(GString) joined = NULL;
    bool starttls = false;

    if (server->backlog->len > 0) {
        joined = server->backlog;
        server->backlog = g_string_new(NULL);
        span_append(joined, input);
        input = span_of_string(joined);
    }
    while (input.len > 0 && server->state == SMTP_SERVER_READING) {
        if (server->content) {
            read_content(server, &input);
        } else if (!server->wants_proxy) {
            read_command(server, &input);
            starttls = server->state == SMTP_SERVER_WANTS_TLS;
        } else if (!read_proxy_header(server, &input)) {
            break;
        }
    }
    /* What follows STARTTLS is dropped, or it would pass for text under TLS. */
    if (!starttls)
        span_append(server->backlog, input);
}

bool smtp_server_has_backlog(const struct smtp_server *server)
{
    return server->backlog->len > 0;
}

GBytes *smtp_server_take_backlog(struct smtp_server *server)
{
    GString *backlog = server->backlog;

    server->backlog = g_string_new(NULL);
    return g_string_free_to_bytes(backlog);
}

void smtp_server_take_mail(struct smtp_server *server, struct smtp_incoming *incoming)
{
    bool forwarded = server->forwarded.has_address;
    const struct told_origin *told = forwarded ? &server->forwarded : &server->client;

    g_ptr_array_add(server->recipients, NULL);
    *incoming = (struct smtp_incoming){
        .sender = g_steal_pointer(&server->sender),
        .recipients = (char **)g_ptr_array_steal(server->recipients, NULL),
        .content = g_string_free_to_bytes(g_steal_pointer(&server->content)),
        .at = server->options->endpoint,
        .peer = server->peer,
        .origin = told->origin,
        .origin_told = told->has_address,
        .tls = server->secure,
    };
    if (!told->has_address)
        incoming->origin.ip = server->peer.ip;
    if (!told->has_helo && !forwarded)
        g_strlcpy(incoming->origin.helo, server->helo, sizeof incoming->origin.helo);
    reset_transaction(server);
    server->state = SMTP_SERVER_WAITING;
}

void smtp_incoming_clear(struct smtp_incoming *incoming)
{
    g_free(incoming->sender);
    g_strfreev(incoming->recipients);
    g_bytes_unref(incoming->content);
}

void smtp_server_answer(struct smtp_server *server, int code, const char *text)
{
    size_t start = server->out->len;

    g_string_append_printf(server->out, "%03d %.500s", code, text);
    g_strdelimit(server->out->str + start, "\r\n", ' ');
    g_string_append(server->out, "\r\n");
    server->errors = server->commands = 0;
    server->state = code == 421 ? SMTP_SERVER_CLOSING : SMTP_SERVER_READING;
}

size_t smtp_server_buffered(const struct smtp_server *server)
{
    return server->content ? server->content->len : 0;
}

void smtp_server_shed(struct smtp_server *server)
{
    discard_content(server, "452 4.3.1 Too much mail at once; try again later");
}
