/* test_mail_header.c - fields, encoded words, addresses, and the traits drawn from them. */
#include "../lib/unit.h"

#include "mail/address.h"
#include "mail/header.h"
#include "mail/traits.h"

struct row {
    const char *input, *expected;
};

static void check_rows(const struct row *rows, size_t count, char *(*function)(struct span))
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *got = function(span_of(rows[i].input));

        if (g_strcmp0(got, rows[i].expected) != 0)
            fail_msg("%s: got \"%s\"", rows[i].input, got);
    }
}

static char *outline(struct span mail)
{
    GString *out = g_string_new(NULL);
    struct span body = header_body(mail);
    struct field field;

    while (header_next(&mail, &field)) {
        g_autofree char *value = header_unfold(field.value);

        g_string_append_printf(out, "%.*s=%s|", (int)field.name.len, field.name.data, value);
    }
    span_append(out, body);
    return g_string_free(out, FALSE);
}

TEST(the_header_ends_where_postfix_ends_it)
{
    static const struct row rows[] = {
        { "A: 1\r\nB:\t2\r\n 3\r\n\r\nC: body", "A=1|B=2 3|C: body" },
        { "A : 1\nB:\n\n\nx", "A=1|B=|\nx" },
        { "A: 1\nno field\nB: 2\n", "A=1|no field\nB: 2\n" },
        { ">From a@b Mon\nFrom: c", "From =a@b Mon|From=c|" },
        { " A: 1\n", " A: 1\n" },
        { "", "" },
    };

    check_rows(rows, G_N_ELEMENTS(rows), outline);
}

TEST(encoded_words_are_decoded)
{
    static const struct row rows[] = {
        { "=?utf-8?B?W1NQQU1d?= hello", "[SPAM] hello" },
        { "=?ISO-8859-1?q?caf=E9_au?=\r\n =?iso-8859-1?Q?_lait?=", "café au lait" },
        { "=?utf-8?Q?=C3?= =?UTF-8?Q?=A9?=", "é" },
        { "a=?utf-8*en?B?Yg?=c", "abc" },
        { "=?koi8-r?B?xME=?= =?ks_c_5601-1987?B?x9E=?=", "да한" },
        { "=?no-such?Q?caf=E9?=", "café" },
        { "=?utf-8?Q?a=0D=0AB:_c=00?=", "a  B: c" },
        { "caf\xe9 =?utf-8?X?a?= =?", "café =?utf-8?X?a?= =?" },
    };

    check_rows(rows, G_N_ELEMENTS(rows), header_decode);
}

static char *list_addresses(struct span value)
{
    GString *out = g_string_new(NULL);
    struct span address;

    while (address_next(&value, &address))
        g_string_append_printf(out, "%.*s|", (int)address.len, address.data);
    return g_string_free(out, FALSE);
}

TEST(addresses_are_told_from_names_and_comments)
{
    static const struct row rows[] = {
        { "\"Smith, a@name.test\" <j@a.test>, k@b.test (l@comment.test)", "j@a.test|k@b.test|" },
        { "boss@bank.test <thief@a.test>", "thief@a.test|" },
        { "Team: a@a.test, b@b.test; c@c.test", "a@a.test|b@b.test|c@c.test|" },
        { "<@relay.test,@other.test:a@a.test>", "a@a.test|" },
        { "\"j s\"@a.test, u@[IPv6:2001:db8::1]", "\"j s\"@a.test|u@[IPv6:2001:db8::1]|" },
        { "\"Unclosed <a@a.test>", "a@a.test|" },
        { "\"a\r\n RSET\"@a.test", "" },
        { "undisclosed-recipients:;, <>, root, @, a@", "" },
    };

    check_rows(rows, G_N_ELEMENTS(rows), list_addresses);
}

TEST(the_envelope_comes_from_the_header)
{
    static const struct row senders[] = {
        { "From: a@a.test\nReturn-Path: <b@b.test>\n", "b@b.test" },
        { "Return-Path: < >\nFrom: a@a.test\n", "" },
        { "Return-Path: <root>\nfrom: A <a@a.test>\n", "a@a.test" },
        { "Subject: x\n\nFrom: a@a.test\n", "" },
    };
    static const struct row recipients[] = {
        { "To: a@a.test\nDelivered-To: b@b.test\n", "b@b.test" },
        { "To: nobody:;\nCc: c@c.test\n", "c@c.test" },
        { "Subject: x\n", "" },
    };

    check_rows(senders, G_N_ELEMENTS(senders), mail_default_sender);
    check_rows(recipients, G_N_ELEMENTS(recipients), mail_default_recipient);
}

static char *arrival_text(struct span mail)
{
    return time_format(mail_arrival(mail));
}

TEST(arrival_is_the_top_hops_date)
{
    static const struct row rows[] = {
        { "Date: 1 Jan 2020 00:00 GMT\nReceived: by a;\n Tue, 10 Mar 2026 09:14:50 +0100 (CET)\n",
          "2026-03-10T08:14:50Z" },
        { "Received: by a; soon\nReceived: by b; 22 Aug 02 07:36:16 EDT\n",
          "2002-08-22T11:36:16Z" },
        { "Date: Thu Aug 22 13:17:22 2002\n", "2002-08-22T13:17:22Z" },
        { "Date: 31 Feb 2026 25:61:00 +9999\n", "1970-01-01T00:00:00Z" },
        { "Subject: x\n", "1970-01-01T00:00:00Z" },
    };

    check_rows(rows, G_N_ELEMENTS(rows), arrival_text);
}

TEST(a_subject_is_cut_between_characters)
{
    g_autoptr(GString) mail = g_string_new("Subject: ");

    for (int i = 0; i < 300; i++)
        g_string_append(mail, "é");

    g_autofree char *subject = mail_subject(span_of_string(mail));

    assert_int_equal(strlen(subject), 400);
}

static uint64_t subscription(const char *mail)
{
    return mail_subscription(span_of(mail));
}

TEST(a_subscription_is_the_list_or_the_author)
{
    assert_int_equal(subscription("List-Id: May <News.a.test>\nFrom: a@a.test\n"),
                     subscription("From: b@a.test\nList-ID: news.a.test\n"));
    assert_int_equal(subscription("From: A <a@a.test>\n"), subscription("From: A@A.test\r\n"));
    assert_int_not_equal(subscription("From: a@a.test\n"), subscription("From: b@a.test\n"));
    assert_int_equal(subscription("Subject: x\n"), 0);
}

static uint64_t likeness(const char *sender, const char *address)
{
    struct ip ip;

    assert_true(ip_parse(address, &ip));
    return sender_likeness(sender, &ip);
}

TEST(very_similar_senders_count_as_one)
{
    static const char *const alike[] = {
        "News-7@A.test",
        "news-2026+tag@a.test",
        "prvs=0123abcdef=news-1@a.test",
        "prvs=news-1=0123abcdef@a.test",
        "btv1==9f3a==news-1@a.test",
        "SRS0=a+b/=TT=a.test=news-1@forwarder.test",
        "SRS1=xyz=first.test==abcd=TT=a.test=prvs=0123abcdef=news-1@second.test",
    };
    uint64_t one = likeness("news-1@a.test", "198.51.100.1");

    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
        if (likeness(alike[i], "198.51.100.254") != one)
            fail_msg("%s", alike[i]);
    assert_int_not_equal(likeness("news-@a.test", "198.51.100.1"), one);
    assert_int_not_equal(likeness("news-1@b.test", "198.51.100.1"), one);
    assert_int_not_equal(likeness("news-1@a.test", "198.51.101.1"), one);
    assert_int_equal(likeness("", "2001:db8:0:1::1"), likeness("", "2001:db8:0:1:ffff::2"));
    assert_int_not_equal(likeness("", "2001:db8:0:1::1"), likeness("", "2001:db8:0:2::1"));
}

TEST(a_claim_to_a_domain_is_seen)
{
    assert_true(mail_claims_domain(span_of("From: a@a.test, b@MX.Lab.test\n"), NULL, "lab.test"));
    assert_true(mail_claims_domain(span_of("From: a@a.test\n"), "b@lab.test", "lab.test"));
    assert_false(
        mail_claims_domain(span_of("From: a@slab.test\nTo: b@lab.test\n"), "", "lab.test"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_ends_where_postfix_ends_it),
        cmocka_unit_test(encoded_words_are_decoded),
        cmocka_unit_test(addresses_are_told_from_names_and_comments),
        cmocka_unit_test(the_envelope_comes_from_the_header),
        cmocka_unit_test(arrival_is_the_top_hops_date),
        cmocka_unit_test(a_subject_is_cut_between_characters),
        cmocka_unit_test(a_subscription_is_the_list_or_the_author),
        cmocka_unit_test(very_similar_senders_count_as_one),
        cmocka_unit_test(a_claim_to_a_domain_is_seen),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
