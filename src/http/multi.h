/* multi.h - HTTP transfers by libcurl, driven by libevent. They follow no redirect. */
#ifndef HTTP_MULTI_H
#define HTTP_MULTI_H

#include "base/clock.h"
#include "base/error.h"

#include <curl/curl.h>

struct event_base;
struct multi;

/* For all the transfers to one product. The texts are borrowed. */
struct multi_options {
    unsigned connections; /* to keep alive */
    usec_t timeout;
    const char *proxy, *ca_file; /* or NULL */
    bool tls_verify;
};

/* The caller sets the request on the handle, and reads the rest once the transfer is done. */
struct transfer {
    CURL *handle;
    unsigned status;
    GString *body;
    size_t max_body;
    bool too_large;
    int os_error; /* errno, if no socket could be opened */
    char problem[CURL_ERROR_SIZE];
    void *owner;
};

typedef void transfer_fn(CURLcode result, void *owner);

/* Fails if ca_file cannot be read. Clear all its transfers before freeing it. */
struct multi *multi_new(struct event_base *base, const struct multi_options *options,
                        transfer_fn *done, GError **error);
void multi_free(struct multi *multi);

/* The transfer must stay where it is until it is cleared. Once done, it can be started again. */
void transfer_init(struct transfer *transfer, const struct multi *multi, void *owner);
void transfer_start(struct transfer *transfer, struct multi *multi, size_t max_body);
void transfer_clear(struct transfer *transfer);

#endif
