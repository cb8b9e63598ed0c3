/* tls.h - OpenSSL contexts from the options of a sender or a listener. */
#ifndef SMTP_TLS_H
#define SMTP_TLS_H

#include "base/smtp_options.h"

#include <openssl/ssl.h>

/* NULL, with a usage error, if a file is unusable. The caller frees the result. */
SSL_CTX *tls_client_context(const struct smtp_sender_options *options, GError **error);
SSL_CTX *tls_server_context(const struct smtp_listener_options *options, GError **error);

/* A session that has yet to shake hands. name is what the server's certificate must show. */
SSL *tls_client_session(SSL_CTX *context, const char *name);
SSL *tls_server_session(SSL_CTX *context);

/* Why the last call on session failed. The caller frees the result. */
char *tls_failure(const SSL *session);

#endif
