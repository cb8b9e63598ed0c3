/* test_mail_mbox.c - where mails end in each dialect, however the bytes arrive. */
#include "../lib/unit.h"

#include "mail/mailbox/formats.h"
#include "mail/mailbox/mailbox.h"
#include "mail/scan.h"

#define FROM "From a@a.test Mon Mar  9 14:05:00 2026\n"

struct source {
    struct span rest;
    size_t step;
    bool fails;
};

static ssize_t read_step(void *context, char *buffer, size_t size)
{
    struct source *source = context;
    struct span piece = span_take(&source->rest, MIN(size, source->step));

    memcpy(buffer, piece.data, piece.len);
    return piece.len == 0 && source->fails ? -1 : (ssize_t)piece.len;
}

/* Each mail, or the name of another status, with "|" after it. */
static char *split(struct source source, size_t max_size)
{
    static const char *const names[] = { [MBOX_TOO_BIG] = "too big",
                                         [MBOX_NOT_MAIL] = "not mail",
                                         [MBOX_UTF16] = "UTF-16",
                                         [MBOX_FAILED] = "failed" };
    struct mbox *mbox = mbox_new(read_step, &source, max_size, false);
    GString *out = g_string_new(NULL);
    struct mbox_entry entry;

    for (enum mbox_status status; (status = mbox_next(mbox, &entry)) != MBOX_END;) {
        span_append(out, status == MBOX_MAIL ? entry.bytes : span_of(names[status]));
        g_string_append_c(out, '|');
    }
    mbox_free(mbox);
    return g_string_free(out, FALSE);
}

TEST(dialects_are_split_and_unquoted)
{
    static const struct {
        const char *name, *file, *expected;
    } rows[] = {
        { "one mail", "To: a\n\n>From x\n\n" FROM "To: b\n",
          "To: a\n\n>From x\n\n" FROM "To: b\n|" },
        { "mboxrd", FROM "To: a\n\n>From x\n>>From y\n\n" FROM "To: b\n\n",
          "To: a\n\nFrom x\n>From y\n|To: b\n|" },
        { "CRLF and BOM", "\xef\xbb\xbf\r\nFrom - \r\nTo: a\r\n\r\nx\r\n\r\nFrom \r\nTo: b\r\n",
          "To: a\r\n\r\nx\r\n|To: b\r\n|" },
        { "CR alone", "To: a\r\rx\r", "To: a\n\nx\n|" },
        { "no empty line before", FROM "To: a\n\nx\n" FROM "To: b\n",
          "To: a\n\nx\n" FROM "To: b\n|" },
        { "no header after", FROM "To: a\n\n" FROM "x y\n", "To: a\n\n" FROM "x y\n|" },
        { "a sentence", FROM "To: a\n\nFrom now on\nNote: x\n",
          "To: a\n\nFrom now on\nNote: x\n|" },
        { "mboxcl2", FROM "Content-Length: 53\n\n" FROM "To: b\n>From x\n\n" FROM "To: c\n",
          "Content-Length: 53\n\n" FROM "To: b\n>From x\n|To: c\n|" },
        { "a wrong length", FROM "Content-Length: 9\n\nx\n\n" FROM "To: c\n",
          "Content-Length: 9\n\nx\n|To: c\n|" },
        { "too big",
          FROM "To: a\n\n" FROM "To: b\n\n>" FROM ">" FROM ">" FROM ">" FROM "\n" FROM "To: c\n",
          "To: a\n|too big|To: c\n|" },
        { "JSON", "{\"id\":\"1\",\n\"To\":\"a\"}", "not mail|" },
        { "prose", "From me\nto you\n", "not mail|" },
        { "empty", "", "not mail|" },
        { "UTF-16", "\xff\xfeT", "UTF-16|" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = split((struct source){ span_of(rows[i].file), 7, false }, 100);

        if (!g_str_equal(got, rows[i].expected))
            fail_msg("%s: got \"%s\"", rows[i].name, got);
    }
}

TEST(a_mail_that_is_broken_off_is_not_given)
{
    g_autofree char *got =
        split((struct source){ span_of(FROM "To: a\n\n" FROM "To: b\n"), 1, true }, 100);

    assert_string_equal(got, "To: a\n|failed|");
}

TEST(what_is_written_is_read_back)
{
    static const char *const pieces[] = {
        "\n", "\r\n", "\r", ">", FROM, "From ", "To: x\n", "text"
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) expected = g_string_new(NULL);

    for (int i = 0; i < 4000; i++) {
        g_autoptr(GString) mail = g_string_new(i % 3 ? "To: a" : "");

        for (int left = g_rand_int_range(random, 0, 20); left > 0; left--)
            g_string_append(mail, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        mbox_append(file, span_of_string(mail), span_of(""), i % 2 ? "\"a b\"@a.test" : "", DAY);
        g_string_append_printf(expected, "%s|", mail->str);
    }

    g_autofree char *got = split((struct source){ span_of_string(file), 1009, false }, 1000);

    assert_true(g_str_equal(got, expected->str));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects_are_split_and_unquoted),
        cmocka_unit_test(a_mail_that_is_broken_off_is_not_given),
        cmocka_unit_test(what_is_written_is_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
