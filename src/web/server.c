/* server.c - evhttp on one thread. It reads a request whole before the lab is opened, and the lab
 * is closed before the reply is sent, so no client can keep a transaction waiting. */
#include "web/server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/wording.h"
#include "smtp/tls.h"
#include "web/routes.h"

enum {
    HEADER_BYTES_MAX = 32 << 10,
    BODY_BYTES_MAX = 64 << 10,
    IDLE_SECONDS = 30,
};

#define PAGE_POLICY                                                                                \
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; " \
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

/* It holds also where the frame's URL is opened by itself. */
#define MAIL_POLICY                                                                                \
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "    \
    "form-action 'none'; "                                                                         \
    "base-uri 'none'; frame-ancestors 'self'"

struct web_server {
    struct console console;
    SSL_CTX *tls;
    struct event_base *base;
    struct evhttp *http;
    struct event *stops[2];
};

static void send_reply(struct evhttp_request *request, const struct visit *visit)
{
    const char *const fields[][2] = {
        { "Content-Type", visit->type },
        { "Content-Security-Policy", visit->is_mail ? MAIL_POLICY : PAGE_POLICY },
        { "Cache-Control", "no-store" },
        { "Cross-Origin-Opener-Policy", visit->is_mail ? NULL : "same-origin" },
        { "Cross-Origin-Resource-Policy", "same-origin" },
        /* With no-referrer, a form's own Origin would be "null". */
        { "Referrer-Policy", "same-origin" },
        { "X-Content-Type-Options", "nosniff" },
        { "X-DNS-Prefetch-Control", "off" },
        { "Location", visit->location },
        { "Set-Cookie", visit->set_cookie },
        { "Allow", visit->allowed },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i][1])
            evhttp_add_header(evhttp_request_get_output_headers(request), fields[i][0],
                              fields[i][1]);
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), visit->out->str, visit->out->len);
    evhttp_send_reply(request, visit->status, NULL, NULL);
}

static void on_request(struct evhttp_request *request, void *context)
{
    web_server_t *server = context;
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    g_autofree char *form =
        g_strndup((const char *)evbuffer_pullup(input, -1), evbuffer_get_length(input));
    enum evhttp_cmd_type method = evhttp_request_get_command(request);
    g_auto(visit_t) visit =
        visit_begin(&server->console, evhttp_uri_get_path(uri), evhttp_uri_get_query(uri));

    visit.method = method == EVHTTP_REQ_POST                               ? HTTP_POST
                   : method == EVHTTP_REQ_GET || method == EVHTTP_REQ_HEAD ? HTTP_GET
                                                                           : HTTP_OTHER;
    routes_answer(&visit, evhttp_request_get_input_headers(request), form ? form : "");
    send_reply(request, &visit);
}

static struct bufferevent *open_tls(struct event_base *base, void *context)
{
    struct bufferevent *stream = bufferevent_openssl_socket_new(
        base, -1, tls_server_session(context), BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE);

    /* evhttp would go on in the clear. */
    if (!stream)
        g_error("cannot set up TLS");
    return stream;
}

static void on_pause_over(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what,
                          void *listener)
{
    evconnlistener_enable(listener);
}

/* Out of descriptors, accept fails at once and for ever. */
static void on_accept_error(struct evconnlistener *listener, G_GNUC_UNUSED void *context)
{
    evconnlistener_disable(listener);
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, on_pause_over, listener,
                    &(struct timeval){ .tv_sec = 1 });
}

static bool listen_at(web_server_t *server, const struct endpoint *endpoint, GError **error)
{
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_sockaddr(endpoint, &address);
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        -1, (struct sockaddr *)&address, (int)length);

    if (!listener)
        return fail(error, "cannot listen on %s: %s; --listen names another address",
                    endpoint_text(endpoint).str, g_strerror(errno));
    evconnlistener_set_error_cb(listener, on_accept_error);
    evhttp_bind_listener(server->http, listener);
    evhttp_set_max_headers_size(server->http, HEADER_BYTES_MAX);
    evhttp_set_max_body_size(server->http, BODY_BYTES_MAX);
    evhttp_set_timeout(server->http, IDLE_SECONDS);
    /* So that the gate and the routes answer them, and not evhttp. */
    evhttp_set_allowed_methods(server->http, UINT16_MAX);
    evhttp_set_gencb(server->http, on_request, server);
    if (server->tls)
        evhttp_set_bevcb(server->http, open_tls, server->tls);
    return true;
}

/* The usual limit is 1,024, which idle connections could use up, and then no page would open. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static void on_stop(G_GNUC_UNUSED evutil_socket_t number, G_GNUC_UNUSED short what, void *base)
{
    event_base_loopbreak(base);
}

web_server_t *web_server_new(const struct web_options *options, GError **error)
{
    static const int stops[] = { SIGTERM, SIGINT };
    g_autoptr(web_server_t) server = g_new0(web_server_t, 1);
    struct smtp_listener_options files = { .tls = SMTP_TLS_IMPLICIT,
                                           .tls_cert_file = options->tls_cert_file,
                                           .tls_key_file = options->tls_key_file };

    wording_choose_pages();
    console_init(&server->console, options->folder, options->who);
    if (!files.tls_cert_file && (files.tls_key_file || !ip_is_loopback(&options->endpoint.ip))) {
        fail_usage(error,
                   "%s needs TLS: give --tls-cert, or stay on loopback and use an SSH tunnel",
                   files.tls_key_file ? "--tls-key" : "an address other than loopback");
        return NULL;
    }
    if (files.tls_cert_file && !(server->tls = tls_server_context(&files, error)))
        return NULL;
    if (!(server->base = event_base_new()) || !(server->http = evhttp_new(server->base))) {
        fail(error, "cannot make an event loop");
        return NULL;
    }
    allow_all_descriptors();
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        evsignal_add(server->stops[i] = evsignal_new(server->base, stops[i], on_stop, server->base),
                     NULL);
    server->console.gate = gate_new(
        &options->endpoint, server->tls ? SSL_CTX_get0_certificate(server->tls) : NULL, error);
    return server->console.gate && listen_at(server, &options->endpoint, error)
               ? g_steal_pointer(&server)
               : NULL;
}

void web_server_free(web_server_t *server)
{
    for (size_t i = 0; i < G_N_ELEMENTS(server->stops); i++)
        g_clear_pointer(&server->stops[i], event_free);
    g_clear_pointer(&server->http, evhttp_free);
    g_clear_pointer(&server->base, event_base_free);
    console_clear(&server->console);
    SSL_CTX_free(server->tls);
    g_free(server);
}

char *web_server_link(const web_server_t *server)
{
    return gate_link(server->console.gate);
}

void web_server_run(web_server_t *server)
{
    event_base_dispatch(server->base);
}
