/* status.c - gathered from counters, so that it is instant in a lab of any size. */
#include "report/status.h"

#include "store/mail/damage.h"
#include "store/mail/feed.h"
#include "store/names.h"
#include "store/trials/full.h"
#include "store/trials/journal.h"
#include "store/trials/live.h"

static void add_feed(GArray *feeds, txn_t *txn, const char *name)
{
    uint16_t number = name_find(txn, NAME_FEED, name);
    struct flow flow = flow_get(txn, number, wall_now());
    struct feed_flow feed = { name, flow.total, flow.last_hour, live_count_held(txn, number),
                              flow.last_arrival };

    g_array_append_val(feeds, feed);
}

enum {
    MAILS_LOOKED_AT = 2000,
    TELLING_STREAK = 3,
};

/* A product can take every mail and still be of no use. This counts its latest trials, back to the
 * last mail that came back scanned. Spam that it blocks says nothing either way. */
static void check_recent_outcomes(txn_t *txn, struct trial trial, struct product_status *status)
{
    unsigned streak = 0, telling = 0;
    struct full_row row, latest = { 0 };
    mail_id last = mail_last(txn);
    bool has_worked = false;

    for (trial.mail = last; trial.mail > 0 && last - trial.mail < MAILS_LOOKED_AT && !has_worked;
         trial.mail--) {
        if (!full_row_get(txn, trial, &row) || row.outcome == FULL_PENDING)
            continue;
        has_worked = row.outcome == FULL_PASSED || row.outcome == FULL_MARKED;
        streak += !has_worked;

        unsigned categories = mail_row_get(txn, trial.mail).categories;

        if (!has_worked &&
            (full_is_flagged(row.outcome, row.cause) ||
             (categories && !categories_have(categories, CATEGORY_SPAM))) &&
            telling++ == 0)
            latest = row;
    }
    if (status->failing || streak < TELLING_STREAK || telling < (has_worked ? TELLING_STREAK : 1))
        return;
    status->failing = true;
    status->last_error_at = latest.started;
    g_snprintf(status->last_error, sizeof status->last_error,
               "none of its last %u mails came back scanned: %s%s%s", streak,
               full_outcome_words[latest.outcome],
               latest.outcome == FULL_REJECTED ? ", cause: " : "",
               latest.outcome == FULL_REJECTED ? rejection_cause_words[latest.cause] : "");
}

lab_status_t lab_status_read(txn_t *txn, const settings_t *settings, const run_t *run, bool running)
{
    lab_status_t status = { run ? run->name : NULL,
                            running,
                            mail_last(txn),
                            run ? stray_count(txn, run->number) : 0,
                            g_array_new(FALSE, FALSE, sizeof(struct feed_flow)),
                            g_array_new(FALSE, FALSE, sizeof(struct product_standing)),
                            run ? run->changes : NULL,
                            damage_list(txn) };

    for (unsigned number = 1; number <= name_count(txn, NAME_FEED); number++)
        add_feed(status.feeds, txn, name_of(txn, NAME_FEED, number));
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (!name_find(txn, NAME_FEED, feed->name))
            add_feed(status.feeds, txn, feed->name);
    }
    for (guint i = 0; i < settings->products->len; i++) {
        struct product_standing standing = { .product = settings->products->pdata[i] };

        uint16_t number = name_find(txn, NAME_PRODUCT, standing.product->name);

        if (run)
            standing.status = status_get(txn, run->number, number);
        if (run && standing.product->full)
            check_recent_outcomes(txn, (struct trial){ run->number, number, 0 }, &standing.status);
        g_array_append_val(status.products, standing);
    }
    return status;
}

void lab_status_clear(lab_status_t *status)
{
    g_array_unref(status->feeds);
    g_array_unref(status->products);
    g_array_unref(status->damage);
}

const char *product_health(const struct product_status *status)
{
    if (status->failing)
        return "failing";
    return status->last_answer_at ? "ok" : "unknown";
}
