/* listeners.c - opening, changing and closing listeners by endpoint. */
#include "run/listeners.h"

#include "base/error.h"
#include "base/log.h"

struct listeners {
    struct event_base *base;
    struct listeners_handlers handlers;
    void *context;
    GPtrArray *doors;
};

struct door {
    struct listeners *set;
    struct endpoint at;
    struct smtp_listener *listener;
};

static void door_free(void *object)
{
    struct door *door = object;

    smtp_listener_free(door->listener);
    g_free(door);
}

struct listeners *listeners_new(struct event_base *base, const struct listeners_handlers *handlers,
                                void *context)
{
    struct listeners *set = g_new(struct listeners, 1);

    *set =
        (struct listeners){ base, *handlers, context, g_ptr_array_new_with_free_func(door_free) };
    return set;
}

void listeners_free(struct listeners *set)
{
    g_ptr_array_unref(set->doors);
    g_free(set);
}

static bool on_recipient(const char *address, void *context)
{
    const struct door *door = context;
    const struct listeners *set = door->set;

    return !set->handlers.recipient || set->handlers.recipient(&door->at, address, set->context);
}

static void on_mail(struct smtp_incoming *incoming, void *context)
{
    const struct door *door = context;

    door->set->handlers.mail(&door->at, incoming, door->set->context);
}

static bool open_or_change(struct listeners *set, const struct smtp_listener_options *options,
                           GError **error)
{
    static const struct smtp_handlers handlers = { on_recipient, on_mail };

    if (!options->clients && !ip_is_loopback(&options->endpoint.ip))
        log_warning("%s takes mail only from loopback until \"clients\" names other hosts",
                    endpoint_text(&options->endpoint).str);
    for (guint i = 0; i < set->doors->len; i++) {
        const struct door *door = set->doors->pdata[i];

        if (endpoint_equal(&door->at, &options->endpoint))
            return smtp_listener_set_options(door->listener, options, error);
    }
    g_autofree struct door *door = g_new(struct door, 1);
    *door = (struct door){ set, options->endpoint, NULL };
    if (!(door->listener = smtp_listener_new(set->base, options, &handlers, door, error)))
        return false;
    g_ptr_array_add(set->doors, g_steal_pointer(&door));
    return true;
}

static unsigned times_wanted(const GArray *wanted, const struct endpoint *at)
{
    unsigned times = 0;

    for (guint i = 0; i < wanted->len; i++)
        times +=
            endpoint_equal(at, &g_array_index(wanted, struct smtp_listener_options, i).endpoint);
    return times;
}

bool listeners_apply(struct listeners *set, const GArray *wanted, GError **error)
{
    for (guint i = set->doors->len; i-- > 0;)
        if (times_wanted(wanted, &((const struct door *)set->doors->pdata[i])->at) == 0)
            g_ptr_array_remove_index(set->doors, i);
    for (guint i = 0; i < wanted->len; i++) {
        const struct smtp_listener_options *options =
            &g_array_index(wanted, struct smtp_listener_options, i);

        if (times_wanted(wanted, &options->endpoint) > 1)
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
