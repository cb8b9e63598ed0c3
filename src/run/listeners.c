/* listeners.c - opening, changing and closing listeners by endpoint. */
#include "run/listeners.h"

#include "base/error.h"
#include "base/log.h"

struct listeners {
    struct event_base *base;
    struct smtp_handlers handlers;
    void *context;
    GPtrArray *members;
};

struct listeners *listeners_new(struct event_base *base, const struct smtp_handlers *handlers,
                                void *context)
{
    struct listeners *set = g_new(struct listeners, 1);

    *set = (struct listeners){ base, *handlers, context,
                               g_ptr_array_new_with_free_func((GDestroyNotify)smtp_listener_free) };
    return set;
}

void listeners_free(struct listeners *set)
{
    g_ptr_array_unref(set->members);
    g_free(set);
}

static bool open_or_change(struct listeners *set, const struct smtp_listener_options *options,
                           GError **error)
{
    if (!options->clients && !ip_is_loopback(&options->endpoint.ip))
        log_warning("%s takes mail only from loopback until \"clients\" names other hosts",
                    endpoint_text(&options->endpoint).str);
    for (guint i = 0; i < set->members->len; i++) {
        struct endpoint at = smtp_listener_endpoint(set->members->pdata[i]);

        if (endpoint_equal(&at, &options->endpoint))
            return smtp_listener_set_options(set->members->pdata[i], options, error);
    }
    struct smtp_listener *listener =
        smtp_listener_new(set->base, options, &set->handlers, set->context, error);

    if (listener)
        g_ptr_array_add(set->members, listener);
    return listener != NULL;
}

static unsigned times_wanted(const GArray *wanted, struct endpoint at)
{
    unsigned times = 0;

    for (guint i = 0; i < wanted->len; i++)
        times +=
            endpoint_equal(&at, &g_array_index(wanted, struct smtp_listener_options, i).endpoint);
    return times;
}

bool listeners_apply(struct listeners *set, const GArray *wanted, GError **error)
{
    for (guint i = set->members->len; i-- > 0;)
        if (times_wanted(wanted, smtp_listener_endpoint(set->members->pdata[i])) == 0)
            g_ptr_array_remove_index(set->members, i);
    for (guint i = 0; i < wanted->len; i++) {
        const struct smtp_listener_options *options =
            &g_array_index(wanted, struct smtp_listener_options, i);

        if (times_wanted(wanted, options->endpoint) > 1)
            return fail_usage(error, "two listeners in the settings have the address %s",
                              endpoint_text(&options->endpoint).str);
        if (!open_or_change(set, options, error))
            return false;
    }
    return true;
}

void reply_if_stored(struct smtp_incoming *incoming, bool stored)
{
    if (stored)
        smtp_incoming_reply(incoming, 250, "2.0.0 Stored");
    else
        smtp_incoming_reply(incoming, 451, "4.3.0 The store cannot be written; try again later");
}
