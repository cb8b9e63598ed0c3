/* test_mail_received.c - the client of a hop, in each MTA's layout and against forgery. */
#include "../lib/unit.h"

#include "mail/received.h"

#define IP "203.0.113.7"
#define FAKE "198.51.100.9"

/* expected is "ip helo rdns". */
static const struct row {
    const char *name, *value, *expected;
} rows[] = {
    { "Postfix", "from h.test (r.test [" IP "]) by mx", IP " h.test r.test" },
    { "Postfix, no name", "from h.test (unknown [" IP "]) by mx", IP " h.test " },
    { "Postfix, IPv6", "from h (r.test [IPv6:2001:DB8:0::1])\r\n\tby mx", "2001:db8::1 h r.test" },
    { "Postfix, port", "from h (r.test [" IP "]:4711) by mx", IP " h r.test" },
    { "Postfix, notes",
      "from h (r.test [" IP "]) (Client CN \"" FAKE "\", Issuer \"x by y\" (verified OK)) "
      "(Authenticated sender: " FAKE ") by mx",
      IP " h r.test" },
    { "no-break spaces", "from\xc2\xa0h\xc2\xa0(r.test\xa0[" IP "]) by mx", IP " h r.test" },
    { "all in brackets", "[from h (r.test [" IP "])] by mx", IP " h r.test" },
    { "all in parentheses", "(from h [" IP "]) by mx", IP " h " },
    { "Sendmail, ident", "from h (IDENT:root@r.test [" IP "] (may be forged)) by mx",
      IP " h r.test" },
    { "Sendmail, ident alone", "from h (root@[" IP "]) by mx", IP " h " },
    { "Sendmail, forged ident", "from h ([" FAKE "]@r.test [" IP "]) by mx", IP " h r.test" },
    { "Sendmail, numeric name", "from h (" FAKE " [" IP "] (may be forged)) by mx", IP " h " },
    { "Sendmail, ident like Exim", "from [" FAKE "] (helo=@r.test [" IP "]) by mx",
      IP " [" FAKE "] r.test" },
    { "Sendmail, local", "(from root@" FAKE ") by mx", "  " },
    { "Exim", "from r.test ([" IP "]:25 helo=h ident=" FAKE ") by mx", IP " h r.test" },
    { "Exim, same names", "from r.test ([" IP "]) by mx with esmtp (Exim 4.96)",
      IP " r.test r.test" },
    { "Exim, no name", "from [" IP "] (port=25 helo=[" FAKE "]) by mx", IP " [" FAKE "] " },
    { "Exim, ident", "from [" IP "] (ident=a@" FAKE ") by mx (Exim 4.96)", IP " [" IP "] " },
    { "Exim, IPv6", "from [2001:db8::1] (helo=[IPv6:2001:db8::2]) by mx",
      "2001:db8::1 [IPv6:2001:db8::2] " },
    { "Exim, junk HELO", "from [" IP "] (helo=a [" FAKE "]) by mx", IP " a " },
    { "qmail", "from r.test (HELO h) (user@" IP ") by mx with SMTP", IP " h r.test" },
    { "qmail, same names", "from r.test (" IP ") by mx with SMTP", IP " r.test r.test" },
    { "qmail, literal", "from unknown (HELO ?" FAKE "?) (" IP ") by mx", IP " ?" FAKE "? " },
    { "qmail, no HELO", "from unknown (HELO ) (" IP ") by mx", IP "  " },
    { "qmail, local", "(qmail 1 invoked from network); 1 Jan 2026", "  " },
    { "IronPort", "from unknown (HELO [" FAKE "]) ([" IP "]) by mx", IP " [" FAKE "] " },
    { "Exchange", "from [" FAKE "] (" IP ") by mx (10.0.0.1) with Microsoft SMTP Server",
      IP " [" FAKE "] " },
    { "Exchange, zone", "from h ([fe80::1%12]) by mx ([fe80::2%12]) with mapi", "fe80::1 h " },
    { "Gmail", "from h (r.test. [2001:db8::1]) by mx", "2001:db8::1 h r.test" },
    { "Gmail, inside", "by 2002:a05:6a10:1::1 with SMTP id x", "  " },
    { "Yahoo", "from " IP " (EHLO " FAKE ") by 10.0.0.1 with SMTPs", IP " " FAKE " " },
    { "CommuniGate", "from [" IP "] (account a@b.test HELO [" FAKE "]) by mx", IP " [" FAKE "] " },
    { "CommuniGate, verified", "from h ([" IP "] verified) by mx", IP " h " },
    { "Courier", "from h ([::ffff:" IP "]) (AUTH: LOGIN a) by mx", IP " h " },
    { "Momentum", "from [" IP "] ([" IP ":4711] helo=h) by mx", IP " h " },
    { "Zimbra", "from r.test (LHLO h) (" IP ") by mx with ESMTP", IP " h r.test" },
    { "ZMailer", "from r.test ([" IP "]:4711 \"EHLO " FAKE "\") by mx", IP " " FAKE " r.test" },
    { "IMail", "from " FAKE " [" IP "] by mx", IP " " FAKE " " },
    { "smap", "from r.test(" IP ") by mx via smap id x", IP " r.test " },
    { "no spaces", "FROM h(r.test[" IP "])by mx", IP " h r.test" },
    { "webmail", "from " IP " (proxying for " FAKE ") by mx with HTTP", IP " " IP " " },
    { "the method's", "from Unknown (HELO [" FAKE "] [" IP "]) by mx", IP " [" FAKE "] " },
    { "the method's, no HELO", "from r.test (HELO [" IP "]) by mx", "  " },
    { "the server's address", "from h by mx ([" FAKE "]) with SMTP", "  " },
    { "a version", "from h (" IP ") (Relay " FAKE ") by mx id 1", IP " h " },
    { "an early id", "from h with mapi id " FAKE " by mx", "  " },
    { "no by", "from h (r.test [" IP "]) with SMTP id " FAKE, IP " h r.test" },
    { "HELO by", "from by (r.test [" IP "]) by mx", IP " by r.test" },
    { "HELO HELO", "from unknown (HELO HELO) (" IP ") by mx", IP " HELO " },
    { "reverse name helo", "from h (helo [" IP "] (may be forged)) by mx", IP " h " },
    { "empty HELO", "from  (r.test [" IP "]) by mx", IP "  r.test" },
    { "HELO that opens a comment", "from a( (r.test [" IP "]) by mx", IP " a r.test" },
    { "HELO that is a hop", "from a (b [" FAKE "]) by c (r.test [" IP "]) by mx", IP " a r.test" },
    { "recipient that is a hop", "from h (r.test [" IP "]) by mx for <\"([" FAKE "]) by a\"@b>",
      IP " h r.test" },
    { "HELO literal, no address", "from [" FAKE "] (unknown [unknown]) by mx", "  " },
};

TEST(each_layout_gives_its_client)
{
    int wrong = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct hop hop;

        received_parse(span_of(rows[i].value), &hop);

        g_autofree char *got =
            g_strjoin(" ", ip_text(&hop.client.ip).str, hop.client.helo, hop.client.rdns, NULL);

        if (!g_str_equal(got, rows[i].expected) || hop.is_inner) {
            print_error("%s: got \"%s\"\n", rows[i].name, got);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void assert_origin(const char *top_hop, const char *expected)
{
    g_autofree char *mail =
        g_strdup_printf("Received: %s\nX-Received: from x ([192.0.2.200]) by y\n"
                        "received: from low (low [" FAKE "]) by mx\n\nbody",
                        top_hop);
    struct origin origin;

    received_origin(span_of(mail), NULL, &origin);
    assert_string_equal(ip_text(&origin.ip).str, expected);
}

TEST(only_the_server_can_call_a_hop_a_fetch)
{
    assert_origin("from pop.test [" IP "] by desk with POP3 (fetchmail-6.4)", FAKE);
    assert_origin("from imap.test (" IP ") by desk with IMAP4-SSL getmail6", FAKE);
    assert_origin("from fetchmail (pop3.test [" IP "]) by mx with ESMTP", IP);
    assert_origin("from a with POP3 (r.test [" IP "]) by mx with ESMTP", IP);
    assert_origin("from h (r.test [" IP "]) by mx id 1 for <\" with POP3 \"@a.test>", IP);
}

TEST(only_the_address_can_make_a_hop_trusted)
{
    assert_origin("from h (r.test [172.16.0.1]) by mx", FAKE);
    assert_origin("from h (r.test [IPv6:fd00::1]) by mx", FAKE);
    assert_origin("from h (r.test [172.32.0.1]) by mx", "172.32.0.1");
    assert_origin("from [127.0.0.1] (localhost [" IP "]) by mx", IP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layout_gives_its_client),
        cmocka_unit_test(only_the_server_can_call_a_hop_a_fetch),
        cmocka_unit_test(only_the_address_can_make_a_hop_trusted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
