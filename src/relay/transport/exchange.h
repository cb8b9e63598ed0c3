/* exchange.h - what the transports build on: a call, as a dialogue on a socket or over HTTP. */
#ifndef RELAY_TRANSPORT_EXCHANGE_H
#define RELAY_TRANSPORT_EXCHANGE_H

#include "relay/transport/transport.h"

#define CALL_TIMEOUT (5 * MINUTE)

/* A transport's own state for a mail begins with this. */
struct call {
    const struct transport_mail *mail;
    struct transport_end end; /* its texts are the three below */
    GString *reply, *transcript, *answer;
    bool ended;
    double first_bayes; /* where rspamd is asked again about a mail: its Bayes in the first reply */

    GList link;
    struct calls *calls;
    transport_done_fn *done;
    void *context;
};

/* The open calls of one transport, whose own state begins with this. */
struct calls {
    const struct full_product *product;
    void (*release)(struct call *call); /* frees what the transport has added to it */
    GQueue open;
    bool vetted; /* the product was found not to learn by itself */
};

static inline const struct full_product *product_of(const void *transport)
{
    return ((const struct calls *)transport)->product;
}

/* Gives size bytes of zeros that begin with a struct call, which is at SMTP_STEP_CONNECT. */
void *call_new(struct calls *calls, size_t size, const struct transport_mail *mail,
               transport_done_fn *done, void *context);

/* Adds each line of text to the transcript; mark is '>', '<' or '*'. */
void call_log(struct call *call, char mark, struct span text);

/* Appends a command's output or an HTTP body to the answer. */
void call_keep_output(struct call *call, struct span output);

/* Says how it ended, and what the product said or what went wrong, in a line. */
void call_end(struct call *call, enum smtp_result result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reports a call that has ended, and frees it. An answer that holds no verdict is reported as a
 * failure, so that the mail is tried again. */
void call_finish(struct call *call);

/* Frees the open calls without reporting them. */
void calls_drop(struct calls *calls);

/* The client's reverse name as a mail server would pass it on: "" unless it leads back to the
 * address. */
static inline const char *client_name(const struct origin *origin)
{
    return origin->rdns_unconfirmed ? "" : origin->rdns;
}

/* A protocol's side of a call, without the socket: it reads "in" and appends to "out". */
struct dialogue {
    struct call call;
    const char *hostname; /* the lab's */
    GString *in, *out;
    bool closed;                             /* nothing more will come in */
    void (*hear)(struct dialogue *dialogue); /* called whenever in or closed has changed */
    struct connection *connection;
};

/* These two fit struct transport_ops. */
void *stream_open(const struct transport_options *options, GError **error);
void stream_close(void *self);

/* As call_new, for a struct that begins with a dialogue. The caller sets hear, and puts its first
 * words in out. */
void *dialogue_new(void *self, size_t size, const struct transport_mail *mail,
                   transport_done_fn *done, void *context);

struct post;

/* Ends the call by the reply, in which the product's key or password has been masked. */
typedef void post_reply_fn(struct call *call, unsigned status, struct span body);

/* These two fit struct transport_ops. */
void *post_open(const struct transport_options *options, GError **error);
void post_close(void *self);

/* socket is the path of a Unix socket, or NULL. The post starts once the caller is back in the
 * loop, so it can still add header fields. */
struct post *post_new(void *self, const char *url, const char *socket, post_reply_fn *replied,
                      const struct transport_mail *mail, transport_done_fn *done, void *context);

/* Adds a header field, and notes it in the transcript. A value that is empty is left out. */
void post_add_field(struct post *post, const char *name, const char *value);

/* Adds a line in which {key} stands for the product's key or password, and does not note it. */
void post_add_secret(struct post *post, const char *template);

/* Ends a call whose reply has a status that the transport has no use for. */
void post_fail(struct call *call, unsigned status, struct span body);

#endif
