/* sender.c - a product's settings and its password, put together. */
#include "relay/sender.h"

struct smtp_sender *product_sender_new(struct event_base *base, const struct product *product,
                                       GError **error)
{
    const char *variable = product->full->password_env;
    struct smtp_sender_options options = product->full->server;
    struct smtp_sender *sender = NULL;

    options.password = variable ? g_getenv(variable) : NULL;
    if (variable && (!options.password || !*options.password))
        fail_usage(error, "the environment variable %s holds no password", variable);
    else
        sender = smtp_sender_new(base, &options, error);
    if (!sender)
        g_prefix_error(error, "product %s: ", product->name);
    return sender;
}
