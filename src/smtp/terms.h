/* terms.h - a listener's options at one time, with the defaults filled in. */
#ifndef SMTP_TERMS_H
#define SMTP_TERMS_H

#include "base/smtp_options.h"

#include <openssl/ssl.h>

/* Counted, since a session keeps the terms that it began with. */
struct smtp_terms {
    struct smtp_listener_options options;
    GStringChunk *strings;
    SSL_CTX *tls;
};

struct smtp_terms *smtp_terms_new(const struct smtp_listener_options *options, GError **error);
struct smtp_terms *smtp_terms_acquire(struct smtp_terms *terms);
void smtp_terms_release(struct smtp_terms *terms);

#endif
