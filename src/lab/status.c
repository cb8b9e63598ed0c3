/* status.c - gathered from counters where it can be, so as to be instant in a lab of any size. */
#include "lab/status.h"

#include "lab/official/official.h"
#include "score/trials.h"
#include "store/mail/damage.h"
#include "store/mail/feed.h"
#include "store/names.h"
#include "store/official/dispute.h"
#include "store/trials/full.h"
#include "store/trials/journal.h"
#include "store/trials/live.h"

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

static usec_t last_tried(const struct product_status *status)
{
    return MAX(status->last_answer_at, status->last_error_at);
}

/* Whether it is failing is for the run that tried it last to say. */
static struct product_status health_in(txn_t *txn, const GPtrArray *runs,
                                       const struct product *product, uint16_t number)
{
    struct product_status latest = { 0 };
    struct trial trial = { .product = number };
    usec_t last_answer_at = 0;

    for (guint i = 0; i < runs->len; i++) {
        const run_t *run = runs->pdata[i];
        struct product_status noted = status_get(txn, run->number, number);

        last_answer_at = MAX(last_answer_at, noted.last_answer_at);
        if (last_tried(&noted) > 0 && last_tried(&noted) >= last_tried(&latest)) {
            latest = noted;
            trial.run = run->number;
        }
    }
    latest.last_answer_at = last_answer_at;
    if (trial.run && product->full)
        check_recent_outcomes(txn, trial, &latest);
    return latest;
}

static void add_product(lab_status_t *status, txn_t *txn, const struct product *product)
{
    uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
    struct product_health health = { product,
                                     .noted = health_in(txn, status->runs, product, number) };

    for (guint i = status->runs->len; i-- > 0 && !health.run;) {
        const run_t *run = status->runs->pdata[i];
        g_autoptr(entry_t) entry = entry_find(txn, run->number, product->track, number);

        if (!entry || entry->abandoned)
            continue;
        health.run = run->name;
        health.pending =
            entry_pending(txn, run, entry, status->running && run_current(txn) == run->number);
    }
    g_array_append_val(status->products, health);
}

static void add_feed(lab_status_t *status, txn_t *txn, const settings_t *settings, const char *name)
{
    uint16_t number = name_find(txn, NAME_FEED, name);
    struct flow flow = flow_get(txn, number, wall_now());
    struct feed_flow feed = { g_string_chunk_insert(status->names, name),
                              flow.total,
                              flow.last_hour,
                              live_count_held(txn, number),
                              flow.last_arrival,
                              settings_feed(settings, name)->name != NULL };

    g_array_append_val(status->feeds, feed);
}

static int compare_live_last(const void *a, const void *b)
{
    return (*(run_t *const *)a)->live - (*(run_t *const *)b)->live;
}

static bool choose_runs(txn_t *txn, const char *name, GPtrArray *runs, GError **error)
{
    run_t *named = name ? run_find(txn, name, error) : NULL;

    if (named)
        g_ptr_array_add(runs, named);
    else if (!name)
        g_ptr_array_extend_and_steal(runs, run_list(txn));
    g_ptr_array_sort(runs, compare_live_last);
    return named || !name;
}

bool lab_status(lab_t *lab, const char *run, lab_status_t *status, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(txn_t) txn = store_read(lab_store(lab));

    *status = (lab_status_t){ .running = store_has_runner(lab_store(lab)),
                              .mails = mail_last(txn),
                              .runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free),
                              .feeds = g_array_new(FALSE, FALSE, sizeof(struct feed_flow)),
                              .products = g_array_new(FALSE, FALSE, sizeof(struct product_health)),
                              .damage = damage_list(txn),
                              .names = g_string_chunk_new(1) };
    if (!choose_runs(txn, run, status->runs, error))
        return false;
    if (status->runs->len > 0) {
        status->run = status->runs->pdata[status->runs->len - 1];
        status->unmatched = stray_count(txn, status->run->number);
    }
    for (unsigned number = 1; number <= name_count(txn, NAME_FEED); number++)
        add_feed(status, txn, settings, name_of(txn, NAME_FEED, number));
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (!name_find(txn, NAME_FEED, feed->name))
            add_feed(status, txn, settings, feed->name);
    }
    for (guint i = 0; i < settings->products->len; i++)
        add_product(status, txn, settings->products->pdata[i]);
    return txn_finish(txn, error);
}

static void count_recent(const scope_t *scope, struct product_health *health)
{
    const struct scope_product *product = scope_product(scope, health->product->name, NULL);

    if (!product || product->shape.is_allowlist)
        return;

    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        struct count *count =
            stratum_is_spam(trial.mail->stratum) ? &health->spam : &health->legitimate;

        count->total += trial.counting == COUNTING_VERDICT;
        count->blocked += trial.counting == COUNTING_VERDICT && trial.blocked;
    }
}

bool lab_status_add_rates(lab_t *lab, lab_status_t *status, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));

    for (enum track_kind track = 0; status->run && status->run->live && track < TRACK_COUNT;
         track++) {
        struct query query = { RUN_LIVE, .track = track_words[track], .since = wall_now() - DAY };
        g_autoptr(scope_t) scope = scope_new(txn, lab_settings(lab), &query, error);

        if (!scope)
            return false;
        for (guint i = 0; i < status->products->len; i++)
            count_recent(scope, &g_array_index(status->products, struct product_health, i));
    }
    return txn_finish(txn, error);
}

static bool has_both_kinds(txn_t *txn)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    bool spam = false, legitimate = false;
    struct mail_row row;

    for (mail_id mail; !(spam && legitimate) && mail_scan_next(scan, &mail, &row);) {
        bool is_spam = categories_have(row.categories, CATEGORY_SPAM);

        spam |= is_spam;
        legitimate |= row.categories && !is_spam;
    }
    return spam && legitimate;
}

bool lab_tasks(lab_t *lab, lab_tasks_t *tasks, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    g_autoptr(GPtrArray) disputes = disputes_all(txn);
    g_autoptr(GArray) damage = damage_list(txn);
    const struct period *period;

    *tasks =
        (lab_tasks_t){ runs->len > 0, mail_last(txn),    0,
                       damage->len,   g_ptr_array_new(), runs->len == 0 && has_both_kinds(txn) };
    for (guint i = 0; i < disputes->len; i++)
        tasks->open_disputes += ((const struct dispute *)disputes->pdata[i])->state == DISPUTE_OPEN;
    for (size_t i = 0; (period = calendar_entry(lab_settings(lab)->calendar, i)); i++)
        if (tasks->has_run && period->kind == PERIOD_OFFICIAL &&
            period_state(txn, period, NULL) == PERIOD_ENDED)
            g_ptr_array_add(tasks->to_close, (char *)period->name);
    return txn_finish(txn, error);
}

void lab_tasks_clear(lab_tasks_t *tasks)
{
    g_clear_pointer(&tasks->to_close, g_ptr_array_unref);
}
