/* test_lane.c - a lane's retries, deadlines and window, on a clock of the test's own.
 *
 * The filter is one more track of the run. Whenever the lane only waits, it moves the clock on. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "lab/testing/enrol.h"
#include "relay/dossier.h"
#include "relay/window.h"
#include "run/track.h"
#include "smtp/listener.h"
#include "store/names.h"

#define STEP (4 * SECOND) /* a longer one would pass for a stop of the process */

static const struct trial the_trial = { 1, 1, 1 };
static usec_t time_now;
static const int *next_reply; /* the filter's, to each mail in turn */
static settings_t *settings;

static usec_t own_clock(void)
{
    return time_now;
}

struct filter {
    struct runner *runner;
    struct smtp_listener *listener;
};

static void on_mail(struct smtp_incoming *incoming, G_GNUC_UNUSED void *context)
{
    smtp_incoming_reply(incoming, *next_reply++, "As scripted");
}

static void *open_filter(struct runner *runner, GError **error)
{
    struct smtp_listener_options options = { .endpoint.ip = { 4, { 127, 0, 0, 1 } },
                                             .hostname = "filter.test" };
    struct smtp_listener *listener = smtp_listener_new(
        runner_base(runner), &options, &(struct smtp_handlers){ .mail = on_mail }, NULL, error);
    const struct product *product = settings->products->pdata[0];

    ((struct full_product *)product->full)->server.port = smtp_listener_endpoint(listener).port;
    g_array_index(settings->local.backends, struct smtp_listener_options, 0).endpoint.port = 0;
    return g_memdup2(&(struct filter){ runner, listener }, sizeof(struct filter));
}

static void pass_time(void *context, txn_t *txn)
{
    const struct filter *filter = context;
    struct full_row row;

    full_row_get(txn, the_trial, &row);
    if (row.wait >= WAIT_RETRY && lab_clock_read(runner_clock(filter->runner)).clock < row.due) {
        time_now += STEP;
        runner_wake(filter->runner);
    }
}

static bool always(G_GNUC_UNUSED void *filter, G_GNUC_UNUSED txn_t *txn)
{
    return true;
}

static void stop_filter(void *filter)
{
    smtp_listener_free(((struct filter *)filter)->listener);
}

static void store_a_mail(store_t *store)
{
    g_autoptr(txn_t) txn = store_write(store);
    struct mail_record record = { .source = "s", .sender = "a@b.test", .recipient = "" };
    g_autoptr(GBytes) compressed = mail_compress(span_of("Subject: a\r\n\r\nb\r\n"), &record);

    mail_add(txn, &(struct mail_row){ .feed = name_register(txn, NAME_FEED, "f") }, &record,
             compressed);
    assert_true(txn_finish(txn, NULL));
}

/* Runs one mail, and expects these events: "B0 E0" is an attempt that began and ended in minute 0.
 */
static void expect_trial(const int *replies, enum full_outcome outcome, const char *events)
{
    static const struct track_ops filter_ops = { open_filter, .pump = pass_time, .finished = always,
                                                 .stop = stop_filter, .close = g_free };
    static const struct track_ops *const tracks[] = { &filter_ops, &full_track_ops, NULL };
    struct run_plan plan = { &(struct run_request){ .name = "test" }, tracks, enrol, own_clock };
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(GString) seen = g_string_new(NULL);
    struct run_summary summary;

    settings =
        settings_from("lab = { backend = [\"127.0.0.1:1\"]; retries = 2; retry_delay = \"20m\"; "
                      "deadline = \"1h\"; };"
                      "products = ({ name = \"p\"; type = \"smtp\"; server = \"127.0.0.1:1\"; });",
                      NULL);
    next_reply = replies;
    store_a_mail(lab.store);
    assert_true(runner_execute(lab.store, settings, &plan, &summary, NULL));
    g_clear_pointer(&settings, settings_unref);

    g_autoptr(txn_t) txn = store_read(lab.store);
    g_auto(dossier_t) dossier = dossier_read(txn, the_trial);

    for (guint i = 0; i < dossier.events->len; i++) {
        const struct full_event *event = dossier.events->pdata[i];

        g_string_append_printf(seen, "%s%c%g", i ? " " : "", "BERXO"[event->kind],
                               (double)event -> at.clock / MINUTE);
    }
    assert_string_equal(seen->str, events);
    assert_int_equal(dossier.row.outcome, outcome);
    assert_int_equal(summary.settled, 1);
}

TEST(retries_keep_their_distance_and_run_out)
{
    expect_trial((int[]){ 451, 451, 451 }, FULL_UNDELIVERED, "B0 E0 B20 E20 B40 E40");
}

TEST(a_rejection_is_not_tried_again)
{
    expect_trial((int[]){ 451, 550 }, FULL_REJECTED, "B0 E0 B20 E20");
}

TEST(the_deadline_runs_from_the_attempt_that_was_accepted)
{
    expect_trial((int[]){ 451, 250 }, FULL_VANISHED, "B0 E0 B20 E20 X80");
}

/* Returns how many connections a product with this limit turns away while it answers so many mails.
 */
static unsigned turned_away(struct window *window, unsigned limit, unsigned mails)
{
    unsigned refusals = 0;

    for (; mails > 0; mails--) {
        for (; window->size > limit; refusals++)
            window_narrow(window, window->size - 1);
        window_note_answer(window);
    }
    return refusals;
}

TEST(the_window_seldom_tries_a_firm_limit_and_widens_when_it_is_lifted)
{
    struct window window = window_new(20);

    assert_in_range(turned_away(&window, 2, 10000), 19, 50);
    assert_int_equal(turned_away(&window, 100, 3000), 0);
    assert_int_equal(window.size, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retries_keep_their_distance_and_run_out),
        cmocka_unit_test(a_rejection_is_not_tried_again),
        cmocka_unit_test(the_deadline_runs_from_the_attempt_that_was_accepted),
        cmocka_unit_test(the_window_seldom_tries_a_firm_limit_and_widens_when_it_is_lifted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
