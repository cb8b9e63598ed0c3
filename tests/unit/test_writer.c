/* test_writer.c - the writer and the lab clock, on a clock of the test's own. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "base/error.h"
#include "run/writer.h"
#include "store/lmdb/table.h"

#include <event2/event.h>

static usec_t time_now;

static usec_t own_clock(void)
{
    return time_now;
}

struct rig {
    scratch_t lab;
    struct event_base *base;
    struct writer *writer;
    GString
        *log; /* a stored job's letter in upper case, a failed one's in lower; ! and = for news */
    unsigned open;
};

struct job {
    struct rig *rig;
    const char *name;
    int failures; /* that it has yet to cause */
};

static void write_job(txn_t *txn, void *context)
{
    struct job *job = context;
    GError *error = NULL;

    meta_put(txn, job->name, meta_get(txn, job->name) + 1);
    if (job->failures-- > 0) {
        fail(&error, "no room");
        txn_fail(txn, error);
    }
}

static void job_written(bool stored, void *context)
{
    const struct job *job = context;

    job->rig->open--;
    g_string_append_c(job->rig->log, stored ? g_ascii_toupper(*job->name) : *job->name);
}

static void on_trouble(const GError *error, void *context)
{
    g_string_append_c(((struct rig *)context)->log, error ? '!' : '=');
}

static int set_up(void **state)
{
    struct rig *rig = g_new0(struct rig, 1);

    *rig = (struct rig){ scratch_new(), event_base_new(), .log = g_string_new(NULL) };
    rig->writer = writer_new(rig->base, rig->lab.store, own_clock, on_trouble, rig, NULL);
    *state = rig;
    return 0;
}

static int tear_down(void **state)
{
    g_autofree struct rig *rig = *state;

    g_clear_pointer(&rig->writer, writer_free);
    event_base_free(rig->base);
    g_string_free(rig->log, TRUE);
    scratch_clear(&rig->lab);
    return 0;
}

static void give(void (*how)(struct writer *, write_fn *, written_fn *, void *), struct job *job)
{
    job->rig->open++;
    how(job->rig->writer, write_job, job_written, job);
}

static void wait_until_open(struct rig *rig, unsigned jobs)
{
    while (rig->open > jobs)
        event_base_loop(rig->base, EVLOOP_ONCE);
}

static uint64_t times_stored(const struct rig *rig, const char *name)
{
    g_autoptr(txn_t) txn = store_read(rig->lab.store);

    return meta_get(txn, name);
}

TEST(a_failed_commit_ends_an_offer_and_keeps_what_was_submitted)
{
    struct rig *rig = *state;
    struct job kept = { rig, .name = "a" }, offered = { rig, "b", .failures = 1 },
               later = { rig, .name = "c" };

    give(writer_submit, &kept);
    give(writer_offer, &offered);
    assert_string_equal(rig->log->str, "");
    wait_until_open(rig, 1);
    give(writer_offer, &later);
    wait_until_open(rig, 0);
    assert_string_equal(rig->log->str, "!b=AC");
    assert_int_equal(times_stored(rig, "a"), 1);
    assert_int_equal(times_stored(rig, "b"), 0);
}

TEST(a_deferred_job_shares_the_next_commit_or_goes_alone)
{
    struct rig *rig = *state;
    struct job first = { rig, .name = "a" }, failing = { rig, "b", .failures = 1 },
               last = { rig, .name = "c" };

    give(writer_defer, &first);
    give(writer_offer, &failing);
    wait_until_open(rig, 1);
    give(writer_defer, &last);
    wait_until_open(rig, 0);
    assert_string_equal(rig->log->str, "!b=AC");
}

static GMutex preparation;

static void prepare_job(G_GNUC_UNUSED txn_t *txn, void *context)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&preparation);

    ((struct job *)context)->name = "prepared";
}

static void prepare_first(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    writer_prepare(writer, prepare_job, write, written, job);
}

TEST(a_slow_preparation_holds_up_no_other_job_and_is_stored_at_the_close)
{
    struct rig *rig = *state;
    struct job slow = { rig, .name = "a" }, other = { rig, .name = "b" };

    g_mutex_lock(&preparation);
    give(prepare_first, &slow);
    give(prepare_first, &other);
    wait_until_open(rig, 1);
    g_mutex_unlock(&preparation);
    g_clear_pointer(&rig->writer, writer_free);
    assert_string_equal(rig->log->str, "BP");
    assert_int_equal(times_stored(rig, "prepared"), 1);
}

TEST(silence_counts_only_while_a_job_waits)
{
    struct rig *rig = *state;
    struct job job = { rig, .name = "a" };
    txn_t *in_the_way = store_write(rig->lab.store);

    time_now += HOUR;
    assert_int_equal(writer_silence(rig->writer), 0);
    give(writer_submit, &job);
    event_base_loop(rig->base, EVLOOP_NONBLOCK);
    time_now += 11 * SECOND;
    assert_int_equal(writer_silence(rig->writer), 11 * SECOND);
    txn_free(in_the_way);
    wait_until_open(rig, 0);
    assert_int_equal(writer_silence(rig->writer), 0);
}

TEST(closing_gives_each_job_a_last_try_and_an_answer)
{
    struct rig *rig = *state;
    struct job hopeless = { rig, "a", .failures = INT_MAX };

    give(writer_submit, &hopeless);
    g_clear_pointer(&rig->writer, writer_free);
    assert_string_equal(rig->log->str, "!a");
}

TEST(the_lab_clock_stands_while_it_is_held_or_the_process_is_stopped)
{
    g_autofree struct lab_clock *clock =
        lab_clock_new((struct moment){ .clock = MINUTE }, own_clock);
    uint32_t session = lab_clock_read(clock).session;

    time_now += 2 * SECOND;
    assert_int_equal(lab_clock_read(clock).session, session);
    lab_clock_hold(clock, HOLD_FOR_STORE, true);
    time_now += 3 * SECOND;
    lab_clock_hold(clock, HOLD_FOR_STORE, false);
    time_now += HOUR;
    assert_int_equal(lab_clock_read(clock).clock, MINUTE + 2 * SECOND);
    assert_true(lab_clock_read(clock).session > session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_failed_commit_ends_an_offer_and_keeps_what_was_submitted,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_deferred_job_shares_the_next_commit_or_goes_alone, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            a_slow_preparation_holds_up_no_other_job_and_is_stored_at_the_close, set_up, tear_down),
        cmocka_unit_test_setup_teardown(silence_counts_only_while_a_job_waits, set_up, tear_down),
        cmocka_unit_test_setup_teardown(closing_gives_each_job_a_last_try_and_an_answer, set_up,
                                        tear_down),
        cmocka_unit_test(the_lab_clock_stands_while_it_is_held_or_the_process_is_stopped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
