/* terms.c - a listener's own copy of its options. */
#include "smtp/session.h"

#include "smtp/tls.h"

#include <sys/resource.h>

static unsigned default_connections(void)
{
    struct rlimit descriptors = { .rlim_cur = RLIM_INFINITY };

    getrlimit(RLIMIT_NOFILE, &descriptors);
    return (unsigned)MIN(descriptors.rlim_cur / 4, SMTP_MAX_CONNECTIONS);
}

static void fill_defaults(struct smtp_listener_options *options)
{
    if (!options->max_size)
        options->max_size = SMTP_MAX_SIZE;
    if (!options->busy_buffered)
        options->busy_buffered = SMTP_BUSY_BUFFERED;
    if (!options->max_buffered)
        options->max_buffered = 4 * MAX(options->busy_buffered, options->max_size);
    if (!options->max_recipients)
        options->max_recipients = SMTP_MAX_RECIPIENTS;
    if (!options->max_errors)
        options->max_errors = SMTP_MAX_ERRORS;
    if (!options->max_connections)
        options->max_connections = default_connections();
    if (!options->max_per_client)
        options->max_per_client = options->max_connections;
    if (!options->idle_timeout)
        options->idle_timeout = SMTP_IDLE_TIMEOUT;
    if (!options->mail_timeout)
        options->mail_timeout = SMTP_MAIL_TIMEOUT;
}

static const char *keep(struct smtp_terms *terms, const char *text)
{
    return text ? g_string_chunk_insert(terms->strings, text) : NULL;
}

static GArray *copy_nets(GArray *nets)
{
    return nets ? g_array_copy(nets) : NULL;
}

struct smtp_terms *smtp_terms_new(const struct smtp_listener_options *options, GError **error)
{
    SSL_CTX *tls = NULL;

    if (options->tls != SMTP_TLS_NONE || options->tls_ca_file) {
        tls = tls_server_context(options, error);
        if (!tls)
            return NULL;
    }

    struct smtp_terms *terms = g_rc_box_new0(struct smtp_terms);

    terms->tls = tls;
    terms->strings = g_string_chunk_new(256);
    terms->options = *options;
    terms->options.hostname = keep(terms, options->hostname);
    terms->options.tls_cert_file = keep(terms, options->tls_cert_file);
    terms->options.tls_key_file = keep(terms, options->tls_key_file);
    terms->options.tls_ca_file = keep(terms, options->tls_ca_file);
    terms->options.clients = copy_nets(options->clients);
    terms->options.trusted = copy_nets(options->trusted);
    fill_defaults(&terms->options);
    return terms;
}

static void clear_terms(void *box)
{
    struct smtp_terms *terms = box;

    g_clear_pointer(&terms->options.clients, g_array_unref);
    g_clear_pointer(&terms->options.trusted, g_array_unref);
    g_string_chunk_free(terms->strings);
    SSL_CTX_free(terms->tls);
}

void smtp_terms_release(struct smtp_terms *terms)
{
    g_rc_box_release_full(terms, clear_terms);
}
