/* multi.c - tells libevent what libcurl waits for, and libcurl what has happened. */
#include "http/multi.h"

#include "base/span.h"
#include "config.h"

#include <errno.h>
#include <event2/event.h>
#include <unistd.h>

struct multi {
    struct event_base *base;
    struct multi_options options;
    CURLM *curl;
    struct event *timer;
    GHashTable *events; /* by socket */
    transfer_fn *done;
};

static void on_event(evutil_socket_t socket, short what, void *context)
{
    struct multi *multi = context;
    int ready = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int left;

    errno = 0;
    curl_multi_socket_action(multi->curl, ready ? socket : CURL_SOCKET_TIMEOUT, ready, &left);
    for (const CURLMsg *message; (message = curl_multi_info_read(multi->curl, &left));) {
        CURL *handle = message->easy_handle;
        CURLcode result = message->data.result;
        struct transfer *transfer;
        long status = 0;

        curl_easy_getinfo(handle, CURLINFO_PRIVATE, &transfer);
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
        curl_multi_remove_handle(multi->curl, handle);
        transfer->status = (unsigned)status;
        multi->done(result, transfer->owner);
    }
}

static int on_socket_change(G_GNUC_UNUSED CURL *handle, curl_socket_t socket, int wanted,
                            void *context, G_GNUC_UNUSED void *socket_context)
{
    struct multi *multi = context;

    g_hash_table_remove(multi->events, GINT_TO_POINTER(socket));
    if (wanted != CURL_POLL_REMOVE) {
        int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
        struct event *event =
            event_new(multi->base, socket, (short)(what | EV_PERSIST), on_event, multi);

        event_add(event, NULL);
        g_hash_table_insert(multi->events, GINT_TO_POINTER(socket), event);
    }
    return 0;
}

static int on_timer_change(G_GNUC_UNUSED CURLM *curl, long milliseconds, void *context)
{
    struct multi *multi = context;
    struct timeval wait = timeval_of(MAX(milliseconds, 0) * MILLISECOND);

    return milliseconds < 0 ? evtimer_del(multi->timer) : evtimer_add(multi->timer, &wait);
}

struct multi *multi_new(struct event_base *base, const struct multi_options *options,
                        transfer_fn *done, GError **error)
{
    if (options->ca_file && access(options->ca_file, R_OK) != 0) {
        fail_usage(error, "cannot read ca_file %s: %s", options->ca_file, g_strerror(errno));
        return NULL;
    }

    struct multi *multi = g_new(struct multi, 1);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    *multi = (struct multi){
        .base = base,
        .options = *options,
        .curl = curl_multi_init(),
        .timer = evtimer_new(base, on_event, multi),
        .events = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)event_free),
        .done = done,
    };
    curl_multi_setopt(multi->curl, CURLMOPT_MAXCONNECTS, (long)options->connections);
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERFUNCTION, on_timer_change);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERDATA, multi);
    return multi;
}

void multi_free(struct multi *multi)
{
    curl_multi_cleanup(multi->curl);
    g_hash_table_unref(multi->events);
    event_free(multi->timer);
    g_free(multi);
    curl_global_cleanup();
}

static size_t on_data(char *data, G_GNUC_UNUSED size_t one, size_t len, void *context)
{
    struct transfer *transfer = context;

    transfer->too_large = transfer->body->len + len > transfer->max_body;
    if (transfer->too_large)
        return 0;
    span_append(transfer->body, (struct span){ data, len });
    return len;
}

/* libcurl does not tell why it got no socket. */
static curl_socket_t open_socket(void *context, G_GNUC_UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *address)
{
    struct transfer *transfer = context;
    int made = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);

    transfer->os_error = made < 0 ? errno : 0;
    return made;
}

static void set_network_options(CURL *handle, const struct multi_options *options)
{
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)MAX(options->timeout / MILLISECOND, 1));
    /* Both are set, so that the environment's proxy variables count for nothing. */
    curl_easy_setopt(handle, CURLOPT_PROXY, options->proxy ? options->proxy : "");
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, (long)options->tls_verify);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, options->tls_verify ? 2L : 0L);
    if (options->ca_file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
}

void transfer_init(struct transfer *transfer, const struct multi *multi, void *owner)
{
    CURL *handle = curl_easy_init();

    *transfer = (struct transfer){ .handle = handle, .body = g_string_new(NULL), .owner = owner };
    set_network_options(handle, &multi->options);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->problem);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, transfer);
}

void transfer_start(struct transfer *transfer, struct multi *multi, size_t max_body)
{
    g_string_truncate(transfer->body, 0);
    transfer->max_body = max_body;
    transfer->too_large = false;
    transfer->os_error = 0;
    curl_multi_add_handle(multi->curl, transfer->handle);
}

void transfer_clear(struct transfer *transfer)
{
    curl_easy_cleanup(transfer->handle);
    g_string_free(transfer->body, true);
}
