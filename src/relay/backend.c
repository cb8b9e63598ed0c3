/* backend.c - makes an event of each mail that comes back. */
#include "relay/backend.h"

#include "relay/transport/transport.h"
#include "run/listeners.h"

struct backend {
    struct listeners *listeners;
    struct endpoint local, hosted; /* any other endpoint is one of the method's side doors */
    struct lab_clock *clock;
    backend_fn *returned;
    void *context;
};

static void on_mail(struct smtp_incoming *incoming, void *context)
{
    const struct backend *backend = context;
    const struct endpoint *at = &incoming->at;
    struct full_event back = {
        .kind = EVENT_RETURNED,
        .at = lab_clock_read(backend->clock),
        .text = span_of_bytes(incoming->content),
        .sender = incoming->sender,
        .recipient = incoming->recipients[0],
        .peer = incoming->peer.ip,
        .side_door = !endpoint_equal(at, &backend->local) && !endpoint_equal(at, &backend->hosted),
    };

    /* The product would have been done this much sooner if the lab had kept reading. */
    back.at.clock = MAX(back.at.clock - incoming->held_up, 0);
    backend->returned(&back, incoming, backend->context);
}

struct backend *backend_new(struct event_base *base, struct lab_clock *clock, backend_fn *returned,
                            void *context)
{
    struct backend *backend = g_new(struct backend, 1);

    *backend = (struct backend){
        .listeners = listeners_new(base, &(struct smtp_handlers){ .mail = on_mail }, backend),
        .clock = clock,
        .returned = returned,
        .context = context,
    };
    return backend;
}

void backend_free(struct backend *backend)
{
    listeners_free(backend->listeners);
    g_free(backend);
}

/* Returns the site's first endpoint. */
static struct endpoint add_site(GArray *wanted, const struct site *site)
{
    if (site->backends->len == 0)
        return (struct endpoint){ 0 };
    g_array_append_vals(wanted, site->backends->data, site->backends->len);
    return g_array_index(site->backends, struct smtp_listener_options, 0).endpoint;
}

bool backend_listen(struct backend *backend, const settings_t *settings, GError **error)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct smtp_listener_options));

    if (settings) {
        backend->local = add_site(wanted, &settings->local);
        backend->hosted = add_site(wanted, &settings->hosted);
    }
    return listeners_apply(backend->listeners, wanted, error);
}

bool backend_is_used_by(const struct product *product)
{
    return transport_of(product->full) == &smtp_transport;
}
