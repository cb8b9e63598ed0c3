/* tls.c - certificates, keys and the checking of names. */
#include "smtp/tls.h"

#include "base/error.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

static const char *take_reason(void)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);

    ERR_clear_error();
    return reason ? reason : "unknown error";
}

static SSL_CTX *new_context(const SSL_METHOD *method)
{
    SSL_CTX *context = SSL_CTX_new(method);

    if (!context)
        g_error("cannot set up TLS: %s", take_reason());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    /* An empty pass phrase, or OpenSSL would ask for one on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, (void *)"");
    return context;
}

static SSL_CTX *unusable(SSL_CTX *context, const char *what, const char *path, GError **error)
{
    fail_usage(error, "cannot use %s as the TLS %s: %s", path, what, take_reason());
    SSL_CTX_free(context);
    return NULL;
}

SSL_CTX *tls_client_context(const struct smtp_sender_options *options, GError **error)
{
    SSL_CTX *context = new_context(TLS_client_method());

    if (options->tls_ca_file && !SSL_CTX_load_verify_file(context, options->tls_ca_file))
        return unusable(context, "authorities", options->tls_ca_file, error);
    if (options->tls_verify && !options->tls_ca_file)
        SSL_CTX_set_default_verify_paths(context);
    SSL_CTX_set_verify(context, options->tls_verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, NULL);
    return context;
}

SSL_CTX *tls_server_context(const struct smtp_listener_options *options, GError **error)
{
    const char *key_file = options->tls_key_file ? options->tls_key_file : options->tls_cert_file;

    if (!options->tls_cert_file || options->tls == SMTP_TLS_NONE) {
        fail_usage(error,
                   "a listener that checks or encrypts by TLS needs it on, and a certificate");
        return NULL;
    }

    SSL_CTX *context = new_context(TLS_server_method());

    if (!SSL_CTX_use_certificate_chain_file(context, options->tls_cert_file))
        return unusable(context, "certificate", options->tls_cert_file, error);
    if (!SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return unusable(context, "key", key_file, error);
    if (options->tls_ca_file) {
        if (!SSL_CTX_load_verify_file(context, options->tls_ca_file))
            return unusable(context, "authorities", options->tls_ca_file, error);
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
        /* Without one, a verified client that resumes its session is refused. */
        SSL_CTX_set_session_id_context(context, (const unsigned char *)"smtp", 4);
    }
    return context;
}

static SSL *new_session(SSL_CTX *context)
{
    SSL *session = SSL_new(context);

    if (!session)
        g_error("cannot set up TLS: %s", take_reason());
    return session;
}

SSL *tls_client_session(SSL_CTX *context, const char *name)
{
    SSL *session = new_session(context);

    SSL_set_connect_state(session);
    SSL_set1_host(session, name); /* It takes an address too. */
    if (!g_hostname_is_ip_address(name))
        SSL_set_tlsext_host_name(session, name);
    return session;
}

SSL *tls_server_session(SSL_CTX *context)
{
    SSL *session = new_session(context);

    SSL_set_accept_state(session);
    return session;
}

char *tls_failure(const SSL *session)
{
    bool untrusted = ERR_GET_REASON(ERR_peek_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED;
    const char *reason = take_reason();

    if (untrusted)
        return g_strdup_printf("TLS failed: %s: %s", reason,
                               X509_verify_cert_error_string(SSL_get_verify_result(session)));
    return g_strdup_printf("TLS failed: %s", reason);
}
