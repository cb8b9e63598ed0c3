/* health_watch.c - when to check, and which stretches a check makes void. */
#include "partial/health_watch.h"

#include "base/fingerprints.h"
#include "base/log.h"
#include "conf/shape.h"
#include "partial/judge.h"

enum {
    UNWELL_HASTE = 10 /* how many times as often a product is checked while it is unwell */
};

struct health_watch {
    struct runner *runner;
    const struct product *product;
    uint32_t run;
    uint16_t number;
    struct asker *asker;

    struct health_trend trend;
    uint32_t last;         /* the last check that has ended */
    uint32_t oldest_sound; /* the one after the last void stretch */
    bool has_begun;        /* there has been a check in this session */
    usec_t checked_at;     /* steady */
    bool owes_check; /* lookups were made since the last check, perhaps in an earlier session */
    usec_t unwell_at;
    size_t lookups; /* since the last check began */

    struct checking *checking; /* or NULL */
    unsigned unwritten;
};

struct checking {
    struct health_watch *watch;
    struct inquiry inquiry;
    struct health_check check;
    struct stretches voided;
    enum cause void_cause;
    bool concludes;
};

void test_points_add(struct inquiry *inquiry, const struct partial_product *product)
{
    if (product->test_listed)
        inquiry_add_item(inquiry, product->test_listed, SOURCE_CLIENT);
    if (product->test_clear)
        inquiry_add_item(inquiry, product->test_clear, SOURCE_CLIENT);
}

struct health_check test_points_read(const struct inquiry *inquiry,
                                     const struct partial_product *product)
{
    struct health_check check = { .at = wall_now() };

    if (product->test_listed)
        check.points[TEST_LISTED] = inquiry->lookups[0];
    if (product->test_clear)
        check.points[TEST_CLEAR] = inquiry->lookups[inquiry->count - 1];
    check.health = judge_health(check.points);
    return check;
}

static void checking_free(struct checking *checking)
{
    inquiry_clear(&checking->inquiry);
    g_free(checking);
}

static void write_check(txn_t *txn, void *job)
{
    const struct checking *checking = job;
    const struct health_watch *watch = checking->watch;

    health_put(txn, watch->run, watch->number, &checking->check);
    if (checking->void_cause != CAUSE_NONE)
        stretches_make_void(txn, watch->run, watch->number, checking->voided, checking->void_cause);
}

static void on_check_written(G_GNUC_UNUSED bool stored, void *job)
{
    struct checking *checking = job;

    checking->watch->unwritten--;
    runner_wake(checking->watch->runner);
    checking_free(checking);
}

static void announce(const struct health_watch *watch, const struct checking *checking,
                     const struct health_trend *before)
{
    const char *name = watch->product->name;
    enum cause health = checking->check.health;
    bool is_first = watch->checked_at == 0;

    if (checking->void_cause != CAUSE_NONE && health == CAUSE_LIST_UNREACHABLE) {
        if (before->anchor + 2 == checking->check.number)
            log_warning("%s: %s; its test points get no answer", name, cause_text(health));
    } else if (checking->void_cause != CAUSE_NONE &&
               (is_first || health != before->anchor_health)) {
        log_warning("%s: %s, by its test points; its lookups are unanswered until that changes. "
                    "\"spamlab check\" tells more",
                    name, cause_text(health));
    } else if (health == CAUSE_NONE && before->anchor_health != CAUSE_NONE) {
        log_note("%s: its test points are right again", name);
    }
}

static uint64_t target_of(const struct product *product)
{
    g_autoptr(GHashTable) shape = shape_by_key(product->shape);
    const char *zone = g_hash_table_lookup(shape, "zone");

    return fingerprint(span_of(zone ? zone : g_hash_table_lookup(shape, "url")));
}

static void record_check(struct checking *checking)
{
    struct health_watch *watch = checking->watch;
    struct health_check *check = &checking->check;
    const struct health_trend before = watch->trend;

    *check = test_points_read(&checking->inquiry, watch->product->partial);
    check->concludes = checking->concludes;
    check->number = ++watch->last;
    check->target = target_of(watch->product);
    trend_follow_target(&watch->trend, check);
    checking->void_cause =
        judge_stretches(&watch->trend, check->number, check->health, &checking->voided);
    if (checking->void_cause != CAUSE_NONE)
        watch->oldest_sound = checking->voided.last + 1;
    if (check->health != CAUSE_NONE)
        watch->unwell_at = check->at;
    announce(watch, checking, &before);

    watch->unwritten++;
    writer_submit(runner_writer(watch->runner), write_check, on_check_written, checking);
}

/* A check that the quota or the lab cut short says nothing; the next one takes its number. */
static void on_checked(struct inquiry *inquiry)
{
    struct checking *checking = inquiry->context;
    struct health_watch *watch = checking->watch;

    if (inquiry_kept_back(inquiry, 0) != CAUSE_NONE)
        checking_free(checking);
    else
        record_check(checking);
    watch->checking = NULL;
    watch->checked_at = steady_now();
    asker_enter_stretch(watch->asker, watch->last, watch->oldest_sound);
    runner_wake(watch->runner);
}

static bool has_test_points(const struct health_watch *watch)
{
    return test_point_count(watch->product->partial) > 0;
}

static void begin_check(struct health_watch *watch, bool concludes)
{
    if (watch->checking || !has_test_points(watch))
        return;

    struct checking *checking = g_new0(struct checking, 1);
    checking->watch = watch;
    checking->concludes = concludes;
    checking->inquiry = (struct inquiry){ .done = on_checked, .context = checking };
    test_points_add(&checking->inquiry, watch->product->partial);

    if (!watch->has_begun)
        asker_hold(watch->asker);
    watch->has_begun = true;
    watch->owes_check = !concludes;
    watch->checking = checking;
    watch->lookups = 0;
    asker_ask(watch->asker, &checking->inquiry, 0, ASK_TEST_POINTS);
}

static void recall(struct health_watch *watch, txn_t *txn)
{
    g_autoptr(GArray) voids = void_stretches(txn, watch->run, watch->number);
    struct health_check check;

    if (voids->len > 0)
        watch->oldest_sound = g_array_index(voids, struct void_stretch, voids->len - 1).number + 1;
    watch->last = health_last(txn, watch->run, watch->number);
    for (uint32_t number = watch->last;
         watch->trend.anchor == 0 && health_get(txn, watch->run, watch->number, number, &check);
         number--) {
        if (number == watch->last) {
            watch->trend.last_health = check.health;
            watch->trend.target = check.target;
            watch->owes_check = !check.concludes;
        }
        if (check.target != 0 && check.target != watch->trend.target) {
            watch->trend.anchor = number + 1;
        } else if (check.health != CAUSE_LIST_UNREACHABLE) {
            watch->trend.anchor = number;
            watch->trend.anchor_health = check.health;
        }
    }
}

struct health_watch *health_watch_new(struct runner *runner, txn_t *txn,
                                      const struct product *product, uint16_t number,
                                      struct asker *asker)
{
    struct health_watch *watch = g_new(struct health_watch, 1);

    *watch = (struct health_watch){
        .runner = runner,
        .product = product,
        .run = runner_run(runner)->number,
        .number = number,
        .asker = asker,
    };
    recall(watch, txn);
    return watch;
}

void health_watch_free(struct health_watch *watch)
{
    if (watch->checking)
        checking_free(watch->checking);
    g_free(watch);
}

void health_watch_expect(struct health_watch *watch, size_t lookups)
{
    if (!watch->has_begun)
        begin_check(watch, false);
    watch->lookups += lookups;
    watch->owes_check = true;
}

uint32_t health_watch_stretch(const struct health_watch *watch)
{
    return has_test_points(watch) ? watch->last + (watch->checking != NULL) : 0;
}

void health_watch_poll(struct health_watch *watch)
{
    const struct partial_product *product = watch->product->partial;
    bool is_well = watch->trend.last_health == CAUSE_NONE;
    usec_t interval = product->test_interval / (is_well ? 1 : UNWELL_HASTE);
    bool is_due = watch->has_begun ? watch->lookups >= product->test_every ||
                                         steady_now() - watch->checked_at >= interval
                                   : runner_request(watch->runner)->live;

    if (is_due && !asker_is_spent(watch->asker) && !asker_is_cut_off(watch->asker))
        begin_check(watch, false);
}

bool health_watch_conclude(struct health_watch *watch)
{
    if (watch->owes_check)
        begin_check(watch, true);
    return !watch->checking && watch->unwritten == 0;
}

void health_watch_status(const struct health_watch *watch, struct product_status *status)
{
    if (watch->unwell_at == 0 || watch->trend.last_health == CAUSE_NONE)
        return;
    status->failing = true;
    status->last_error_at = MAX(status->last_error_at, watch->unwell_at);
    g_strlcpy(status->last_error, cause_text(watch->trend.last_health), sizeof status->last_error);
}
