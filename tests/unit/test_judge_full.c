/* test_judge_full.c - outcomes, delays, marks and causes, from evidence alone. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "mail/marks.h"
#include "mail/returned.h"
#include "relay/judge.h"

#define SENT "Subject: hello\r\n\r\n"
#define CLEAN "X-Scanner: 1\r\n" SENT
#define MARKED "X-Flag: Yes, score=-7.5\r\n" CLEAN
#define REPORT(action)                                                                             \
    "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n--b\r\n"       \
    "Content-Type: message/delivery-status\r\n\r\nReporting-MTA: dns; a.test\r\n\r\n"              \
    "Action: " action "\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n" MARKED "--b--\r\n"

/* Times are in seconds, and each attempt takes one. */
#define AT(seconds) .at = { .clock = (seconds)*SECOND }
#define BEGIN(seconds)                                                                             \
    {                                                                                              \
        EVENT_BEGUN, AT(seconds)                                                                   \
    }
#define END(seconds, how, where, ...)                                                              \
    {                                                                                              \
        EVENT_ENDED, AT(seconds), .took = SECOND, .result = (how), .step = (where), .reply = "",   \
                                  __VA_ARGS__                                                      \
    }
#define ACCEPT(seconds) END(seconds, SMTP_ACCEPTED, SMTP_STEP_END_OF_DATA, .code = 250)
#define REJECT(seconds) END(seconds, SMTP_REFUSED, SMTP_STEP_END_OF_DATA, .code = 554)
#define DEFER(seconds) END(seconds, SMTP_DEFERRED, SMTP_STEP_RCPT, .code = 451)
#define BACK(seconds, mail, ...)                                                                   \
    {                                                                                              \
        EVENT_RETURNED, AT(seconds), .text = { mail, sizeof(mail) - 1 }, .sender = "", __VA_ARGS__ \
    }

enum {
    NO_DELAY = -1,
    ANY_RETURN = FULL_HAS_RETURN | FULL_HAS_DELAY | FULL_HAS_SCORE
};

static const struct story {
    const char *name;
    enum full_outcome outcome;
    int delay;
    struct full_event events[6]; /* up to the first at time 0 */
    enum full_wait wait;
    int due, flags;
} stories[] = {
    { "clean", FULL_PASSED, 4, .events = { BEGIN(1), ACCEPT(2), BACK(5, CLEAN) } },
    { "marked", FULL_MARKED, 4, .events = { BEGIN(1), ACCEPT(2), BACK(5, MARKED) } },
    { "fail-open", FULL_UNSCANNED, 4, .events = { BEGIN(1), ACCEPT(2), BACK(5, SENT) } },
    { "back before the 250", FULL_PASSED, 1, .events = { BEGIN(1), BACK(2, CLEAN), ACCEPT(2) } },
    { "back, and the lab was killed", FULL_PASSED, NO_DELAY,
      .events = { BEGIN(1), BACK(2, CLEAN) } },
    { "back in spite of a 5xx", FULL_PASSED, 2, .events = { BEGIN(1), REJECT(2), BACK(3, CLEAN) } },
    { "the wait for a retry is delay", FULL_PASSED, 14,
      .events = { BEGIN(1), DEFER(2), BEGIN(12), ACCEPT(13), BACK(15, CLEAN) } },
    { "the deadline runs from the 250", FULL_PASSED, 72,
      .events = { BEGIN(1), DEFER(2), BEGIN(12), ACCEPT(13), BACK(73, CLEAN) } },
    { "the first of two decides", FULL_MARKED, 2,
      .events = { BEGIN(1), ACCEPT(2), BACK(3, MARKED), BACK(4, CLEAN) }, .flags = FULL_DUPLICATE },
    { "late", FULL_VANISHED, NO_DELAY, .events = { BEGIN(1), ACCEPT(2), BACK(63, CLEAN) },
      .flags = FULL_LATE },
    { "never back", FULL_VANISHED, NO_DELAY,
      .events = { BEGIN(1), ACCEPT(2), { EVENT_EXPIRED, AT(62) } } },
    { "not back yet", FULL_PENDING, NO_DELAY, { BEGIN(1), ACCEPT(2) }, WAIT_RETURN, .due = 62 },
    { "deferred", FULL_PENDING, NO_DELAY, { BEGIN(1), DEFER(2) }, WAIT_RETRY, .due = 12 },
    { "under way", FULL_PENDING, NO_DELAY, { BEGIN(1) }, .wait = WAIT_REPLY },
    { "rejected", FULL_REJECTED, NO_DELAY, .events = { BEGIN(1), REJECT(2) } },
    { "a 5xx greeting is a failed attempt",
      FULL_PENDING,
      NO_DELAY,
      { BEGIN(1), END(2, SMTP_REFUSED, SMTP_STEP_GREETING, .code = 554) },
      WAIT_RETRY,
      .due = 12 },
    { "unless it knew the origin", FULL_REJECTED, NO_DELAY,
      .events = { BEGIN(1), END(2, SMTP_REFUSED, SMTP_STEP_GREETING, .origin_told = true) } },
    { "no retry left", FULL_UNDELIVERED, NO_DELAY,
      .events = { BEGIN(1), END(2, SMTP_NO_REPLY, SMTP_STEP_CONNECT, .last_try = true) } },
    { "the lab's own fault is due at once",
      FULL_PENDING,
      NO_DELAY,
      { BEGIN(1), END(2, SMTP_OUR_FAULT, SMTP_STEP_CONNECT) },
      WAIT_RETRY,
      .due = 2 },
    { "and leaves no delay", FULL_PASSED, NO_DELAY,
      .events = { BEGIN(1), END(2, SMTP_OUR_FAULT, SMTP_STEP_CONNECT), BEGIN(2), ACCEPT(3),
                  BACK(4, CLEAN) } },
    { "nor does a restart", FULL_PASSED, NO_DELAY,
      .events = { BEGIN(1),
                  ACCEPT(2),
                  { EVENT_RETURNED, { 0, 4 * SECOND, 1 }, .text = { CLEAN, sizeof CLEAN - 1 } } } },
    { "a failure notice that quotes marks", FULL_BOUNCED, NO_DELAY,
      .events = { BEGIN(1), ACCEPT(2), BACK(3, REPORT("failed"), .notice = NOTICE_FAILURE) } },
    { "a notice of delay settles nothing", FULL_PASSED, 8,
      .events = { BEGIN(1), ACCEPT(2), BACK(3, REPORT("delayed"), .notice = NOTICE_OTHER),
                  BACK(9, CLEAN) } },
    { "and is no second copy", FULL_PASSED, 2,
      .events = { BEGIN(1), ACCEPT(2), BACK(3, CLEAN),
                  BACK(4, REPORT("relayed"), .notice = NOTICE_OTHER) } },
    { "a redo forgets",
      FULL_PENDING,
      NO_DELAY,
      { BEGIN(1), ACCEPT(2), BACK(3, SENT), { EVENT_REOPENED, AT(9) } },
      .wait = WAIT_RETRY },
};

static settings_t *filter_settings(void)
{
    return settings_from("products = ( { name = \"f\"; type = \"smtp\"; server = \"127.0.0.1\";"
                         "  deadline = \"60s\"; retry_delay = \"10s\";"
                         "  spam_if = { header = \"X-Flag\"; match = \"^yes\"; };"
                         "  score_from = { header = \"X-Flag\"; match = \"score=(\\\\S+)\"; };"
                         "  scanned_if = { header = \"X-Scanner\"; }; } );",
                         NULL);
}

TEST(each_story_has_its_outcome)
{
    g_autoptr(settings_t) settings = filter_settings();

    for (const struct story *story = stories; story < stories + G_N_ELEMENTS(stories); story++) {
        g_autoptr(GPtrArray) events = g_ptr_array_new();

        for (const struct full_event *event = story->events; event->at.clock; event++)
            g_ptr_array_add(events, (void *)event);
        struct full_row row =
            judge_full(events, span_of(SENT), settings_product(settings, "f", NULL)->full).row;
        usec_t delay = row.flags & FULL_HAS_DELAY ? row.delay : NO_DELAY * SECOND;

        if (row.outcome != story->outcome || delay != story->delay * SECOND ||
            row.wait != story->wait || row.due != story->due * SECOND ||
            (row.flags & ~ANY_RETURN) != story->flags ||
            row.score != (row.outcome == FULL_MARKED ? -7.5 : 0))
            fail_msg("%s: %s, delay %" G_GINT64_FORMAT ", wait %d, flags %d", story->name,
                     full_outcome_words[row.outcome], delay, row.wait, row.flags);
    }
}

TEST(the_score_is_the_first_number)
{
    static const struct {
        const char *header;
        double score;
    } rows[] = {
        { "X-Flag: score=+5.5", 5.5 },     { "X-Flag: score=-.5", -0.5 },
        { "X-Flag: score=[-2/15]", -2 },   { "X-Flag: score=spam-level:7", 7 },
        { "X-Flag: score=approx.12", 12 },
    };
    g_autoptr(settings_t) settings = filter_settings();

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct full_event back = { EVENT_RETURNED, .text = span_of(rows[i].header) };
        g_autoptr(GPtrArray) events = g_ptr_array_new();

        g_ptr_array_add(events, &back);
        struct full_row row =
            judge_full(events, span_of(SENT), settings_product(settings, "f", NULL)->full).row;
        if (!(row.flags & FULL_HAS_SCORE) || row.score != rows[i].score)
            fail_msg("%s: %g", rows[i].header, row.score);
    }
}

TEST(only_a_new_mark_counts)
{
    static const struct {
        const char *header, *match, *sent, *returned;
        bool is_new;
    } rows[] = {
        { "X-Flag", "^yes", "", "x-flag:\r\n YES\r\n", true },
        { "X-Flag", "^yes", "", "X-Flag: no\r\nX-Flag: yes\r\n", true },
        { "X-Flag", "^yes", "", "A: b\r\n\r\nX-Flag: yes\r\n", false },
        { "X-Flag", "^yes", "X-Flag: yes, a\r\n", "X-Flag: yes,\r\n\ta\r\n", false },
        { "X-Flag", "^yes", "X-Flag: yes\r\n", "X-Flag: yes\r\nX-Flag: yes\r\n", true },
        { "X-Flag", "^yes", "X-Flag: yes, 9\r\n", "X-Flag: yes, 6\r\n", true },
        { "X-Flag", "^yes", "X-Flag: no\r\n", "X-Flag: yes\r\n", true },
        { "Subject", "^\\[SPAM\\]", "Subject: a\r\n", "Subject: =?utf-8?q?=5BSPAM=5D_a?=\r\n",
          true },
        { "Subject", "^\\[SPAM\\]", "Subject: [SPAM] a\r\n", "Subject: [SPAM] a\r\n", false },
        { "Subject", "^\\[SPAM\\]", "Subject: [SPAM] a\r\n", "Subject: [SPAM] [SPAM] a\r\n", true },
        { "Subject", "^\\[SPAM\\].*", "Subject: [SPAM] a\r\n", "Subject: [SPAM] [SPAM] a\r\n",
          true },
        { "Subject", "\\[SPAM\\]$", "Subject: a [SPAM]\r\n", "Subject: a [SPAM] [SPAM]\r\n", true },
        { "Subject", "spam", "Subject: on spam\r\n", "Subject: [EXT] on spam\r\n", false },
        { "Subject", "spam", "Subject: on spam\r\n", "Subject: *SPAM* on spam\r\n", true },
        { "Subject", "spam", "Subject: spam \xe9\r\n", "Subject: spam ?\r\n", false },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct pattern *pattern = pattern_new(rows[i].match, NULL);
        struct header_condition rule = { rows[i].header, pattern };
        g_autofree char *mark = new_mark(span_of(rows[i].returned), span_of(rows[i].sent), &rule);

        pattern_free(pattern);
        if ((mark != NULL) != rows[i].is_new)
            fail_msg("row %zu: %s", i, rows[i].returned);
    }
}

TEST(a_rejection_has_its_cause)
{
    enum {
        MAIL = SMTP_STEP_MAIL,
        RCPT = SMTP_STEP_RCPT,
        DOT = SMTP_STEP_END_OF_DATA
    };
    static const struct {
        enum rejection_cause cause;
        int step, code;
        const char *text;
    } rows[] = {
        { REJECTION_POLICY, DOT, 554, "5.7.1 Spam message rejected" },
        { REJECTION_POLICY, DOT, 550, "No thanks" },
        { REJECTION_POLICY, DOT, 552, "5.7.0 This message was blocked for its content" },
        { REJECTION_POLICY, RCPT, 554, "5.7.1 Client host [192.0.2.1] blocked using bl.test" },
        { REJECTION_POLICY, RCPT, 553, "5.3.0 <a@lab.test>... Listed at bl.test" },
        { REJECTION_POLICY, RCPT, 550, "5.1.8 <a@b.test>: Sender address rejected: no domain" },
        { REJECTION_POLICY, RCPT, 550, "5.7.23 <a@lab.test>: Recipient address rejected: SPF" },
        { REJECTION_RECIPIENT, RCPT, 550, "5.1.1 <a@lab.test>: Recipient address rejected" },
        { REJECTION_RECIPIENT, RCPT, 550, "<spamtrap@lab.test> is not here" },
        { REJECTION_RECIPIENT, RCPT, 550, "Requested action not taken: mailbox unavailable" },
        { REJECTION_RECIPIENT, DOT, 550, "User unknown at spamfilter.test" },
        { REJECTION_RECIPIENT, RCPT, 552, "5.2.2 Mailbox is full" },
        { REJECTION_RELAYING, RCPT, 554, "5.7.1 <a@b.test>: Relay access denied" },
        { REJECTION_RELAYING, RCPT, 550, "relay not permitted" },
        { REJECTION_RELAYING, MAIL, 530, "5.7.0 Must log in first" },
        { REJECTION_RELAYING, RCPT, 553,
          "5.7.1 <a@b.test>: Sender address rejected: not logged in" },
        { REJECTION_RELAYING, RCPT, 553, "5.7.1 Sender address rejected: not owned by user lab" },
        { REJECTION_SIZE, MAIL, 552, "5.3.4 Message size exceeds fixed limit" },
        { REJECTION_SIZE, DOT, 552, "" },
        { REJECTION_SYNTAX, MAIL, 501, "5.1.7 Bad sender address syntax" },
        { REJECTION_SYNTAX, MAIL, 555, "Unsupported option" },
        { REJECTION_SYNTAX, DOT, 550, "5.6.0 Line too long" },
        { REJECTION_HOPS, DOT, 554, "5.4.0 Error: too many hops" },
        { REJECTION_QUOTA, DOT, 550,
          "5.4.5 Daily user sending limit exceeded. For more information on Gmail sending limits "
          "go to https://support.google.com/a/answer/166852 - gsmtp" },
        { REJECTION_QUOTA, DOT, 550, "5.7.705 Access denied, tenant has exceeded threshold" },
        { REJECTION_QUOTA, DOT, 550, "License expired" },
        { REJECTION_RELAYING, RCPT, 550,
          "5.7.51 TenantInboundAttribution; There is a partner connector configured that matched "
          "the message's recipient domain" },
        { REJECTION_RELAYING, DOT, 554,
          "5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException.MapiExceptionSendAsDenied; "
          "Failed to process message" },
        { REJECTION_SYNTAX, DOT, 550, "maximum allowed line length is 998 octets, got 1200" },
        { REJECTION_POLICY, RCPT, 504,
          "5.5.2 <user-pc>: Helo command rejected: need fully-qualified hostname" },
        { REJECTION_POLICY, RCPT, 550, "rejected because 192.0.2.1 is in a black list at bl.test" },
        { REJECTION_POLICY, RCPT, 550, "DMARC check failed" },
        { REJECTION_POLICY, RCPT, 554, "Host network not allowed" },
        { REJECTION_POLICY, RCPT, 550, "5.7.25 Client host rejected: cannot find your hostname" },
        { REJECTION_POLICY, RCPT, 550, "5.7.511 Access denied, banned sender[192.0.2.1]" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rejection_cause(rows[i].step, rows[i].code, rows[i].text) != rows[i].cause)
            fail_msg("%d %s", rows[i].code, rows[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_story_has_its_outcome),
        cmocka_unit_test(the_score_is_the_first_number),
        cmocka_unit_test(only_a_new_mark_counts),
        cmocka_unit_test(a_rejection_has_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
