/* http_client.c - one lookup in an API: its request, its reply, and what that reply means. */

#include "apiq/http_client.h"

#include "conf/partial_product.h"
#include "http/multi.h"
#include "http/reply.h"
#include "mail/links/url.h"

#include <errno.h>
#include <json.h>

#define LONGEST_RETRY_AFTER (7 * DAY)

struct http_client {
    const struct partial_product *product;
    const char *key;
    GPtrArray *key_spellings; /* as a reply might quote it */
    struct curl_slist *headers;
    struct multi *multi;
    GPtrArray *requests, *idle;
    GString *text;
};

/* Made when first needed, and then used again and again. */
struct request {
    struct http_client *client;
    struct transfer transfer;
    usec_t sent;
    reply_fn *done;
    void *context;
};

static struct request *request_new(struct http_client *client)
{
    struct request *request = g_new0(struct request, 1);

    request->client = client;
    transfer_init(&request->transfer, client->multi, request);
    curl_easy_setopt(request->transfer.handle, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(request->transfer.handle, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(request->transfer.handle, CURLOPT_PATH_AS_IS, 1L);
    g_ptr_array_add(client->requests, request);
    return request;
}

static void request_free(void *data)
{
    g_autofree struct request *request = data;

    transfer_clear(&request->transfer);
}

static enum cause cause_of(CURLcode result, const struct transfer *transfer)
{
    switch (result) {
    case CURLE_OK:
        return CAUSE_NONE;
    case CURLE_OPERATION_TIMEDOUT:
        return CAUSE_TIMEOUT;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
        return CAUSE_TLS;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_BAD_CONTENT_ENCODING:
        return CAUSE_BAD_REPLY;
    default:
        return transfer->too_large ? CAUSE_TOO_LARGE : CAUSE_NO_CONNECTION;
    }
}

static void on_transfer_done(CURLcode result, void *owner)
{
    struct request *request = owner;
    const struct transfer *transfer = &request->transfer;
    struct http_client *client = request->client;
    struct reply reply = {
        .failure = cause_of(result, transfer),
        /* If the host's name could not be resolved for want of a socket, only errno says so. */
        .os_error = result == CURLE_COULDNT_RESOLVE_HOST ? errno : transfer->os_error,
        .status = transfer->status,
        .latency = steady_now() - request->sent,
    };
    curl_off_t seconds = 0;

    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &seconds);
    reply.retry_after = CLAMP(seconds, 0, LONGEST_RETRY_AFTER / SECOND) * SECOND;
    if (reply.failure != CAUSE_NONE)
        g_string_assign(transfer->body, transfer->too_large ? "" : transfer->problem);
    for (guint i = 0; i < client->key_spellings->len; i++)
        key_mask(transfer->body->str, transfer->body->len, client->key_spellings->pdata[i]);
    reply.bytes = span_of_string(transfer->body);

    request->done(&reply, request->context);
    g_ptr_array_add(client->idle, request);
}

static const char *expand(struct http_client *client, const char *template, enum escape escape,
                          const char *item)
{
    template_expand(g_string_truncate(client->text, 0), template, escape, item, client->key);
    return client->text->str;
}

static void add_key_spelling(struct http_client *client, const char *spelling)
{
    if (!g_ptr_array_find_with_equal_func(client->key_spellings, spelling, g_str_equal, NULL))
        g_ptr_array_add(client->key_spellings, g_strdup(spelling));
}

static void add_key_spellings(struct http_client *client)
{
    add_key_spelling(client, client->key);
    add_key_spelling(client, expand(client, "{key:url}", ESCAPE_NONE, NULL));
    add_key_spelling(client, expand(client, "{key:base64url}", ESCAPE_NONE, NULL));

    /* Twice, as an API may quote our JSON body in a string of its own. */
    for (int depth = 0; depth < 2; depth++) {
        for (guint i = 0, known = client->key_spellings->len; i < known; i++) {
            template_expand(g_string_truncate(client->text, 0), "{key:json}", ESCAPE_NONE, NULL,
                            client->key_spellings->pdata[i]);
            add_key_spelling(client, client->text->str);
            g_string_replace(client->text, "/", "\\/", 0);
            add_key_spelling(client, client->text->str);
        }
    }
}

static void *http_open(struct event_base *base, const struct partial_product *product,
                       const char *key, GError **error)
{
    const struct http_product *http = product->http;
    struct multi_options options = { product->concurrency, product->timeout, http->proxy,
                                     http->ca_file, http->tls_verify };
    struct multi *multi = multi_new(base, &options, on_transfer_done, error);

    if (!multi)
        return NULL;

    struct http_client *client = g_new(struct http_client, 1);
    *client = (struct http_client){
        .product = product,
        .key = key,
        .key_spellings = g_ptr_array_new_with_free_func(g_free),
        .multi = multi,
        .headers = curl_slist_append(NULL, "Expect:"),
        .requests = g_ptr_array_new_with_free_func(request_free),
        .idle = g_ptr_array_new(),
        .text = g_string_new(NULL),
    };
    for (const char *const *header = http->headers; *header; header++)
        client->headers =
            curl_slist_append(client->headers, expand(client, *header, ESCAPE_NONE, NULL));
    if (key)
        add_key_spellings(client);
    return client;
}

static void http_close(void *self)
{
    struct http_client *client = self;

    g_ptr_array_unref(client->idle);
    g_ptr_array_unref(client->requests);
    curl_slist_free_all(client->headers);
    multi_free(client->multi);
    g_ptr_array_unref(client->key_spellings);
    g_string_free(client->text, true);
    g_free(client);
}

static void http_ask(void *self, const char *item, reply_fn *done, void *context)
{
    struct http_client *client = self;
    const struct http_product *http = client->product->http;
    struct request *request = client->idle->len > 0
                                  ? g_ptr_array_steal_index(client->idle, client->idle->len - 1)
                                  : request_new(client);
    CURL *handle = request->transfer.handle;

    curl_easy_setopt(handle, CURLOPT_URL, expand(client, http->url, ESCAPE_PERCENT, item));
    if (http->body)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS,
                         expand(client, http->body, http->body_escape, item));
    request->sent = steady_now();
    request->done = done;
    request->context = context;
    transfer_start(&request->transfer, client->multi, http->max_reply);
}

static bool is_success(unsigned status)
{
    return status >= 200 && status < 300;
}

static bool holds(const struct condition *condition, const struct http_reply *reply)
{
    return condition && reply_test(condition, reply) == TRUTH_YES;
}

/* Whether it holds by a part that names the reply's status. */
static bool holds_by_status(const struct condition *condition, const struct http_reply *reply)
{
    if (!holds(condition, reply))
        return false;
    for (guint i = 0; condition->parts && i < condition->parts->len; i++)
        if (holds_by_status(condition->parts->pdata[i], reply))
            return true;
    return condition->status == reply->status;
}

/* An error page must not pass for an answer because some field is absent from it. */
static bool answers(const struct condition *condition, const struct http_reply *reply)
{
    return is_success(reply->status) ? holds(condition, reply) : holds_by_status(condition, reply);
}

static enum answer answer_of(const struct http_product *http, const struct http_reply *reply)
{
    if (answers(http->listed_if, reply))
        return ANSWER_LISTED;
    for (guint i = 0; i < http->clear_status->len; i++)
        if (g_array_index(http->clear_status, unsigned, i) == reply->status)
            return ANSWER_CLEAR;
    if (http->clear_if)
        return answers(http->clear_if, reply) ? ANSWER_CLEAR : ANSWER_NONE;
    return is_success(reply->status) && reply_test(http->listed_if, reply) == TRUTH_NO
               ? ANSWER_CLEAR
               : ANSWER_NONE;
}

static enum cause cause_of_status(unsigned status)
{
    if (is_success(status))
        return CAUSE_BAD_REPLY;
    if (status == 401 || status == 403)
        return CAUSE_ERROR_REPLY;
    return status >= 500 || status == 408 ? CAUSE_SERVER_ERROR : CAUSE_HTTP_STATUS;
}

static struct finding judge(const struct partial_product *product, const struct http_reply *reply)
{
    const struct http_product *http = product->http;
    struct finding finding = finding_none(CAUSE_NONE);

    if (holds(http->quota_if, reply))
        return finding_none(CAUSE_OVER_QUOTA);
    if (reply->status == 429)
        return finding_none(CAUSE_RATE_LIMITED);
    if (reply->status < 500 && holds(http->error_if, reply))
        return finding_none(CAUSE_ERROR_REPLY);

    finding.answer = answer_of(http, reply);
    if (finding.answer == ANSWER_NONE)
        return finding_none(cause_of_status(reply->status));
    for (unsigned i = 0; i < product->sublist_count; i++)
        if (answers(product->sublists[i].listed_if, reply))
            finding.sublists |= UINT32_C(1) << i;
    if (product->score_from)
        finding.score = (float)reply_number(product->score_from, reply);
    return finding;
}

/* A test point is read like any item. */
static struct finding judge_http(const struct partial_product *product, const struct reply *raw,
                                 G_GNUC_UNUSED bool is_test)
{
    struct http_reply reply = { .status = raw->status, .body = raw->bytes };

    reply_parse_json(&reply);
    struct finding finding = judge(product, &reply);
    json_object_put(reply.json);
    return finding;
}

/* Without any user name and password. A proxy's URL may lack its scheme. */
static char *server_of(const char *url)
{
    const char *start = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    g_autofree char *authority = g_strndup(start, strcspn(start, "/?#"));
    const char *at = strrchr(authority, '@');

    return g_strdup(at ? at + 1 : authority);
}

static enum host_place place_of(const char *url)
{
    g_autofree char *server = server_of(url);
    g_autofree char *host = NULL;
    uint16_t port;

    return host_port_parse(server, 1, &host, &port) ? host_place(host) : HOST_OUTSIDE;
}

bool http_is_outside(const struct http_product *http)
{
    return place_of(http->url) == HOST_OUTSIDE ||
           (http->proxy && *http->proxy && place_of(http->proxy) == HOST_OUTSIDE);
}

static char *http_recipient(const struct partial_product *product)
{
    const struct http_product *http = product->http;
    g_autofree char *server = server_of(http->url);
    g_autofree char *proxy = server_of(http->proxy ? http->proxy : "");
    bool is_secure = g_ascii_strncasecmp(http->url, "https", strlen("https")) == 0;

    return g_strdup_printf("%s (%s), by %s%s%s", server, host_place_texts[place_of(http->url)],
                           is_secure ? "HTTPS" : "plain HTTP", *proxy ? " through " : "", proxy);
}

static char *http_describe(const struct reply *reply)
{
    g_autofree char *body = reply_excerpt(reply->bytes);

    return g_strdup_printf("HTTP %u%s%s", reply->status, *body ? " " : "", body);
}

const struct lookup_ops http_lookup_ops = {
    .open = http_open,
    .close = http_close,
    .ask = http_ask,
    .recipient = http_recipient,
    .judge = judge_http,
    .describe = http_describe,
    .replies_in_text = true,
    .if_silent = "check the url and the rules",
    .if_refused = "check the key and the quota",
};
