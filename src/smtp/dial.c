/* dial.c - finds a host's addresses, and tries each. */
#include "smtp/dial.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECT_TIMEOUT (30 * SECOND)
#define CACHE_LIFE MINUTE

/* Only getaddrinfo knows all of the system's sources of names, and it blocks. So it has a thread,
 * which shares nothing but a socket with the loop and can be left behind. */
struct question {
    char *host;
    int socket;
};

struct answer {
    int status;
    struct ip addresses[DIAL_MAX_ADDRESSES];
};

struct dial {
    struct event_base *base;
    const struct smtp_sender_options *options;
    struct address_cache *cache;
    dial_fn *done;
    void *context;

    struct ip addresses[DIAL_MAX_ADDRESSES];
    size_t tried;
    int socket; /* to the thread, then to the server */
    struct event *event;
    struct dial_result result;
    char *cause;
};

static void *look_up(void *context)
{
    struct question *question = context;
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
    struct addrinfo *found = NULL;
    struct answer answer = { .status = getaddrinfo(question->host, NULL, &hints, &found) };
    size_t count = 0;

    for (struct addrinfo *each = found; each && count < DIAL_MAX_ADDRESSES; each = each->ai_next)
        answer.addresses[count++] = endpoint_from_sockaddr(each->ai_addr).ip;
    if (found)
        freeaddrinfo(found);
    send(question->socket, &answer, sizeof answer, MSG_NOSIGNAL);
    close(question->socket);
    g_free(question->host);
    g_free(question);
    return NULL;
}

static void close_socket(struct dial *dial)
{
    g_clear_pointer(&dial->event, event_free);
    if (dial->socket >= 0)
        close(dial->socket);
    dial->socket = -1;
}

void dial_cancel(struct dial *dial)
{
    if (!dial)
        return;
    close_socket(dial);
    g_free(dial->cause);
    g_free(dial);
}

static void await(struct dial *dial, short what, event_callback_fn callback)
{
    usec_t timeout = dial->options->timeout;
    struct timeval delay = timeval_of(timeout ? timeout : CONNECT_TIMEOUT);

    dial->event = event_new(dial->base, dial->socket, what, callback, dial);
    event_add(dial->event, &delay);
}

static void on_end(G_GNUC_UNUSED int socket, G_GNUC_UNUSED short what, void *context)
{
    struct dial *dial = context;
    struct dial ended = *dial;
    g_autofree char *cause = g_steal_pointer(&dial->cause);

    dial_cancel(dial);
    ended.result.cause = cause;
    ended.done(&ended.result, ended.context);
}

static void give_up(struct dial *dial)
{
    dial->event = evtimer_new(dial->base, on_end, dial);
    evtimer_add(dial->event, &(struct timeval){ 0 });
}

static void note_failure(struct dial *dial, const char *action, const char *object,
                         const char *reason, bool our_fault)
{
    close_socket(dial);
    g_free(dial->cause);
    dial->cause = g_strdup_printf("cannot %s %s: %s", action, object, reason);
    dial->result.our_fault = our_fault;
}

static bool is_unix(const struct smtp_sender_options *options)
{
    return options->host[0] == '/';
}

static void note_connect_failure(struct dial *dial, int error)
{
    bool no_way = error == EADDRNOTAVAIL || error == EAFNOSUPPORT;
    bool ours = no_way || error == EMFILE || error == ENFILE || error == ENOMEM ||
                error == ENOBUFS || error == EADDRINUSE;

    /* That we have no IPv6 does not excuse a server that has refused us by IPv4. */
    if (no_way && dial->cause)
        close_socket(dial);
    else if (is_unix(dial->options))
        note_failure(dial, "connect to", dial->options->host, g_strerror(error), ours);
    else
        note_failure(dial, "connect to", endpoint_text(&dial->result.remote).str, g_strerror(error),
                     ours);
}

static void try_next_address(struct dial *dial);

static void on_connected(int socket, short what, void *context)
{
    struct dial *dial = context;
    struct sockaddr_storage local = { 0 };
    int error = ETIMEDOUT;

    if (what & EV_WRITE)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error });
    if (error) {
        note_connect_failure(dial, error);
        try_next_address(dial);
        return;
    }
    if (!is_unix(dial->options)) {
        getsockname(socket, (struct sockaddr *)&local, &(socklen_t){ sizeof local });
        dial->result.local = endpoint_from_sockaddr((struct sockaddr *)&local);
    }
    dial->result.socket = socket;
    dial->socket = -1;
    on_end(-1, 0, dial);
}

/* A server whose queue of connections is full may drop one that the client takes to be open. The
 * client would wait minutes for a greeting, but a probe draws a reset. A server that answers no
 * probe is left to the time-out of its step. */
static void probe_when_silent(int fd)
{
    enum {
        SECONDS = 5,
        MOST_PROBES = 127
    };

    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ SECONDS }, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){ SECONDS }, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){ MOST_PROBES }, sizeof(int));
}

/* Returns -1 and sets errno on failure. */
static int open_socket(int version, const struct ip *source)
{
    struct sockaddr_storage address;
    socklen_t size = endpoint_to_sockaddr(&(struct endpoint){ .ip = *source }, &address);
    int fd =
        socket(version == 4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0)
        probe_when_silent(fd);
    if (fd < 0 || !source->version)
        return fd;
    /* Lets connect choose the port, which can then serve several destinations. */
    setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){ 1 }, sizeof(int));
    if (bind(fd, (struct sockaddr *)&address, size) == 0)
        return fd;

    int error = errno;

    close(fd);
    errno = error;
    return -1;
}

bool dial_check_source(const struct smtp_sender_options *options, GError **error)
{
    const struct ip *source = &options->source;
    struct ip server;

    if (!source->version || is_unix(options))
        return true;
    if (ip_parse(options->host, &server) && server.version != source->version)
        return fail_usage(error, "cannot send from %s to %s: one is IPv4 and the other IPv6",
                          ip_text(source).str, options->host);

    int fd = open_socket(source->version, source);

    if (fd < 0) {
        const char *reason = g_strerror(errno);

        return fail_usage(error, "cannot send from %s: %s", ip_text(source).str, reason);
    }
    close(fd);
    return true;
}

static bool start_connecting(struct dial *dial, const struct ip *ip)
{
    struct sockaddr_storage address;

    dial->result.remote = (struct endpoint){ *ip, dial->options->port };

    socklen_t size = endpoint_to_sockaddr(&dial->result.remote, &address);

    dial->socket = open_socket(ip->version, &dial->options->source);
    if (dial->socket < 0 ||
        (connect(dial->socket, (struct sockaddr *)&address, size) < 0 && errno != EINPROGRESS)) {
        note_connect_failure(dial, errno);
        return false;
    }
    await(dial, EV_WRITE, on_connected);
    return true;
}

static void try_next_address(struct dial *dial)
{
    const struct ip *source = &dial->options->source;

    while (dial->tried < DIAL_MAX_ADDRESSES && dial->addresses[dial->tried].version) {
        const struct ip *ip = &dial->addresses[dial->tried++];

        if ((!source->version || source->version == ip->version) && start_connecting(dial, ip))
            return;
    }
    if (!dial->cause)
        note_failure(dial, "send from", ip_text(source).str,
                     "the server has no address of that family", true);
    give_up(dial);
}

static void connect_to_path(struct dial *dial)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    size_t len = g_strlcpy(address.sun_path, dial->options->host, sizeof address.sun_path);

    errno = ENAMETOOLONG;
    if (len < sizeof address.sun_path)
        dial->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (dial->socket < 0 ||
        connect(dial->socket, (struct sockaddr *)&address, sizeof address) < 0) {
        note_connect_failure(dial, errno);
        give_up(dial);
    } else {
        await(dial, EV_WRITE, on_connected);
    }
}

static void use_cache(struct dial *dial)
{
    memcpy(dial->addresses, dial->cache->addresses, sizeof dial->addresses);
    try_next_address(dial);
}

static void on_answer(int socket, G_GNUC_UNUSED short what, void *context)
{
    struct dial *dial = context;
    struct answer answer;

    if (recv(socket, &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer)
        answer.status = EAI_AGAIN;
    close_socket(dial);
    if (answer.status == 0) {
        memcpy(dial->cache->addresses, answer.addresses, sizeof answer.addresses);
        dial->cache->expires = steady_now() + CACHE_LIFE;
    }
    /* Old addresses are better than charging our resolver's bad moment to the server. */
    if (dial->cache->expires) {
        use_cache(dial);
        return;
    }
    note_failure(dial, "find", dial->options->host, gai_strerror(answer.status),
                 answer.status == EAI_SYSTEM || answer.status == EAI_MEMORY);
    give_up(dial);
}

static bool start_lookup(struct dial *dial)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return false;

    struct question *question = g_new(struct question, 1);

    *question = (struct question){ g_strdup(dial->options->host), pair[1] };
    dial->socket = pair[0];
    g_thread_unref(g_thread_new("resolver", look_up, question));
    await(dial, EV_READ, on_answer);
    return true;
}

struct dial *dial_start(struct event_base *base, const struct smtp_sender_options *options,
                        struct address_cache *cache, dial_fn *done, void *context)
{
    struct dial *dial = g_new(struct dial, 1);

    *dial = (struct dial){ base, options, cache, done, context, .socket = -1, .result.socket = -1 };
    if (is_unix(options)) {
        connect_to_path(dial);
    } else if (ip_parse(options->host, &dial->addresses[0])) {
        try_next_address(dial);
    } else if (steady_now() < cache->expires) {
        use_cache(dial);
    } else if (!start_lookup(dial)) {
        note_failure(dial, "find", options->host, g_strerror(errno), true);
        give_up(dial);
    }
    return dial;
}
