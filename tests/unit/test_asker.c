/* test_asker.c - the asker and a partial lane, on a clock and a list of the test's own.
 *
 * The two clock functions below take the place of the C library's, also for libevent's timers, and
 * lookup_ops_of takes the place of the real types. */

#include <event2/event.h>
#include <sys/time.h>
#include <time.h>

#include "../lib/scratch.h"
#include "../lib/unit.h"
#include "lab/testing/enrol.h"
#include "partial/asker.h"
#include "partial/lookup_types.h"
#include "run/runner.h"
#include "run/track.h"
#include "store/mail/mail.h"
#include "store/names.h"
#include "store/trials/partial.h"

#define START (20000 * DAY + 12 * HOUR)
#define STEP (100 * MILLISECOND)

static _Atomic usec_t now = START;

int clock_gettime(G_GNUC_UNUSED clockid_t clock_id, struct timespec *tp)
{
    usec_t moment = now;

    *tp = (struct timespec){ moment / SECOND, moment % SECOND * 1000 };
    return 0;
}

int gettimeofday(struct timeval *tv, G_GNUC_UNUSED void *tz)
{
    *tv = timeval_of(now);
    return 0;
}

/* The list's replies, one letter for each request in turn; the last goes on for ever. c is clear,
 * k is clear and cached for ten minutes, L is listed, 5 is a server's error, and 4 is a 429 that
 * asks for two seconds. */
static const char *script;
static GString *requests; /* "a@0 b@1.5": the item's last letter, and the second */

static void *open_list(G_GNUC_UNUSED struct event_base *base,
                       G_GNUC_UNUSED const struct partial_product *product,
                       G_GNUC_UNUSED const char *key, G_GNUC_UNUSED GError **error)
{
    return g_malloc(1);
}

static void ask_list(G_GNUC_UNUSED void *client, const char *item, reply_fn *done, void *context)
{
    struct reply reply = { .bytes = { script, 1 }, .retry_after = *script == '4' ? 2 * SECOND : 0 };

    g_string_append_printf(requests, "%s%c@%g", requests->len ? " " : "", item[strlen(item) - 1],
                           (double)(now - START) / SECOND);
    script += script[1] != '\0';
    done(&reply, context);
}

static struct finding judge_letter(G_GNUC_UNUSED const struct partial_product *product,
                                   const struct reply *reply, G_GNUC_UNUSED bool is_test)
{
    char letter = reply->bytes.data[0];
    struct finding finding = finding_none(letter == '5'   ? CAUSE_SERVER_ERROR
                                          : letter == '4' ? CAUSE_RATE_LIMITED
                                                          : CAUSE_NONE);

    if (finding.cause == CAUSE_NONE)
        finding.answer = letter == 'L' ? ANSWER_LISTED : ANSWER_CLEAR;
    return finding;
}

static usec_t lifetime_of(const struct reply *reply)
{
    return reply->bytes.data[0] == 'k' ? 10 * MINUTE : 0;
}

const struct lookup_ops *lookup_ops_of(G_GNUC_UNUSED enum lookup_type type)
{
    static const struct lookup_ops ops = { open_list, g_free, ask_list, .judge = judge_letter,
                                           .lifetime = lifetime_of };

    return &ops;
}

static settings_t *begin(const char *keys, const char *replies)
{
    g_autofree char *text = g_strdup_printf(
        "products = ({ name = \"p\"; type = \"file\"; input = \"ip\"; path = \"none\"; %s });",
        keys);
    settings_t *settings = settings_from(text, NULL);

    assert_non_null(settings);
    now = START;
    script = replies;
    g_string_truncate(requests, 0);
    return settings;
}

static void on_done(struct inquiry *inquiry)
{
    inquiry->context = NULL;
}

/* Asks about each letter of items, and expects these requests, and these findings: the first
 * letters of their answers' words, or in capitals for those that were reused. */
static void expect_asking(const char *keys, const char *items, const char *replies,
                          const char *sent, const char *found)
{
    g_autoptr(settings_t) settings = begin(keys, replies);
    struct event_base *base = event_base_new();
    struct asker *asker = asker_new(base, settings->products->pdata[0], (struct quota){ 0 }, NULL);
    struct inquiry inquiry = { .done = on_done, .context = asker };

    for (const char *item = items; *item; item++)
        inquiry_add_item(&inquiry, (char[]){ *item, '\0' }, SOURCE_LINK);
    asker_ask(asker, &inquiry, 0, ASK_ITEMS);
    for (; inquiry.context && now < START + HOUR; now += STEP)
        event_base_loop(base, EVLOOP_NONBLOCK);

    assert_string_equal(requests->str, sent);
    assert_int_equal(inquiry.count, strlen(found));
    for (size_t i = 0; i < inquiry.count; i++) {
        char letter = answer_words[inquiry.lookups[i].finding.answer][0];

        assert_int_equal(inquiry.lookups[i].reused ? g_ascii_toupper(letter) : letter, found[i]);
    }
    asker_free(asker);
    inquiry_clear(&inquiry);
    event_base_free(base);
}

TEST(requests_keep_the_rate)
{
    expect_asking("rate = \"1/2s\";", "abc", "cLc", "a@0 b@2 c@4", "clc");
}

TEST(a_failure_is_tried_again_after_twice_the_last_pause)
{
    expect_asking("retries = 3;", "a", "5", "a@0 a@0.1 a@0.3 a@0.7", "u");
    expect_asking("retries = 3;", "ab", "5cL", "a@0 b@0 a@0.1", "lc");
}

TEST(retry_after_holds_back_all_items)
{
    expect_asking("retries = 1;", "ab", "4c", "a@0 a@2 b@2", "cc");
}

TEST(an_answer_is_reused_while_it_lasts_and_a_failure_never)
{
    expect_asking("reuse = \"3s\"; rate = \"1/2s\";", "aabca", "Lc", "a@0 b@2 c@4 a@6", "lLccc");
    expect_asking("reuse = \"1h\";", "aa", "5L", "a@0 a@0", "ul");
}

TEST(nothing_is_sent_past_the_daily_limit)
{
    expect_asking("daily_limit = 2;", "abc", "c", "a@0 b@0", "ccu");
}

/* One spam from 192.0.2.N for each digit. */
static void store_spam(store_t *store, const char *digits)
{
    g_autoptr(txn_t) txn = store_write(store);

    for (; *digits; digits++) {
        struct mail_record record = { .source = "s",
                                      .sender = "",
                                      .recipient = "",
                                      .has_origin = true,
                                      .origin.ip = { 4, { 192, 0, 2, (uint8_t)(*digits - '0') } } };
        struct mail_row row = { .feed = name_register(txn, NAME_FEED, "f"),
                                .categories = category_bit(CATEGORY_SPAM) };
        g_autofree char *text = g_strdup_printf("Subject: %u\r\n\r\n", mail_last(txn));
        g_autoptr(GBytes) compressed = mail_compress(span_of(text), &record);

        mail_add(txn, &row, &record, compressed);
    }
    assert_true(txn_finish(txn, NULL));
}

/* Returns how many trials the run settled. */
static uint64_t run_at(const scratch_t *lab, settings_t *settings, usec_t elapsed)
{
    static const struct track_ops *const tracks[] = { &partial_track_ops, NULL };
    struct run_plan plan = { &(struct run_request){ .name = "test" }, tracks, enrol, steady_now };
    struct run_summary summary;

    now = START + elapsed;
    assert_true(runner_execute(lab->store, settings, &plan, &summary, NULL));
    return summary.settled;
}

static struct partial_row first_row(const scratch_t *lab)
{
    g_autoptr(txn_t) txn = store_read(lab->store);
    struct partial_row row;

    assert_true(partial_row_get(txn, (struct trial){ 1, 1, 1 }, &row));
    return row;
}

TEST(a_lane_rechecks_when_it_is_due_and_until_the_listing)
{
    g_autoptr(settings_t) settings = begin("recheck = [\"5m\", \"1h\", \"2h\", \"9h\"];", "ccL");
    g_auto(scratch_t) lab = scratch_new();
    const usec_t times[] = { 0, 3 * MINUTE, 5 * MINUTE, 30 * MINUTE, 3 * HOUR, DAY };

    store_spam(lab.store, "1");
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        run_at(&lab, settings, times[i]);
    assert_string_equal(requests->str, "1@0 1@300 1@10800");
    assert_int_equal(first_row(&lab).outcome, PARTIAL_CLEAR);
    assert_int_equal(first_row(&lab).time_to_list, 10800);
}

TEST(a_recheck_waits_for_the_cached_answer_to_expire)
{
    g_autoptr(settings_t) settings = begin("recheck = [\"2m\"];", "kL");
    g_auto(scratch_t) lab = scratch_new();

    store_spam(lab.store, "1");
    run_at(&lab, settings, 0);
    run_at(&lab, settings, 8 * MINUTE);
    assert_false(first_row(&lab).flags & PARTIAL_RECHECKED);
    run_at(&lab, settings, 601 * SECOND);
    assert_string_equal(requests->str, "1@0 1@601");
}

TEST(a_lane_leaves_the_rest_for_the_next_day_in_utc)
{
    g_autoptr(settings_t) settings = begin("daily_limit = 3;", "c");
    g_auto(scratch_t) lab = scratch_new();

    store_spam(lab.store, "12345");
    assert_int_equal(run_at(&lab, settings, 0), 3);
    assert_int_equal(run_at(&lab, settings, 12 * HOUR - SECOND), 0);
    assert_int_equal(run_at(&lab, settings, 12 * HOUR), 2);
}

TEST(a_lane_reuses_the_answers_of_an_earlier_start_while_they_last)
{
    g_autoptr(settings_t) settings = begin("reuse = \"1h\";", "L");
    g_auto(scratch_t) lab = scratch_new();

    for (int i = 0; i < 3; i++) {
        store_spam(lab.store, "7");
        assert_int_equal(run_at(&lab, settings, 40 * MINUTE * i), 1);
    }
    assert_string_equal(requests->str, "7@0 7@4800");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_keep_the_rate),
        cmocka_unit_test(a_failure_is_tried_again_after_twice_the_last_pause),
        cmocka_unit_test(retry_after_holds_back_all_items),
        cmocka_unit_test(an_answer_is_reused_while_it_lasts_and_a_failure_never),
        cmocka_unit_test(nothing_is_sent_past_the_daily_limit),
        cmocka_unit_test(a_lane_rechecks_when_it_is_due_and_until_the_listing),
        cmocka_unit_test(a_recheck_waits_for_the_cached_answer_to_expire),
        cmocka_unit_test(a_lane_leaves_the_rest_for_the_next_day_in_utc),
        cmocka_unit_test(a_lane_reuses_the_answers_of_an_earlier_start_while_they_last),
    };
    g_autoptr(GString) sent = requests = g_string_new(NULL);

    return cmocka_run_group_tests(tests, NULL, NULL);
}
