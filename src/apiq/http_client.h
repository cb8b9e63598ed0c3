/* http_client.h - where the lookups in an HTTP API go. */
#ifndef APIQ_HTTP_CLIENT_H
#define APIQ_HTTP_CLIENT_H

#include "base/lookup.h"

struct http_product;

/* Whether the API, or the proxy on the way, is beyond the local network. */
bool http_is_outside(const struct http_product *http);

#endif
