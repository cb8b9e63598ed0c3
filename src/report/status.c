/* status.c - gathered from counters, so that it is instant in a lab of any size. */
#include "report/status.h"

#include "store/flow.h"
#include "store/journal.h"
#include "store/live.h"
#include "store/names.h"

static void add_feed(GArray *feeds, txn_t *txn, const char *name)
{
    uint16_t number = name_find(txn, NAME_FEED, name);
    struct flow flow = flow_get(txn, number, wall_now());
    struct feed_flow feed = { name, flow.total, flow.last_hour, live_count_held(txn, number),
                              flow.last_arrival };

    g_array_append_val(feeds, feed);
}

lab_status_t lab_status_read(txn_t *txn, const settings_t *settings, const run_t *run, bool running)
{
    lab_status_t status = { run ? run->name : NULL,
                            running,
                            mail_last(txn),
                            run ? stray_count(txn, run->number) : 0,
                            g_array_new(FALSE, FALSE, sizeof(struct feed_flow)),
                            g_array_new(FALSE, FALSE, sizeof(struct product_standing)),
                            run ? run->changes : NULL };

    for (unsigned number = 1; number <= name_count(txn, NAME_FEED); number++)
        add_feed(status.feeds, txn, name_of(txn, NAME_FEED, number));
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (!name_find(txn, NAME_FEED, feed->name))
            add_feed(status.feeds, txn, feed->name);
    }
    for (guint i = 0; i < settings->products->len; i++) {
        struct product_standing standing = { .product = settings->products->pdata[i] };

        if (run)
            standing.status =
                status_get(txn, run->number, name_find(txn, NAME_PRODUCT, standing.product->name));
        g_array_append_val(status.products, standing);
    }
    return status;
}

void lab_status_clear(lab_status_t *status)
{
    g_array_unref(status->feeds);
    g_array_unref(status->products);
}

const char *product_health(const struct product_status *status)
{
    if (status->failing)
        return "failing";
    return status->last_answer_at ? "ok" : "unknown";
}
