/* listener.c - accepts clients, within the limits on connections. */
#include "smtp/listener.h"

#include "base/error.h"
#include "smtp/session.h"

#include <errno.h>
#include <unistd.h>

/* A newcomer waits in the kernel's queue until a session has had this long to bring a mail. */
#define GRACE SECOND
#define PAUSE (20 * MILLISECOND)

struct smtp_listener {
    int socket;
    struct endpoint endpoint;
    struct event *acceptable, *pause;
    struct smtp_terms *terms;
    struct smtp_sessions sessions;
};

static void on_pause_over(G_GNUC_UNUSED int socket, G_GNUC_UNUSED short what, void *context)
{
    struct smtp_listener *listener = context;

    event_add(listener->acceptable, NULL);
}

static bool evict_or_pause(struct smtp_listener *listener)
{
    struct timeval pause = timeval_of(PAUSE);

    if (smtp_sessions_evict(&listener->sessions, GRACE))
        return true;
    event_del(listener->acceptable);
    evtimer_add(listener->pause, &pause);
    return false;
}

/* The greeting that turns a client away, or NULL. */
static const char *refusal_of(const struct smtp_listener *listener, const struct ip *client)
{
    const struct smtp_listener_options *options = &listener->terms->options;

    if (options->clients ? !ip_nets_contain(options->clients, client) : !ip_is_loopback(client))
        return "554 5.7.1 No mail is taken from your address\r\n";
    if (options->max_per_client < options->max_connections &&
        smtp_sessions_from(&listener->sessions, client) >= options->max_per_client)
        return "421 4.7.0 Too many connections from your address\r\n";
    return NULL;
}

/* One more than the limit is let in, so that only a welcome client can cost another its place. */
static void on_acceptable(int socket, G_GNUC_UNUSED short what, void *context)
{
    struct smtp_listener *listener = context;
    struct sockaddr_storage address = { 0 };

    if (listener->sessions.all.length > listener->terms->options.max_connections &&
        !evict_or_pause(listener))
        return;

    int client = accept4(socket, (struct sockaddr *)&address, &(socklen_t){ sizeof address },
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client < 0) {
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
            evict_or_pause(listener);
        return;
    }

    struct endpoint peer = endpoint_from_sockaddr((struct sockaddr *)&address);
    const char *refusal = refusal_of(listener, &peer.ip);

    if (refusal) {
        send(client, refusal, strlen(refusal), MSG_NOSIGNAL);
        close(client);
        return;
    }
    smtp_session_start(&listener->sessions, listener->terms, client, &peer);
    if (listener->sessions.all.length > listener->terms->options.max_connections)
        smtp_sessions_evict(&listener->sessions, GRACE);
}

/* Sets the port that the endpoint really has. */
static int listen_on(struct endpoint *endpoint, GError **error)
{
    struct sockaddr_storage address;
    socklen_t size = endpoint_to_sockaddr(endpoint, &address);
    int fd = socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        *endpoint = endpoint_from_sockaddr((struct sockaddr *)&address);
        return fd;
    }

    const char *reason = g_strerror(errno);

    fail(error, "cannot listen on %s: %s", endpoint_text(endpoint).str, reason);
    if (fd >= 0)
        close(fd);
    return -1;
}

struct smtp_listener *smtp_listener_new(struct event_base *base,
                                        const struct smtp_listener_options *options,
                                        const struct smtp_handlers *handlers, void *context,
                                        GError **error)
{
    struct smtp_terms *terms = smtp_terms_new(options, error);
    struct endpoint endpoint = options->endpoint;

    if (!terms)
        return NULL;

    int socket = listen_on(&endpoint, error);
    if (socket < 0) {
        smtp_terms_release(terms);
        return NULL;
    }

    struct smtp_listener *listener = g_new0(struct smtp_listener, 1);

    listener->socket = socket;
    listener->endpoint = endpoint;
    listener->terms = terms;
    listener->sessions = (struct smtp_sessions){ base, *handlers, .context = context };
    listener->acceptable = event_new(base, socket, EV_READ | EV_PERSIST, on_acceptable, listener);
    listener->pause = evtimer_new(base, on_pause_over, listener);
    event_add(listener->acceptable, NULL);
    return listener;
}

bool smtp_listener_check(const struct smtp_listener_options *options, GError **error)
{
    struct smtp_terms *terms = smtp_terms_new(options, error);

    if (!terms)
        return false;
    smtp_terms_release(terms);
    return true;
}

void smtp_listener_free(struct smtp_listener *listener)
{
    if (!listener)
        return;
    event_free(listener->acceptable);
    event_free(listener->pause);
    close(listener->socket);
    smtp_sessions_close(&listener->sessions);
    smtp_terms_release(listener->terms);
    g_free(listener);
}

bool smtp_listener_set_options(struct smtp_listener *listener,
                               const struct smtp_listener_options *options, GError **error)
{
    struct smtp_terms *terms = smtp_terms_new(options, error);

    if (!terms)
        return false;
    smtp_terms_release(listener->terms);
    listener->terms = terms;
    return true;
}

struct endpoint smtp_listener_endpoint(const struct smtp_listener *listener)
{
    return listener->endpoint;
}
