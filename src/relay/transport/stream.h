/* stream.h - a transport that holds one dialogue on each connection, by TCP or a Unix socket. */
#ifndef RELAY_TRANSPORT_STREAM_H
#define RELAY_TRANSPORT_STREAM_H

#include "relay/transport/call.h"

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

#endif
