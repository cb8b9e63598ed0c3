/* test_mail_copy.c - what the fair copy changes, and that it changes nothing else. */
#include "../lib/unit.h"

#include "mail/body.h"
#include "mail/copy/copy.h"
#include "mail/header.h"
#include "mail/scan.h"

#define ID "Message-ID: <1@a.test>\r\n"
#define LOCAL_HOP "Received: from localhost ([127.0.0.1]) by desk\r\n"
#define SENDER_HOP "Received: from h.test (r.test [203.0.113.7])\r\n\tby mx\r\n"
#define EARLIER_HOP "Received: from pc (pc.home.test [198.51.100.9]) by h.test\r\n"
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const users[] = { "sam", NULL };
static const char *const traps[] = { "Trap.example", "joe@shared.example", NULL };
static const struct copy_options plain = { .domain = "lab.test", .addresses = users };
static struct copy_options hiding = { "lab.test", users, .seed = 0 };

static struct copy_plan *plan_for(const char *mail, const struct copy_options *options)
{
    return copy_plan_new(&(struct copy_input){ .stored = span_of(mail), .now = DAY }, options);
}

static char *applied(const struct copy_plan *plan, struct span stored)
{
    g_autoptr(GBytes) sent = copy_apply(plan, stored);

    return span_dup(span_of_bytes(sent));
}

static char *sent_for(const char *mail, const struct copy_options *options)
{
    struct copy_plan *plan = plan_for(mail, options);
    char *sent = applied(plan, span_of(mail));

    copy_plan_free(plan);
    return sent;
}

static void assert_sent(const char *mail, const struct copy_options *options, const char *expected)
{
    g_autofree char *sent = sent_for(mail, options);

    assert_string_equal(sent, expected);
}

TEST(the_collectors_traces_go)
{
    assert_sent(">From a Mon\r\nReturn-Path: <a@a.test>\r\nARC-Seal: i=2\r\n" LOCAL_HOP SENDER_HOP
                "ARC-Seal: i=1\r\n" EARLIER_HOP ID "x-spam-flag: YES\r\n (folded)\r\nStatus: RO\r\n"
                "Subject: [SPAM] ***spam*** [SPAMMY]\r\n\r\nStatus: body\r\n",
                &plain,
                "ARC-Seal: i=1\r\n" EARLIER_HOP ID "Subject: [SPAMMY]\r\n\r\nStatus: body\r\n");
    assert_sent(LOCAL_HOP "Received: by desk\r\n" ID, &plain, "Received: by desk\r\n" ID);
}

TEST(only_a_recorded_envelope_may_contradict_the_header)
{
    assert_sent("Delivered-To: jo@pc.home.test\r\n" LOCAL_HOP ID "To: jo@corp.test\r\n", &plain,
                ID "To: sam@lab.test\r\n");
    assert_sent("Delivered-To: jo@pc.home.test\r\n" SENDER_HOP ID "To: jo@corp.test\r\n", &plain,
                ID "To: jo@corp.test\r\n");
}

TEST(the_drop_list_can_be_replaced_or_extended)
{
    const char *mail = ID "Status: O\r\nX-Mine-1: a\r\n";

    assert_sent(mail,
                &(struct copy_options){ "lab.test", .drop = LIST("x-mine-*"),
                                        .keep = LIST("X-Spam*", "Status") },
                ID "Status: O\r\n");
    assert_sent(mail, &(struct copy_options){ "lab.test", .drop = LIST("X-Mine-1") }, ID);
}

static void assert_live(const char *client_ip, const char *origin_ip, const char *expected)
{
    struct origin client = { 0 };
    struct copy_input input = { span_of(SENDER_HOP ID), "", "Kim@LAB.test", &client, 0 };

    assert_true(ip_parse(client_ip, &client.ip));

    struct copy_plan *plan = copy_plan_new(&input, &plain);
    g_autofree char *sent = applied(plan, input.stored);

    assert_string_equal(sent, expected);
    assert_string_equal(ip_text(&plan->origin.ip).str, origin_ip);
    assert_string_equal(plan->sender, "");
    assert_string_equal(plan->recipient, "Kim@LAB.test");
    copy_plan_free(plan);
}

TEST(live_mail_loses_only_the_hops_of_trusted_relays)
{
    assert_live("198.51.100.1", "198.51.100.1", SENDER_HOP ID);
    assert_live("10.0.0.1", "203.0.113.7", ID);
}

TEST(line_ends_message_id_and_date_are_mended)
{
    g_autofree char *lf = sent_for("To: a\n\nx\n", &plain);
    g_autofree char *other = sent_for("To: a\n\ny\n", &plain);
    g_autofree char *headless = sent_for(" x", &plain);

    assert_sent(ID "A: 1\rB: 2\n\na\r\r\n.\rb", &plain, ID "A: 1 B: 2\r\n\r\na\r\n.\r\nb\r\n");
    assert_true(g_pattern_match_simple("Message-ID: <*@lab.test>\r\nTo: a\r\n\r\nx\r\n", lf));
    assert_sent("To: a\r\n\r\nx\r\n", &plain, lf);
    assert_memory_not_equal(lf, other, strlen("Message-ID: <0123456789abcdef"));
    assert_true(g_str_has_suffix(headless, ">\r\n\r\n x\r\n"));
    assert_sent(ID "Date: old\r\n", &(struct copy_options){ "lab.test", .renew_date = true },
                ID "Date: Fri, 02 Jan 1970 00:00:00 +0000\r\n");
}

TEST(recipients_are_spread_by_the_seed)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int moved = 0;

    for (int i = 0; i < 200; i++) {
        g_autofree char *mail = g_strdup_printf("To: one@a.test\nMessage-ID: <%d@a.test>\n", i);
        struct copy_plan *first = plan_for(mail, &(struct copy_options){ "lab.test", .seed = 1 });
        struct copy_plan *second = plan_for(mail, &(struct copy_options){ "lab.test", .seed = 2 });

        assert_true(g_str_has_suffix(first->recipient, "@lab.test"));
        g_hash_table_add(seen, g_strdup(first->recipient));
        moved += !g_str_equal(first->recipient, second->recipient);
        copy_plan_free(first);
        copy_plan_free(second);
    }
    assert_int_equal(g_hash_table_size(seen), 20);
    assert_true(moved > 150);
}

TEST(names_are_hidden_in_every_spelling)
{
    static const char *const rows[][2] = {
        { "<Bob@MX.trap.example>.", "<sam@lab.test>." },
        { "http://www.trap.example/?site=trap.example", "http://lab.test/?site=lab.test" },
        { "?u%3Dbob%40trap.example&b=bob%2540trap.example",
          "?u%3Dsam%40lab.test&b=sam%2540lab.test" },
        { "bob&#64;trap.example bob&#64;trap&#46;example", "sam&#64;lab.test sam&#64;lab.test" },
        { "?u=bob%40trap%2Eexample", "?u=sam%40lab.test" },
        { "?u=Ym9iQHRyYXAuZXhhbXBsZQ", "?u=eHh4eHh4eHh4eHh4eHh4eA" },
        { "?u%3DN3xqb2VAc2hhcmVkLmV4YW1wbGU=&a", "?u%3DN3x4eHh4eHh4eHh4eHh4eHh4eHg=&a" },
        { "/YW5uQHNoYXJlZC5leGFtcGxl", "/YW5uQHNoYXJlZC5leGFtcGxl" },
        { "b-joe=shared.example@list.test", "b-sam=lab.test@list.test" },
        { "bob=trap.example-7@list.test", "sam=lab.test-7@list.test" },
        { "JOE+x@shared.example, 'joe@shared.example'", "sam@lab.test, 'sam@lab.test'" },
        { "/trap.example.gif joe@shared.example.Thanks", "/lab.test.gif sam@lab.test.Thanks" },
        { "write...joe@shared.example...now", "write...sam@lab.test...now" },
        { "ann@shared.example mojoe@shared.example", "ann@shared.example mojoe@shared.example" },
        { "strap.example trap.examples trap.example.org",
          "strap.example trap.examples trap.example.org" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *mail = g_strdup_printf(ID "X: %s\r\n\r\n%s\r\n", rows[i][0], rows[i][0]);
        g_autofree char *sent = g_strdup_printf(ID "X: %s\r\n\r\n%s\r\n", rows[i][1], rows[i][1]);

        assert_sent(mail, &hiding, sent);
    }
}

TEST(names_are_hidden_in_the_envelope)
{
    struct copy_plan *plan =
        plan_for("Received: from trap.example ([203.0.113.7]) by mx\nTo: bob@trap.example\n"
                 "Return-Path: <bob=trap.example@list.test>\n",
                 &hiding);

    assert_string_equal(plan->sender, "sam=lab.test@list.test");
    assert_string_equal(plan->recipient, "sam@lab.test");
    assert_string_equal(plan->origin.helo, "lab.test");
    copy_plan_free(plan);
}

#define BASE64 "Content-Transfer-Encoding: base64\n\n"

TEST(names_are_hidden_under_encodings)
{
    static const char *const mails[] = {
        BASE64 "w6kgYm9iQHRy\nYXAuZXhhbXBsZSE=\n",
        "Content-Transfer-Encoding: quoted-printable\n\n=C3=A9 bob=40tr=\nap=2Eexample!\n",
        "Content-Type: text/plain; charset=utf-16\n" BASE64
        "//7pACAAYgBAAHQAcgBhAHAALgBlAHgAYQBtAHAAbABlACEA\n",
        "Content-Type: message/rfc822\n" BASE64 "CsOpIGJAdHJhcC5leGFtcGxlIQ==\n",
        "Content-Type: multipart/mixed; boundary=b.trap.example\n\n--b.trap.example\n" BASE64
        "w6kgYm9iQHRyYXAuZXhhbXBsZSE=\n--b.trap.example--\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(mails); i++) {
        g_autofree char *sent = sent_for(mails[i], &hiding);
        g_autofree char *text = body_text(span_of(sent));

        assert_string_equal(text, "é sam@lab.test!\n");
    }
    assert_sent(ID "Subject: a =?utf-8?Q?bob=40tr?=\r\n =?utf-8?B?YXAuZXhhbXBsZQ==?= =\r\n",
                &hiding, ID "Subject: a =?UTF-8?B?c2FtQGxhYi50ZXN0?= =\r\n");
    assert_sent(ID "Content-Type: image/png\n" BASE64 "AHRyYXAuZXhhbXBsZQA=\n", &hiding,
                ID "Content-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n"
                   "AHh4eHh4eHh4eHh4eAA=\r\n");
}

TEST(list_mail_seems_to_come_from_its_author)
{
    const struct copy_options unlist = { "lab.test", users, .unlist = true };
    const char *newsletter = ID "From: a@a.test\r\nList-Unsubscribe: <x>\r\nSubject: [a] b\r\n";
    const char *mail = "Return-Path: <talk-bounces@r.test>\r\n" SENDER_HOP LOCAL_HOP
                       "Received: from in (in.r.test [203.0.113.8]) by h.test\r\n" EARLIER_HOP ID
                       "From: Ann <ann@home.test>\r\nTo: talk@r.test\r\nReply-To: talk@r.test\r\n"
                       "List-Post: <mailto:talk@r.test>\r\nSubject: Re: [talk] tea\r\n\r\nYes.\r\n"
                       "______________________\r\nhttps://r.test/listinfo/talk\r\n";
    struct copy_plan *plan = plan_for(mail, &unlist);

    assert_string_equal(plan->sender, "ann@home.test");
    assert_string_equal(ip_text(&plan->origin.ip).str, "198.51.100.9");
    copy_plan_free(plan);
    assert_sent(
        mail, &unlist,
        ID "From: Ann <ann@home.test>\r\nTo: sam@lab.test\r\nSubject: Re: tea\r\n\r\nYes.\r\n");
    assert_sent(newsletter, &unlist, newsletter);
}

TEST(past_the_header_limit_names_are_still_hidden)
{
    g_autofree char *mail = g_strdup_printf(ID "Status: O\r\nX: %*s trap.example\r\nStatus: O\r\n",
                                            HEADER_MAX_BYTES, "");
    g_autofree char *sent = sent_for(mail, &hiding);

    assert_true(g_str_has_prefix(sent, ID "X: "));
    assert_true(g_str_has_suffix(sent, " lab.test\r\nStatus: O\r\n"));
}

TEST(each_change_is_described)
{
    const char *mail = ID "Status: \033[31m\n\nHi bob@trap.example now\n";
    struct copy_plan *plan = plan_for(mail, &hiding);
    g_auto(GStrv) lines = copy_describe(plan, span_of(mail));
    g_autofree char *text = g_strjoinv("\n", lines);

    assert_string_equal(
        text, "dropped \"Status: \\x1b[31m\": left by a mailbox or an earlier filter\n"
              "replaced \"bob@trap.example\" at byte 42 by \"sam@lab.test\": a hidden name\n"
              "mended 2 line ends: SMTP allows only CRLF");
    copy_plan_free(plan);
}

static GString *random_mail(GRand *random, int lines)
{
    static const char *const fields[] = {
        LOCAL_HOP,
        SENDER_HOP,
        EARLIER_HOP,
        ID,
        "Status: O\r\n",
        "To: bob@trap.example\r\n",
        "Subject: [SPAM] é\r\n",
        "X: y\r\n\tz\r\n",
    };
    static const char *const texts[] = { ".\r\n", "\r\n", "From x\r\n", "at trap.example, \r\n" };
    GString *mail = g_string_new(NULL);

    for (int left = g_rand_int_range(random, 0, lines); left > 0; left--)
        g_string_append(mail, fields[g_rand_int_range(random, 0, G_N_ELEMENTS(fields))]);
    g_string_append(mail, "\r\n");
    for (int left = g_rand_int_range(random, 0, lines); left > 0; left--)
        g_string_append(mail, texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))]);
    return mail;
}

/* Walks both in step: outside the edits they must be equal. */
static void assert_only_edits_differ(const struct copy_plan *plan, struct span stored,
                                     struct span sent)
{
    size_t done = 0;

    for (guint i = 0; i < plan->edits->len; i++) {
        const struct copy_edit *edit = &g_array_index(plan->edits, struct copy_edit, i);
        struct span text = span_of_bytes(edit->text);

        assert_true(edit->offset >= done);
        assert_true(span_equal(span_take(&stored, edit->offset - done),
                               span_take(&sent, edit->offset - done)));
        assert_true(span_equal(span_take(&sent, text.len), text));
        span_take(&stored, edit->len);
        done = edit->offset + edit->len;
    }
    assert_true(span_equal(stored, sent));
}

TEST(what_is_sent_less_the_edits_is_what_was_stored)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int i = 0; i < 500; i++) {
        g_autoptr(GString) mail = random_mail(random, i % 100 ? 12 : 10 * COPY_MAX_EDITS);
        g_autoptr(GString) record = g_string_new(NULL);
        struct copy_plan *plan =
            copy_plan_new(&(struct copy_input){ .stored = span_of_string(mail) }, &hiding);

        pack_copy_plan(record, plan);
        copy_plan_free(plan);
        plan = unpack_copy_plan(&(struct unpack){ .rest = span_of_string(record) });

        g_autofree char *sent = applied(plan, span_of_string(mail));
        g_autofree char *header = applied(plan, header_section(span_of_string(mail)));

        assert_int_equal(plan->mended_ends, 0);
        assert_true(plan->edits->len <= COPY_MAX_EDITS + 2);
        assert_only_edits_differ(plan, span_of_string(mail), (struct span){ sent, strlen(sent) });
        assert_null(strstr(sent, "trap.example"));
        assert_true(span_equal(span_of(header), header_section(span_of(sent))));
        copy_plan_free(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_collectors_traces_go),
        cmocka_unit_test(only_a_recorded_envelope_may_contradict_the_header),
        cmocka_unit_test(the_drop_list_can_be_replaced_or_extended),
        cmocka_unit_test(live_mail_loses_only_the_hops_of_trusted_relays),
        cmocka_unit_test(line_ends_message_id_and_date_are_mended),
        cmocka_unit_test(recipients_are_spread_by_the_seed),
        cmocka_unit_test(names_are_hidden_in_every_spelling),
        cmocka_unit_test(names_are_hidden_in_the_envelope),
        cmocka_unit_test(names_are_hidden_under_encodings),
        cmocka_unit_test(list_mail_seems_to_come_from_its_author),
        cmocka_unit_test(past_the_header_limit_names_are_still_hidden),
        cmocka_unit_test(each_change_is_described),
        cmocka_unit_test(what_is_sent_less_the_edits_is_what_was_stored),
    };

    g_autoptr(traps_t) table = traps_new(traps);

    hiding.traps = table;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
