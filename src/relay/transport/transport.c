/* transport.c - which transport reaches a product. */
#include "relay/transport/transport.h"

static void *open_nothing(const struct transport_options *options, G_GNUC_UNUSED GError **error)
{
    return (void *)options->product;
}

static void close_nothing(G_GNUC_UNUSED void *transport)
{
}

static const struct transport_ops no_transport = { .open = open_nothing, .close = close_nothing };

const struct transport_ops *transport_of(const struct full_product *product)
{
    static const struct transport_ops *const transports[] = {
        [TRANSPORT_SMTP] = &smtp_transport,       [TRANSPORT_SPAMD] = &spamd_transport,
        [TRANSPORT_RSPAMD] = &rspamd_transport,   [TRANSPORT_MILTER] = &milter_transport,
        [TRANSPORT_COMMAND] = &command_transport, [TRANSPORT_HTTP] = &http_transport,
    };

    return transport_is_given(product->transport) ? &no_transport : transports[product->transport];
}
