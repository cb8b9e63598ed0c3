/* test_mail_inert_html.c - what is kept of a mail's HTML for a person to look at. */
#include "../lib/unit.h"
#include "mail/body.h"

static const struct row {
    const char *html, *inert;
} rows[] = {
    { "<P ALIGN=center onclick='go()'>a &lt; b</P>", "<P ALIGN=\"center\">a &#60; b</P>" },
    { "<a href='http://a.test/?\"'>a</a>", "<a title=\"http://a.test/?&#34;\">a</a>" },
    { "<title>t</title><script>go()</script>x", "x" },
    { "<meta http-equiv=refresh content=0><link rel=preconnect href=//a.test>x", "x" },
    { "<img src=http://a.test/p.gif alt=logo>", "<img alt=\"logo\">" },
    { "<img src='data:image/svg+xml;base64,AAAA'>", "<img alt=\"image\">" },
    { "<img alt=' ' src=//a.test/p.gif>", "<img alt=\"image\">" },
    { "<img src='data:image/png;base64,AA AA'>",
      "<img src=\"data:image/png;base64,AAAA\" alt=\"image\">" },
    { "<form action=/><input name=pin></form>", "<input disabled>" },
    { "<b style='color:rgb(1,2,3);background:URL(//a.test)'>",
      "<b style=\"color:rgb(1,2,3);background: none \">" },
    { "<b style='background:u\\rl(//a.test)'>", "<b style=\"background: none \">" },
    { "<style>@import 'a';@media (width:1px){}</style>",
      "<style>@unknown-import 'a';@media (width:1px){}</style>" },
    { "<!--[if mso]><table>old<![endif]--><!--[if !mso]><!-->new<!--<![endif]-->", "new" },
};

static const char *after_prologue(const char *page)
{
    return strstr(page, "</style>\n") + strlen("</style>\n");
}

TEST(only_what_is_harmless_is_kept)
{
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        g_autofree char *mail = g_strconcat("Content-Type: text/html\n\n", row->html, NULL);
        g_autofree char *page = inert_html(span_of(mail));

        assert_string_equal(after_prologue(page), row->inert);
    }
}

TEST(text_and_attached_pages_give_no_page)
{
    g_autofree char *text = inert_html(span_of("Subject: a\n\n<b>"));
    g_autofree char *attached =
        inert_html(span_of("Content-Type: text/html\nContent-Disposition: attachment\n\n<b>"));

    assert_string_equal(text, "");
    assert_string_equal(attached, "");
}

TEST(an_image_that_is_used_without_end_stays_within_the_limit)
{
    g_autoptr(GString) mail = g_string_new("Content-Type: multipart/related; boundary=b\n\n"
                                           "--b\nContent-Type: text/html\n\n");
    g_autofree char *image = g_strnfill(3 << 20, 'x');

    for (int i = 0; i < 1000; i++)
        g_string_append(mail, "<img src=cid:i>");
    g_string_append_printf(
        mail, "end\n--b\nContent-Type: image/png\nContent-ID: <i>\n\n%s\n--b--\n", image);

    g_autofree char *page = inert_html(span_of_string(mail));

    assert_true(g_str_has_prefix(after_prologue(page), "<img src=\"data:image/png;base64,eHh4"));
    assert_true(g_str_has_suffix(page, "<img alt=\"image\">end"));
    assert_in_range(strlen(page), 12 << 20, INERT_HTML_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_harmless_is_kept),
        cmocka_unit_test(text_and_attached_pages_give_no_page),
        cmocka_unit_test(an_image_that_is_used_without_end_stays_within_the_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
