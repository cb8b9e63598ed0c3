/* post.c - one libcurl transfer for each mail, on connections that are kept alive. */
#include "relay/transport/exchange.h"

#include "base/lookup.h"
#include "conf/template.h"
#include "http/multi.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "parser/pool.h"
#include "relay/answer.h"

#include <errno.h>

enum {
    KEPT_CONNECTIONS = 64,
    EXCERPT_BYTES = 200,
};

struct poster {
    struct calls calls;
    struct multi *multi;
    const char *secret;         /* or NULL */
    struct parser_pool *parser; /* if the body has {text} */
};

struct post {
    struct call call;
    struct poster *poster;
    post_reply_fn *replied;
    struct transfer transfer;
    struct curl_slist *fields;
    GString *request;
};

static void release(struct call *call)
{
    struct post *post = (struct post *)call;

    transfer_clear(&post->transfer);
    curl_slist_free_all(post->fields);
    g_string_free(post->request, TRUE);
}

static void on_done(CURLcode result, void *owner)
{
    struct post *post = owner;
    const struct transfer *transfer = &post->transfer;
    bool is_ours = transfer->os_error && transfer->os_error != EAFNOSUPPORT;
    long sent = 0;

    curl_easy_getinfo(transfer->handle, CURLINFO_REQUEST_SIZE, &sent);
    post->call.end.step = sent > 0 ? SMTP_STEP_END_OF_DATA : SMTP_STEP_CONNECT;
    if (post->poster->secret)
        key_mask(transfer->body->str, transfer->body->len, post->poster->secret);

    if (result == CURLE_OK)
        post->replied(&post->call, transfer->status, span_of_string(transfer->body));
    else if (result == CURLE_WRITE_ERROR)
        call_end(&post->call, SMTP_NO_REPLY, "the reply is too long");
    else
        call_end(&post->call, is_ours ? SMTP_OUR_FAULT : SMTP_NO_REPLY, "%s",
                 *transfer->problem ? transfer->problem : curl_easy_strerror(result));
    call_finish(&post->call);
}

void post_fail(struct call *call, unsigned status, struct span body)
{
    body = span_head(span_trim(body), EXCERPT_BYTES);
    call_end(call, status == 429 || status == 503 ? SMTP_DEFERRED : SMTP_NO_REPLY, "HTTP %u %.*s",
             status, (int)body.len, body.data);
}

static void add_line(struct post *post, const char *line)
{
    post->fields = curl_slist_append(post->fields, line);
    curl_easy_setopt(post->transfer.handle, CURLOPT_HTTPHEADER, post->fields);
}

void post_add_field(struct post *post, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);

    if (!*value)
        return;
    for (char *c = line; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    add_line(post, line);
    call_log(&post->call, '>', span_of(line));
}

void post_add_secret(struct post *post, const char *template)
{
    g_autoptr(GString) line = g_string_new(NULL);

    template_expand(line, template, ESCAPE_NONE, NULL, post->poster->secret);
    add_line(post, line->str);
}

/* Each value is text in the body, whatever it holds. */
static void fill_body(GString *request, const struct poster *poster,
                      const struct transport_mail *mail, struct span words)
{
    const struct full_product *product = poster->calls.product;
    struct span content = span_of_bytes(mail->content);
    g_autofree char *whole = g_utf8_make_valid(request->str, (gssize)request->len);
    g_autofree char *text =
        words.len > 0 ? g_utf8_make_valid(words.data, (gssize)words.len) : g_strdup("");
    g_autofree char *sender = header_decode(header_find(content, "From"));
    g_autofree char *subject = header_decode(header_find(content, "Subject"));

    if (strlen(text) > product->text_limit)
        *g_utf8_prev_char(text + product->text_limit + 1) = '\0';
    template_fill(g_string_truncate(request, 0), product->body, product->body_escape,
                  &(struct template_values){ NULL, poster->secret, product->model, whole, sender,
                                             subject, text });
}

static void start(struct post *post, struct span text)
{
    struct poster *poster = post->poster;

    if (poster->calls.product->body)
        fill_body(post->request, poster, post->call.mail, text);
    curl_easy_setopt(post->transfer.handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     (curl_off_t)post->request->len);
    curl_easy_setopt(post->transfer.handle, CURLOPT_POSTFIELDS, post->request->str);
    /* The reply may be the whole mail, with a verdict added. */
    transfer_start(&post->transfer, poster->multi, post->request->len + ANSWER_MAX_BYTES);
}

static void on_text(enum parse_result result, struct span text, const char *problem, void *context)
{
    struct post *post = context;

    if (result == PARSE_OUR_FAULT) {
        call_end(&post->call, SMTP_OUR_FAULT, "%s", problem);
        call_finish(&post->call);
    } else {
        start(post, result == PARSE_DONE ? text : span_of("[the text cannot be read]\n"));
    }
}

struct post *post_new(void *self, const char *url, const char *socket, post_reply_fn *replied,
                      const struct transport_mail *mail, transport_done_fn *done, void *context)
{
    struct poster *poster = self;
    struct post *post = call_new(&poster->calls, sizeof *post, mail, done, context);
    g_autoptr(GString) address = g_string_new(NULL);

    post->poster = poster;
    post->replied = replied;
    transfer_init(&post->transfer, poster->multi, post);
    post->request = g_string_new(NULL);
    span_append(post->request, mail->stamp);
    span_append(post->request, span_of_bytes(mail->content));

    template_expand(address, url, ESCAPE_PERCENT, NULL, poster->secret);
    curl_easy_setopt(post->transfer.handle, CURLOPT_URL, address->str);
    curl_easy_setopt(post->transfer.handle, CURLOPT_UNIX_SOCKET_PATH, socket);
    add_line(post, "Expect:");
    if (poster->parser)
        parser_pool_submit(poster->parser, PARSER_SEEN_TEXT, mail->content, on_text, post);
    else
        start(post, span_of(""));
    return post;
}

void *post_open(const struct transport_options *options, GError **error)
{
    const struct full_product *product = options->product->full;
    const char *variable = product->password_env;
    const char *secret = variable ? g_getenv(variable) : NULL;

    if (variable && (!secret || !*secret || strpbrk(secret, "\r\n"))) {
        fail_usage(error, "the environment variable %s holds no key or password on one line",
                   variable);
        return NULL;
    }

    struct multi_options network = { KEPT_CONNECTIONS,
                                     options->timeout ? options->timeout : CALL_TIMEOUT,
                                     .ca_file = product->server.tls_ca_file,
                                     .tls_verify = product->server.tls_verify };
    struct multi *multi = multi_new(options->base, &network, on_done, error);

    if (!multi)
        return NULL;
    struct poster *poster = g_new(struct poster, 1);
    *poster = (struct poster){ { product, .release = release },
                               multi,
                               secret,
                               product->text_limit ? parser_pool_new(options->base, 1) : NULL };
    return poster;
}

void post_close(void *self)
{
    g_autofree struct poster *poster = self;

    parser_pool_free(poster->parser);
    calls_drop(&poster->calls);
    multi_free(poster->multi);
}
