/* The grammars of SMTP: data, replies, paths, xtext, XCLIENT and PROXY. */
#include "../lib/unit.h"
#include "smtp/wire.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

TEST(data_is_encoded_alike_at_every_split)
{
    static const struct {
        const char *name, *mail, *wire;
    } rows[] = {
        { "empty", "", ".\r\n" },
        { "no line is added", "a\r\n", "a\r\n.\r\n" },
        { "unfinished line", "a", "a\r\n.\r\n" },
        { "dots", ".\r\n..a\r\nb.\r\n.", "..\r\n...a\r\nb.\r\n..\r\n.\r\n" },
        { "bare LF", "a\n.\nb\n\n", "a\r\n..\r\nb\r\n\r\n.\r\n" },
        { "bare CR", "a\r.\r\r\nb\r", "a\r\n..\r\n\r\nb\r\n.\r\n" },
        { "LF, then CR", "a\n\rb", "a\r\n\r\nb\r\n.\r\n" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        for (size_t cut = 0; cut <= strlen(rows[i].mail); cut++) {
            g_autoptr(GString) wire = g_string_new(NULL);
            struct smtp_encoder encoder = { 0 };

            smtp_encode(&encoder, (struct span){ rows[i].mail, cut }, wire);
            smtp_encode(&encoder, span_of(rows[i].mail + cut), wire);
            smtp_encode_end(&encoder, wire);
            if (!g_str_equal(wire->str, rows[i].wire))
                fail_msg("%s, split at %zu", rows[i].name, cut);
        }
    }
}

TEST(data_is_decoded_alike_at_every_split)
{
    static const struct {
        const char *name, *wire, *mail;
        bool ends;
    } rows[] = {
        { "empty", ".\r\n", "", true },
        { "stuffed", "..\r\n...a\r\n.b\r\n.\r\n", ".\r\n..a\r\nb\r\n", true },
        { "command after the dot", "a\r\n.\r\nQUIT\r\n", "a\r\n", true },
        { "unfinished", "a\r\n.", "a\r\n", false },
        { "LF dot LF", "a\n.\nRSET\r\n", "a\n.\nRSET\r\n", false },
        { "LF dot CRLF", "a\n.\r\nRSET\r\n", "a\n.\r\nRSET\r\n", false },
        { "CRLF dot LF", "a\r\n.\nRSET\r\n", "a\r\n\nRSET\r\n", false },
        { "CR dot CR", "a\r.\rRSET\r\n", "a\r.\rRSET\r\n", false },
        { "CRLF dot CR CRLF", "a\r\n.\r\r\n", "a\r\n\r\r\n", false },
        { "CR CRLF dot CRLF", "a\r\r\n.\r\n", "a\r\r\n", true },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        for (size_t cut = 0; cut <= strlen(rows[i].wire); cut++) {
            g_autoptr(GString) mail = g_string_new(NULL);
            enum smtp_decoder decoder = SMTP_AT_LINE_START;
            struct span first = { rows[i].wire, cut };
            struct span second = span_of(rows[i].wire + cut);

            smtp_decode(&decoder, &first, mail);
            if (smtp_decode(&decoder, &second, mail) != rows[i].ends ||
                !g_str_equal(mail->str, rows[i].mail))
                fail_msg("%s, split at %zu", rows[i].name, cut);
        }
    }
}

TEST(replies_are_read_a_byte_at_a_time)
{
    static const struct {
        const char *wire;
        enum smtp_reply_status status;
        const char *last_text;
    } rows[] = {
        { "250 Ok\r\n", SMTP_REPLY_WHOLE, "Ok" },
        { "250\r\n", SMTP_REPLY_WHOLE, "" },
        { "250-a\r\n250-\r\n250 c\n", SMTP_REPLY_WHOLE, "c" },
        { "250-a\r\n", SMTP_REPLY_PARTIAL, NULL },
        { "250-a\r\n550 b\r\n", SMTP_REPLY_MALFORMED, NULL },
        { "2500 Ok\r\n", SMTP_REPLY_MALFORMED, NULL },
        { "25\r\n", SMTP_REPLY_MALFORMED, NULL },
        { "650 Ok\r\n", SMTP_REPLY_MALFORMED, NULL },
        { "\r\n", SMTP_REPLY_MALFORMED, NULL },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        enum smtp_reply_status status = SMTP_REPLY_PARTIAL;
        struct smtp_reply reply;

        smtp_reply_init(&reply);
        for (const char *c = rows[i].wire; *c; c++)
            status = smtp_reply_read(&reply, &(struct span){ c, 1 });
        if (status != rows[i].status)
            fail_msg("%s", rows[i].wire);
        if (rows[i].last_text)
            assert_string_equal(smtp_reply_text(&reply, reply.lines->len - 1), rows[i].last_text);
        smtp_reply_clear(&reply);
    }
}

TEST(an_endless_reply_is_cut_off)
{
    static const char *const pieces[] = { "250-more\r\n", "250 no end of line" };

    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        enum smtp_reply_status status = SMTP_REPLY_PARTIAL;
        struct smtp_reply reply;

        smtp_reply_init(&reply);
        for (int n = 0; n < SMTP_MAX_REPLY / 4 && status == SMTP_REPLY_PARTIAL; n++) {
            struct span piece = span_of(pieces[i]);

            status = smtp_reply_read(&reply, &piece);
        }
        assert_int_equal(status, SMTP_REPLY_TOO_LONG);
        smtp_reply_clear(&reply);
    }
}

TEST(an_address_cannot_leave_its_path)
{
    static const char *const rows[][2] = {
        { "", "<>" },
        { "a+b@x.test", "<a+b@x.test>" },
        { "postmaster", "<postmaster>" },
        { "a b@x.test", "<\"a b\"@x.test>" },
        { "\"a> b\"@x.test", "<\"a> b\"@x.test>" },
        { "a\"\\@x.test", "<\"a\\\"\\\\\"@x.test>" },
        { "a@x.test> SIZE=1", "<a@x.test__SIZE=1>" },
        { "a@x.test>\r\nRSET", "<a@x.test___RSET>" },
        { "a\r\nRSET@x.test", "<a__RSET@x.test>" },
        { "jörg@[192.0.2.1]", "<jörg@[192.0.2.1]>" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) path = g_string_new(NULL);

        smtp_path_append(path, rows[i][0]);
        assert_string_equal(path->str, rows[i][1]);
    }
}

TEST(paths_are_read_leniently)
{
    static const char *const rows[][3] = {
        { "<>", "", "" },
        { " <a@x.test> SIZE=1", "a@x.test", " SIZE=1" },
        { "a@x.test SIZE=1", "a@x.test", " SIZE=1" },
        { "<\"a>\\\"\"@x.test>", "\"a>\\\"\"@x.test", "" },
        { "<@relay.test,@other.test:a@x.test>", "a@x.test", "" },
    };
    const char *parameters;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *address = smtp_path_parse(rows[i][0], &parameters);

        assert_string_equal(address, rows[i][1]);
        assert_string_equal(parameters, rows[i][2]);
    }
    assert_null(smtp_path_parse("<a@x.test", &parameters));
    assert_null(smtp_path_parse("", &parameters));
}

TEST(a_hostile_helo_adds_no_attribute)
{
    struct origin origin = { .helo = "a+b ADDR=10.0.0.1\r\n\xff", .rdns = "not a name" };

    ip_parse("2001:db8::1", &origin.ip);

    g_auto(GStrv) lines = xclient_commands("XCLIENT", "name ADDR HELO", &origin);
    assert_string_equal(lines[0], "XCLIENT HELO=a+2Bb+20ADDR+3D10.0.0.1+0D+0A+FF "
                                  "NAME=[UNAVAILABLE] ADDR=IPV6:2001:db8::1");
    assert_null(lines[1]);
}

TEST(long_attributes_are_split_with_the_address_last)
{
    struct origin origin = { 0 };
    struct told_origin told = { 0 };

    ip_parse("192.0.2.1", &origin.ip);
    for (size_t i = 0; i < 251; i++)
        origin.helo[i] = origin.rdns[i] = i % 2 ? '.' : 'a';

    g_auto(GStrv) lines = xclient_commands("XCLIENT", "NAME ADDR HELO", &origin);
    assert_int_equal(g_strv_length(lines), 2);
    assert_true(g_str_has_suffix(lines[1], " ADDR=192.0.2.1"));
    for (char **line = lines; *line; line++) {
        assert_true(strlen(*line) <= 510);
        assert_true(xclient_parse(*line + strlen("XCLIENT "), &told));
    }
    assert_memory_equal(&told.origin, &origin, sizeof origin);
}

TEST(bad_attributes_change_nothing)
{
    static const char *const rows[] = {
        "", "ADDR", "NAME=a ADDR=[192.0.2.1]", "HELO=a+0Db", "HELO=a+4", "NAME=a COLOUR=red",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct told_origin told = { 0 };

        if (xclient_parse(rows[i], &told) || told.origin.rdns[0] || told.has_address)
            fail_msg("%s", rows[i]);
    }
}

TEST(proxy_headers_have_one_family)
{
    static const struct span v2 = BYTES("\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c"
                                        "\xc0\0\2\1\x7f\0\0\1\x04\0\0\x19");
    g_autoptr(GString) out = g_string_new(NULL);
    struct endpoint four;
    struct endpoint six;
    struct endpoint target;

    endpoint_parse("192.0.2.1:1024", 0, &four);
    endpoint_parse("[2001:db8::1]:1024", 0, &six);
    endpoint_parse("127.0.0.1:25", 0, &target);
    proxy_append_v1(out, &six, &target);
    assert_string_equal(out->str, "PROXY TCP6 2001:db8::1 ::1 1024 25\r\n");
    proxy_append_v2(g_string_truncate(out, 0), &four, &target);
    assert_true(span_equal(span_of_string(out), v2));
}

TEST(proxy_headers_are_read_only_when_whole)
{
    static const struct {
        struct span header;
        const char *source; /* NULL if it is malformed */
    } rows[] = {
        { BYTES("PROXY TCP4 192.0.2.1 127.0.0.1 1 25\r\n"), "192.0.2.1" },
        { BYTES("PROXY TCP6 2001:db8::1 ::1 1 25\r\n"), "2001:db8::1" },
        { BYTES("PROXY UNKNOWN anything\r\n"), "" },
        { BYTES("\r\n\r\n\0\r\nQUIT\n\x20\0\0\0"), "" },
        { BYTES("\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0f\xc0\0\2\1\x7f\0\0\1\0\1\0\2\4\0\0"),
          "192.0.2.1" },
        { BYTES("PROXY TCP4 2001:db8::1 127.0.0.1 1 25\r\n"), NULL },
        { BYTES("PROXY TCP4 192.0.2.1 127.0.0.1 1 65536\r\n"), NULL },
        { BYTES("PROXY TCP4 192.0.2.1\r\n"), NULL },
        { BYTES("\r\n\r\n\0\r\nQUIT\n\x21\x11\0\4\xc0\0\2\1"), NULL },
        { BYTES("EHLO a\r\n"), NULL },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct span wire = rows[i].header;
        struct ip source;

        for (size_t len = 0; rows[i].source && len < wire.len; len++)
            assert_int_equal(proxy_parse(&(struct span){ wire.data, len }, &source), PROXY_PARTIAL);
        if (proxy_parse(&wire, &source) != (rows[i].source ? PROXY_WHOLE : PROXY_MALFORMED))
            fail_msg("row %zu", i);
        if (rows[i].source) {
            assert_string_equal(ip_text(&source).str, rows[i].source);
            assert_int_equal(wire.len, 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_is_encoded_alike_at_every_split),
        cmocka_unit_test(data_is_decoded_alike_at_every_split),
        cmocka_unit_test(replies_are_read_a_byte_at_a_time),
        cmocka_unit_test(an_endless_reply_is_cut_off),
        cmocka_unit_test(an_address_cannot_leave_its_path),
        cmocka_unit_test(paths_are_read_leniently),
        cmocka_unit_test(a_hostile_helo_adds_no_attribute),
        cmocka_unit_test(long_attributes_are_split_with_the_address_last),
        cmocka_unit_test(bad_attributes_change_nothing),
        cmocka_unit_test(proxy_headers_have_one_family),
        cmocka_unit_test(proxy_headers_are_read_only_when_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
