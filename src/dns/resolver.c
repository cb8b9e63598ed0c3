/* resolver.c - c-ares on libevent.
 *
 * The time-outs are kept here, because c-ares from 1.32 shortens its own to fit a server's usual
 * speed, and would so lose the slow answers. It cannot cancel one query, so a query that has timed
 * out stays in its channel until that is replaced. */
#include "dns/resolver.h"

#include "base/error.h"

#define CARES_NO_DEPRECATED /* ares_query gives the packet, and is in every version */
#include <ares.h>
#include <arpa/nameser.h>
#include <errno.h>
#include <event2/event.h>

#define HAS_SERVERS_CSV (ARES_VERSION >= 0x011c00)
#define HAS_OWN_TIMEOUTS (ARES_VERSION >= 0x012000)

#if HAS_OWN_TIMEOUTS && ARES_VERSION < 0x012200
#error "c-ares 1.32 and 1.33 cannot be made to wait for a slow answer: use an older or a newer one"
#endif

enum {
    RECEIVE_BUFFER = 1 << 20,
    MAX_ABANDONED = 256, /* queries in one channel */
};

struct server {
    char *address;           /* as c-ares reads it */
    struct channel *channel; /* for new queries, or NULL */
};

struct channel {
    struct resolver *resolver;
    struct server *server;
    ares_channel ares;
    GHashTable *events; /* by socket */
    unsigned open, abandoned;
};

struct resolver {
    struct event_base *base;
    usec_t timeout;
    struct server *servers, *current;
    size_t server_count;
    GPtrArray *channels;
    GQueue open; /* of struct query, the oldest first */
    struct event *deadline;
};

struct query {
    GList link;
    struct channel *channel;
    usec_t sent;
    reply_fn *done; /* NULL once it is abandoned */
    void *context;
};

static bool is_server_failure(const struct reply *end)
{
    if (end->failure != CAUSE_NONE)
        return end->failure != CAUSE_NAME_TOO_LONG;

    int code = end->bytes.data[3] & 0x0f;
    return code != ns_r_noerror && code != ns_r_nxdomain;
}

static void end_query(struct query *query, struct reply end)
{
    struct resolver *resolver = query->channel->resolver;
    reply_fn *done = query->done;

    g_queue_unlink(&resolver->open, &query->link);
    query->channel->open--;
    query->done = NULL;
    if (is_server_failure(&end) && resolver->current == query->channel->server &&
        ++resolver->current == resolver->servers + resolver->server_count)
        resolver->current = resolver->servers;
    end.latency = steady_now() - query->sent;
    done(&end, query->context);
}

static void on_packet(void *context, int status, G_GNUC_UNUSED int timeouts, unsigned char *packet,
                      int len)
{
    struct reply end = { .failure = CAUSE_NO_CONNECTION, .os_error = errno };
    g_autofree struct query *query = context;

    if (packet && len >= NS_HFIXEDSZ)
        end = (struct reply){ .bytes = { (char *)packet, (size_t)len } };
    else if (status == ARES_EBADNAME)
        end.failure = CAUSE_NAME_TOO_LONG;
    if (query->done && status != ARES_EDESTRUCTION)
        end_query(query, end);
}

#if HAS_SERVERS_CSV

static void add_servers_of(ares_channel ares, GPtrArray *addresses)
{
    char *list = ares_get_servers_csv(ares);
    g_auto(GStrv) each = g_strsplit(list ? list : "", ",", -1);

    for (char **address = each; *address; address++)
        g_ptr_array_add(addresses, g_strdup(*address));
    ares_free_string(list);
}

#else

static void add_servers_of(ares_channel ares, GPtrArray *addresses)
{
    struct ares_addr_node *list = NULL;
    char text[INET6_ADDRSTRLEN];

    ares_get_servers(ares, &list);
    for (const struct ares_addr_node *node = list; node; node = node->next)
        g_ptr_array_add(addresses,
                        g_strdup(ares_inet_ntop(node->family, &node->addr, text, sizeof text)));
    ares_free_data(list);
}

#endif

static void on_socket_ready(evutil_socket_t socket, short what, void *context)
{
    const struct channel *channel = context;

    errno = 0;
#if HAS_OWN_TIMEOUTS
    ares_fd_events_t ready = {
        socket,
        (what & EV_READ ? ARES_FD_EVENT_READ : 0) | (what & EV_WRITE ? ARES_FD_EVENT_WRITE : 0),
    };
    ares_process_fds(channel->ares, &ready, 1, ARES_PROCESS_FLAG_SKIP_NON_FD);
#else
    ares_process_fd(channel->ares, what & EV_READ ? socket : ARES_SOCKET_BAD,
                    what & EV_WRITE ? socket : ARES_SOCKET_BAD);
#endif
}

static void on_socket_state(void *context, ares_socket_t socket, int readable, int writable)
{
    struct channel *channel = context;
    short what = (short)((readable ? EV_READ : 0) | (writable ? EV_WRITE : 0));

    g_hash_table_remove(channel->events, GINT_TO_POINTER(socket));
    if (what) {
        struct event *event = event_new(channel->resolver->base, socket, (short)(what | EV_PERSIST),
                                        on_socket_ready, channel);

        event_add(event, NULL);
        g_hash_table_insert(channel->events, GINT_TO_POINTER(socket), event);
    }
}

static void channel_free(void *data)
{
    struct channel *channel = data;

    if (channel->ares)
        ares_destroy(channel->ares);
    g_hash_table_unref(channel->events);
    g_free(channel);
}

static int open_channel(struct resolver *resolver, struct server *server)
{
    struct channel *channel = g_new(struct channel, 1);
    struct ares_options options = {
        /* Without NOCHECKRESP, c-ares would hide SERVFAIL and REFUSED. */
        .flags = ARES_FLAG_NOCHECKRESP | ARES_FLAG_STAYOPEN,
        .timeout = (int)(7 * DAY / MILLISECOND),
        .tries = 1,
        .socket_receive_buffer_size = RECEIVE_BUFFER,
        .sock_state_cb = on_socket_state,
        .sock_state_cb_data = channel,
    };
    int given = ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_RCVBUF |
                ARES_OPT_SOCK_STATE_CB;
#ifdef ARES_OPT_QUERY_CACHE
    given |= ARES_OPT_QUERY_CACHE; /* with a lifetime of 0, which turns the cache off */
#endif

    *channel = (struct channel){
        .resolver = resolver,
        .server = server,
        .events = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)event_free),
    };
    int status = ares_init_options(&channel->ares, &options, given);
    if (status == ARES_SUCCESS)
        status = ares_set_servers_ports_csv(channel->ares, server->address);
    if (status != ARES_SUCCESS) {
        channel_free(channel);
        return status;
    }
    g_ptr_array_add(resolver->channels, channel);
    server->channel = channel;
    return status;
}

static void replace_spent_channels(struct resolver *resolver)
{
    for (guint i = resolver->channels->len; i-- > 0;) {
        struct channel *channel = resolver->channels->pdata[i];
        bool is_over = channel->abandoned > 0 && channel->open == 0;

        if (channel->server->channel == channel && (is_over || channel->abandoned >= MAX_ABANDONED))
            channel->server->channel = NULL;
        if (is_over)
            g_ptr_array_remove_index_fast(resolver->channels, i);
    }
}

static void wait_for_deadline(struct resolver *resolver, usec_t wait)
{
    struct timeval time = timeval_of(wait);

    evtimer_add(resolver->deadline, &time);
}

static void on_deadline(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct resolver *resolver = context;
    usec_t now = steady_now();

    for (struct query *query; (query = g_queue_peek_head(&resolver->open));) {
        if (now - query->sent < resolver->timeout) {
            wait_for_deadline(resolver, query->sent + resolver->timeout - now);
            break;
        }
        query->channel->abandoned++;
        end_query(query, (struct reply){ .failure = CAUSE_TIMEOUT });
    }
    replace_spent_channels(resolver);
}

static GPtrArray *addresses_of(const GArray *servers)
{
    GPtrArray *addresses = g_ptr_array_new();
    ares_channel system;

    for (guint i = 0; servers && i < servers->len; i++)
        g_ptr_array_add(addresses,
                        g_strdup(endpoint_text(&g_array_index(servers, struct endpoint, i)).str));
    if (addresses->len == 0 && ares_init_options(&system, NULL, 0) == ARES_SUCCESS) {
        add_servers_of(system, addresses);
        ares_destroy(system);
    }
    return addresses;
}

struct resolver *resolver_new(struct event_base *base, const GArray *servers, usec_t timeout,
                              GError **error)
{
    g_autoptr(GPtrArray) addresses = addresses_of(servers);
    struct resolver *resolver = g_new(struct resolver, 1);

    *resolver = (struct resolver){
        .base = base,
        .timeout = timeout,
        .servers = g_new0(struct server, addresses->len),
        .server_count = addresses->len,
        .channels = g_ptr_array_new_with_free_func(channel_free),
        .deadline = evtimer_new(base, on_deadline, resolver),
    };
    resolver->current = resolver->servers;
    for (guint i = 0; i < addresses->len; i++)
        resolver->servers[i].address = addresses->pdata[i];

    int status = addresses->len > 0 ? open_channel(resolver, resolver->current) : ARES_EFILE;
    if (status == ARES_SUCCESS)
        return resolver;
    fail(error, "cannot set up DNS: %s", ares_strerror(status));
    resolver_free(resolver);
    return NULL;
}

void resolver_free(struct resolver *resolver)
{
    if (!resolver)
        return;
    g_ptr_array_unref(resolver->channels);
    event_free(resolver->deadline);
    for (size_t i = 0; i < resolver->server_count; i++)
        g_free(resolver->servers[i].address);
    g_free(resolver->servers);
    g_free(resolver);
}

void resolver_ask(struct resolver *resolver, const char *name, int type, reply_fn *done,
                  void *context)
{
    struct server *server = resolver->current;

    errno = 0;
    if (!server->channel && open_channel(resolver, server) != ARES_SUCCESS) {
        done(&(struct reply){ .failure = CAUSE_NO_CONNECTION, .os_error = errno }, context);
        return;
    }

    struct query *query = g_new(struct query, 1);
    *query = (struct query){ { .data = query }, server->channel, steady_now(), done, context };
    g_queue_push_tail_link(&resolver->open, &query->link);
    server->channel->open++;
    if (!evtimer_pending(resolver->deadline, NULL))
        wait_for_deadline(resolver, resolver->timeout);
    ares_query(server->channel->ares, name, ns_c_in, type, on_packet, query);
}
