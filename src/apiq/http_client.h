/* http_client.h - lookups in an HTTP API. They reuse connections, and follow no redirect. */
#ifndef APIQ_HTTP_CLIENT_H
#define APIQ_HTTP_CLIENT_H

#include "base/lookup.h"

extern const struct lookup_ops http_lookup_ops;

struct http_product;

/* Whether the API, or the proxy on the way, is beyond the local network. */
bool http_is_outside(const struct http_product *http);

#endif
