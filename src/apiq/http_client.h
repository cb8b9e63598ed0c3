/* http_client.h - single requests to one HTTP API. Pace and retries are the caller's. */
#ifndef APIQ_HTTP_CLIENT_H
#define APIQ_HTTP_CLIENT_H

#include "conf/partial_product.h"

struct event_base;
struct http_client;

/* Borrows product, and key, which may be NULL. */
struct http_client *http_client_new(struct event_base *base, const struct partial_product *product,
                                    const char *key, GError **error);

/* Drops open requests without calling back; not from within a callback. Accepts NULL. */
void http_client_free(struct http_client *client);

/* Begins at once, on an idle connection if there is one, and follows no redirect. Calls done once,
 * never from within this call. */
void http_client_ask(struct http_client *client, const char *item, reply_fn *done, void *context);

#endif
