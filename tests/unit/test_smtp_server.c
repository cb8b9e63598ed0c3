/* The server's state machine: what a client says, the codes it hears and the mail that results. */
#include "../lib/unit.h"
#include "smtp/server.h"
#include "smtp/session.h"
#include "smtp/wire.h"

#define HELLO "EHLO pc\r\n"
#define ENVELOPE "MAIL FROM:<a@x.test>\r\nRCPT TO:<b@lab.test>\r\nDATA\r\n"
#define MAIL ENVELOPE "hi\r\n.\r\n"
#define TAKEN " 250 250 354 250"
#define FROM(origin) "<a@x.test> b@lab.test " origin ": hi\r\n"

static const struct row {
    const char *name, *input, *codes, *mails;
    struct smtp_listener_options options;
    bool trusted;
    const char *under_tls; /* what the client says after the handshake */
} rows[] = {
    /* clang-format off */
    { "input after the dot is kept", HELLO MAIL MAIL "QUIT\r\nNOOP\r\n", "220 250" TAKEN TAKEN " 221",
      .mails = FROM("127.0.0.1 pc") FROM("127.0.0.1 pc") },
    { "null sender, typed by hand", "helo pc\nmail from: <>\nrcpt to:b@lab.test NOTIFY=NEVER\ndata\n.\r\n",
      "220 250" TAKEN, .mails = "<> b@lab.test 127.0.0.1 pc: " },
    { "order of commands", "MAIL FROM:<>\r\n" HELLO "RCPT TO:<b@lab.test>\r\nDATA\r\nMAIL FROM:<>\r\n"
      "MAIL FROM:<>\r\nRSET\r\nRCPT TO:<b@lab.test>\r\n", "220 503 250 503 503 250 503 250 503", .mails = "" },
    { "no relaying", HELLO "MAIL FROM:<>\r\nRCPT TO:<b@x.test>\r\nRCPT TO:<>\r\nDATA\r\n",
      "220 250 250 550 501 503", .mails = "" },
    { "smuggling", HELLO ENVELOPE "hi\n.\r\nRSET\r\n.\r\n", "220 250" TAKEN,
      .mails = "<a@x.test> b@lab.test 127.0.0.1 pc: hi\n.\r\nRSET\r\n" },
    { "declared size", HELLO "MAIL FROM:<> size=5\r\nMAIL FROM:<> SIZE=99999999999999999999\r\n",
      "220 250 552 552", "", .options = { .max_size = 4 } },
    { "real size", HELLO "MAIL FROM:<> SIZE=1\r\nRCPT TO:<b@lab.test>\r\nDATA\r\nhi!\r\nQUIT\r\n.\r\n" MAIL,
      "220 250 250 250 354 552" TAKEN, FROM("127.0.0.1 pc"), .options = { .max_size = 4 } },
    { "recipients", HELLO "MAIL FROM:<>\r\nRCPT TO:<b@lab.test>\r\nRCPT TO:<c@lab.test>\r\n",
      "220 250 250 250 452", "", .options = { .max_recipients = 1 } },
    { "errors", "a\r\nb\r\nNOOP\r\n", "220 500 500 421", "", .options = { .max_errors = 2 } },
    { "bare CR in a command", "EHLO a\rb\r\n", "220 500", .mails = "" },
    { "a browser", "POST / HTTP/1.1\r\n" HELLO MAIL, "220 421", .mails = "" },

    { "STARTTLS forgets everything", HELLO "MAIL FROM:<>\r\nSTARTTLS\r\nEHLO injected\r\n",
      "220 250 250 220 503 503 502 250" TAKEN, FROM("127.0.0.1 pc"), { .tls = SMTP_TLS_OPTIONAL },
      .under_tls = "RCPT TO:<b@lab.test>\r\nMAIL FROM:<>\r\nSTARTTLS\r\n" HELLO MAIL },
    { "TLS is required", HELLO "MAIL FROM:<>\r\n", "220 250 530", "", .options = { .tls = SMTP_TLS_REQUIRED } },

    { "untrusted relay", HELLO "XCLIENT ADDR=192.0.2.1\r\nXFORWARD ADDR=192.0.2.1\r\n"
      "PROXY TCP4 192.0.2.1 127.0.0.1 1 25\r\n" MAIL, "220 250 550 550 500" TAKEN, FROM("127.0.0.1 pc"),
      .options = { .proxy = true } },
    { "XCLIENT lasts, and ends the trust", HELLO "XCLIENT HELO=far+2B ADDR=IPV6:2001:db8::1\r\n" HELLO MAIL
      "XCLIENT ADDR=192.0.2.2\r\n" MAIL, "220 250 220 250" TAKEN " 550" TAKEN,
      FROM("2001:db8::1 far+") FROM("2001:db8::1 far+"), .trusted = true },
    { "XCLIENT in a transaction", HELLO "MAIL FROM:<>\r\nXCLIENT ADDR=192.0.2.1\r\n", "220 250 250 503", "",
      .trusted = true },
    { "XFORWARD lasts for one mail", HELLO "XFORWARD HELO=far\r\nXFORWARD ADDR=192.0.2.1\r\n" MAIL MAIL,
      "220 250 250 250" TAKEN TAKEN, FROM("192.0.2.1 far") FROM("127.0.0.1 pc"), .trusted = true },
    { "origins are ignored", HELLO "XCLIENT ADDR=192.0.2.1\r\n" HELLO "XFORWARD ADDR=192.0.2.1\r\n" MAIL,
      "220 250 220 250 250" TAKEN, FROM("127.0.0.1 pc"), .options = { .ignore_origin = true } },
    { "PROXY", "PROXY TCP4 192.0.2.1 127.0.0.1 1 25\r\n" HELLO "XCLIENT ADDR=192.0.2.2\r\n" MAIL,
      "220 250 550" TAKEN, FROM("192.0.2.1 pc"), { .proxy = true }, .trusted = true },
    { "PROXY is missing", HELLO, "421", "", { .proxy = true }, .trusted = true },
    /* clang-format on */
};

static bool is_ours(G_GNUC_UNUSED const struct endpoint *at, const char *address,
                    G_GNUC_UNUSED void *context)
{
    return g_str_has_suffix(address, "@lab.test");
}

static void feed(struct smtp_server *server, struct span input, size_t piece, GString *mails)
{
    for (; input.len > 0; span_advance(&input, MIN(piece, input.len))) {
        if (smtp_server_state(server) == SMTP_SERVER_WANTS_TLS)
            return;
        smtp_server_feed(server, (struct span){ input.data, MIN(piece, input.len) });
        while (smtp_server_state(server) == SMTP_SERVER_HAS_MAIL) {
            struct smtp_incoming mail;

            smtp_server_take_mail(server, &mail);
            g_string_append_printf(mails, "<%s> %s %s %s: ", mail.sender, mail.recipients[0],
                                   ip_text(&mail.origin.ip).str, mail.origin.helo);
            span_append(mails, span_of_bytes(mail.content));
            smtp_incoming_clear(&mail);
            smtp_server_answer(server, 250, "Ok\r\n250 and one line only");
            smtp_server_feed(server, span_of(""));
        }
    }
}

static char *codes_of(const char *replies)
{
    g_auto(GStrv) lines = g_strsplit(replies, "\r\n", -1);
    GString *codes = g_string_new(NULL);

    for (char **line = lines; *line && **line; line++)
        if ((*line)[3] == ' ')
            g_string_append_len(codes, *line, 4);
    return g_strchomp(g_string_free(codes, FALSE));
}

static void play(const struct row *row, size_t piece)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) mails = g_string_new(NULL);
    g_autoptr(GArray) trusted = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    struct ip_net peer = { { 4, { 127, 0, 0, 1 } }, 32 };
    struct smtp_listener_options options = row->options;

    g_array_append_vals(trusted, &peer, row->trusted);
    options.hostname = "lab.test";
    options.trusted = trusted;
    options.tls = SMTP_TLS_NONE; /* which needs no certificate */

    struct smtp_terms *terms = smtp_terms_new(&options, NULL);
    terms->options.tls = row->options.tls;

    struct smtp_server *server =
        smtp_server_new(&terms->options, &(struct endpoint){ peer.base, 1024 }, is_ours, NULL, out);

    feed(server, span_of(row->input), piece, mails);
    if (row->under_tls) {
        smtp_server_secured(server);
        feed(server, span_of(row->under_tls), piece, mails);
    }

    g_autofree char *codes = codes_of(out->str);
    if (!g_str_equal(codes, row->codes) || !g_str_equal(mails->str, row->mails))
        fail_msg("%s: %s\n%s", row->name, codes, mails->str);
    smtp_server_free(server);
    smtp_terms_release(terms);
}

TEST(dialogues_go_alike_whole_and_by_the_byte)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        play(&rows[i], SIZE_MAX);
        play(&rows[i], 1);
    }
}

TEST(a_long_command_is_refused_and_a_long_text_line_is_kept)
{
    g_autofree char *line = g_strnfill(3 * (gsize)SMTP_MAX_LINE, 'a');
    g_autofree char *input =
        g_strconcat("NOOP ", line, "\r\n" HELLO ENVELOPE, line, "\r\n.\r\n", NULL);
    g_autofree char *mails =
        g_strconcat("<a@x.test> b@lab.test 127.0.0.1 pc: ", line, "\r\n", NULL);

    play(&(struct row){ "long lines", input, "220 500 250" TAKEN, .mails = mails }, 1000);
}

TEST(chatter_and_huge_envelopes_are_cut_short)
{
    g_autoptr(GString) input = g_string_new(HELLO "MAIL FROM:<>\r\n");
    g_autoptr(GString) codes = g_string_new("220 250 250");

    for (int i = 0; i < 20; i++) {
        g_string_append_printf(input, "RCPT TO:<%04000d@lab.test>\r\n", i);
        g_string_append(codes, i < 17 ? " 250" : " 452");
    }
    for (int command = 3; command <= 501; command++) {
        g_string_append(input, "NOOP\r\n");
        g_string_append(codes, command <= 500 ? " 250" : " 421");
    }
    play(&(struct row){ "chatter", input->str, codes->str, .mails = "" }, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialogues_go_alike_whole_and_by_the_byte),
        cmocka_unit_test(a_long_command_is_refused_and_a_long_text_line_is_kept),
        cmocka_unit_test(chatter_and_huge_envelopes_are_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
