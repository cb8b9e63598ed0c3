/* test_mail_returned.c - where the id is in returned mail, and which returns are notices. */
#include "../lib/unit.h"

#include "mail/returned.h"

#define OURS "12345678901234567890.001"
#define HOP "Received: by lab with ESMTP id " OURS "; now\n"
#define PARTS "Content-Type: multipart/report; boundary=b\n\n--b\n"
#define STATUS(action) "Content-Type: message/delivery-status\n\nA: b\n\nAction: " action "\n--b\n"
#define ATTACHED "Content-Type: message/rfc822\n\n" HOP
#define DAEMON "From: Mail Delivery System <MAILER-DAEMON@a.test>\n"

/* -1 if it is nowhere. */
static int place_of_ours(struct span mail)
{
    g_autoptr(GArray) ids = returned_header_ids(mail);
    g_autoptr(GArray) more = returned_body_ids(mail);

    g_array_append_vals(ids, more->data, more->len);
    for (guint i = 0; i < ids->len; i++)
        if (g_str_equal(g_array_index(ids, struct returned_id, i).text, OURS))
            return (int)g_array_index(ids, struct returned_id, i).place;
    return -1;
}

TEST(the_id_is_found_with_its_place)
{
    static const struct {
        const char *mail;
        int place;
    } rows[] = {
        { "Received: id 00000000000000000000.001\nReceived: by lab id\r\n\t" OURS "\n",
          ID_IN_HEADER },
        { PARTS ATTACHED, ID_IN_ATTACHMENT },
        { PARTS "Content-Type: text/rfc822-headers\n\n" HOP, ID_IN_ATTACHMENT },
        { "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
          "UmVjZWl2ZWQ6IGlkIDEyMzQ1Njc4OTAxMjM0NTY3ODkwLjAwMQo=",
          ID_IN_ATTACHMENT },
        { "To: a\n\n> Received: by lab id\n>  " OURS ";", ID_IN_TEXT },
        { "Content-Transfer-Encoding: quoted-printable\n\nid 1234567890=\n1234567890=2E001",
          ID_IN_TEXT },
        { "To: a\n\nid 9" OURS " id " OURS "9 valid " OURS " " OURS, -1 },
        { "", -1 },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int place = place_of_ours(span_of(rows[i].mail));

        if (place != rows[i].place)
            fail_msg("%s: got %d", rows[i].mail, place);
    }
}

/* A wrapper's report quotes the spam, which may be full of such numbers, before it attaches it. */
TEST(ids_that_the_mail_brought_along_do_not_crowd_ours_out)
{
    g_autoptr(GString) mail = g_string_new(PARTS "\n");
    for (int i = 0; i < 2 * RETURNED_IDS_MAX; i++)
        g_string_append_printf(mail, "id %020d.001\n", i);
    g_string_append(mail, "--b\n" ATTACHED);
    assert_int_equal(place_of_ours(span_of_string(mail)), ID_IN_ATTACHMENT);
}

TEST(notices_are_told_apart)
{
    static const struct {
        const char *name, *sender, *mail;
        enum notice expected;
    } rows[] = {
        { "DSN", "", PARTS STATUS("failed") ATTACHED, NOTICE_FAILURE },
        { "DSN of a delay", "", "Subject: Undelivered\n" PARTS STATUS("delayed"), NOTICE_OTHER },
        { "DSN with its own word", "", PARTS STATUS("rejected\nStatus: 5.7.1"), NOTICE_FAILURE },
        { "DSN with its own word for a delay", "", PARTS STATUS("deferred\nStatus: 4.4.1"),
          NOTICE_OTHER },
        { "DSN with its own word and no status", "", "Subject: Undelivered\n" PARTS STATUS("error"),
          NOTICE_FAILURE },
        { "DSN of success", "", PARTS STATUS("relayed") ATTACHED, NOTICE_OTHER },
        { "DSN of a delay to a DSN", "", PARTS STATUS("delayed") ATTACHED PARTS STATUS("failed"),
          NOTICE_OTHER },
        { "qmail", "", DAEMON "Subject: failure notice\n\nHi.\n" HOP, NOTICE_FAILURE },
        { "Exim", NULL, DAEMON "X-Failed-Recipients: a@a.test\n\n" HOP, NOTICE_FAILURE },
        { "Exim's delay", "",
          DAEMON "Subject: Warning: message 1x delayed 24 hours\n\nnot be delivered",
          NOTICE_OTHER },
        { "Exchange", "postmaster@a.test", "Subject: Undeliverable: Flight delayed\n\n" HOP,
          NOTICE_FAILURE },
        { "Exchange's delay", "", "Subject: Delivery delayed: Payment failed\n\n" HOP,
          NOTICE_OTHER },
        { "in the text alone", "", "Subject: Notice\n\nYour mail was rejected.\n" HOP,
          NOTICE_FAILURE },
        { "out of office", "", "Auto-Submitted: auto-replied\nSubject: Away\n\n" HOP,
          NOTICE_OTHER },
        { "wrapped spam", "a@a.test", "From: a@a.test\nSubject: Delivery failed\n" PARTS ATTACHED,
          NOTICE_NONE },
        { "a wrapped bounce", "",
          DAEMON "Subject: failure notice\nX-Spam-Checker-Version: 4\n" PARTS
                 "Content-Type: message/rfc822; x-spam-type=original\n\n" HOP DAEMON PARTS STATUS(
                     "failed"),
          NOTICE_NONE },
        { "a bounce in another wrapper", "",
          DAEMON "Subject: [SPAM] failure notice\n" PARTS "\nThis is spam.\n--b\n" ATTACHED DAEMON
                 "Subject: failure notice\n\nHi.",
          NOTICE_NONE },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (returned_notice(span_of(rows[i].mail), rows[i].sender) != rows[i].expected)
            fail_msg("%s", rows[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_id_is_found_with_its_place),
        cmocka_unit_test(ids_that_the_mail_brought_along_do_not_crowd_ours_out),
        cmocka_unit_test(notices_are_told_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
