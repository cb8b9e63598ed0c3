/* test_mail_links.c - links as a mail client would open them, and what is no link. */
#include "../lib/unit.h"

#include "mail/body.h"
#include "mail/header.h"
#include "mail/links/links.h"
#include "mail/links/url.h"
#include "mail/mime.h"

struct row {
    const char *input, *expected;
};

static void check_domains(const char *header, const struct row *rows, size_t count)
{
    int wrong = 0;

    for (size_t i = 0; i < count; i++) {
        g_autofree char *mail = g_strconcat(header, rows[i].input, NULL);
        struct links *links = links_read(span_of(mail));
        g_autofree char *got = g_strjoinv(" ", links->domains);

        links_free(links);
        if (!g_str_equal(got, rows[i].expected)) {
            print_error("%s: got \"%s\"\n", rows[i].input, got);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(urls_take_one_form)
{
    static const struct row rows[] = {
        { " HTTP://User:pw@WWW.A.com.:80\\x y?q\\#f", "http://www.a.com/x%20y?q\\" },
        { "https:a.com:8443?é", "https://a.com:8443/?%C3%A9" },
        { "/\\a.com", "http://a.com/" },
        { "ht\ntp://%61%2Ecom", "http://a.com/" },
        { "http://0313.0.0161.07/", "http://203.0.113.7/" },
        { "http://203.28935/", "http://203.0.113.7/" },
        { "http://２０３。0.113.7./", "http://203.0.113.7/" },
        { "ftp://[2001:DB8:0::1]:21/", "ftp://[2001:db8::1]/" },
        { "http://[::ffff:cb00:7107]/", "http://203.0.113.7/" },
        { "http://faß.de/", "http://xn--fa-hia.de/" },
        { "http://a\u00adb\u200b.ⓒⓞⓜ/", "http://ab.com/" },
        { "http://i❤.ws/", "http://xn--i-7iq.ws/" },
        { "http://a_b.é.com/", "http://a_b.xn--9ca.com/" },
        { "http://-a-.ab--c.é.com/", "http://-a-.ab--c.xn--9ca.com/" },
        { "http://bank.com&x=.a.com/", "http://bank.com&x=.a.com/" },
        { "http://1.2.3.256/", NULL },
        { "http://4294967296/", NULL },
        { "http://1.2.3.4.5/", NULL },
        { "http://a.com:65536/", NULL },
        { "http://a..com/", NULL },
        { "http://a b.com/", NULL },
        { "http://", NULL },
        { "a.com/page", NULL },
        { "javascript://a.com/", NULL },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct url url = { 0 };

        url_parse(span_of(rows[i].input), &url);
        if (g_strcmp0(url.text, rows[i].expected) != 0)
            fail_msg("%s: got %s", rows[i].input, url.text);
        url_clear(&url);
    }
}

TEST(text_gives_its_links)
{
    static const struct row rows[] = {
        { "(http://a.com), <https://b.org/x>; [c](http://c.net). 'http://d.de'!",
          "a.com b.org c.net d.de" },
        { "http://a.com,http://b.com/x,http://c.com;d.com", "a.com b.com c.com d.com" },
        { "*http://a.com* _www.b.com_ “http://c.com” http://d.com… http://e.com...and",
          "a.com b.com c.com d.com e.com" },
        { "clickhttp://a.com/ and URL:HTTPS://B.COM", "a.com b.com" },
        { "http://bank.com:pw@a.com/ http://bank.com@b@c.com", "a.com c.com" },
        { "http://3405803783/ http://[2001:db8::1]:80/.", "203.0.113.7 2001:db8::1" },
        { "请访问http://a.com了解，或b.cn。谢谢 www.例子.中国",
          "a.com b.cn xn--fsqu00a.xn--fiqs8s" },
        { "http://пример.рф/путь www.bücher.de ａ。ｃｏｍ",
          "xn--e1afmkfd.xn--p1ai xn--bcher-kva.de a.com" },
        { "see sf.net. Or onet.pl, bit.ly/x, //a.com, b.co.za and www.spam.example",
          "sf.net onet.pl bit.ly a.com b.co.za spam.example" },
        { "http://a.b.c.ck/ http://www.ck/ http://a.city.kobe.jp/", "b.c.ck www.ck city.kobe.jp" },
        { "http://x.s3.amazonaws.com/ http://co.uk/ http://localhost/", "amazonaws.com" },
        { "http://a.com/go?to=https%3A%2F%2Fb.com%2F&c=d http://c.com/*http://d.com",
          "a.com b.com c.com d.com" },
        { "http://a.com/b.com/c.org?d.net#e.de", "a.com" },
        { "a.com@b.com first.name+x@c.co.uk <o'neil.it@d.com> mailto:e@e.com \"f\"@f.com", "" },
        { "josé.name@a.com a.info=b@www.b.com", "" },
        { "setup.py README.md run.sh a.zip report.pdf /etc/main.cf my_file.pl libc.so", "" },
        { "get.sh/x a.co.rs", "get.sh a.co.rs" },
        { "1.2.3.4 v2.0 12.50 e.g. I.B.M. a..com co.uk http: http://", "" },
    };

    check_domains("Content-Type: text/plain; charset=utf-8\n\n", rows, G_N_ELEMENTS(rows));
}

TEST(a_page_gives_its_links)
{
    static const struct row rows[] = {
        { "<a title='>' href=http://a.com>x</a><a/href='//b.com'><area\nhref\n=\n\"ftp://c.com\">",
          "a.com b.com c.com" },
        { "<a href='h&#116tp&colon;&sol;&#x2F;a&period;com&#0000047;'>", "a.com" },
        { "<a href='http://b&uuml;cher.de'><a href='http://a&Tab;b&shy;.com'>",
          "xn--bcher-kva.de ab.com" },
        { "<body background=//a.com><button formaction=//b.com><video poster=//c.com>"
          "<object data=//d.com><iframe src=//e.com>",
          "a.com b.com c.com d.com e.com" },
        { "<img srcset='//a.com/1,2.png 1x,//b.com/2.png 2x, c.png'>", "a.com b.com" },
        { "<p style='background:URL( &quot;//a.com/x&quot; )'><style>@import '//b.com';"
          "p.top{x:url(http://c.com)}@namespace o url(http://ns.com);</style>",
          "a.com b.com c.com" },
        { "<meta content=\"0;url='http://a.com'\" http-equiv=refresh><meta content=http://b.com>",
          "a.com" },
        { "<base href='http://a.com/'><a href='b.com/x'><a href='/c.com'><a href=#d.com>",
          "a.com" },
        { "www.<b>a</b><!-- x -->b<x>.c&#111;m<td>c.com</td><td>d.com<p>e", "ab.com c.com d.com" },
        { "<a href=http://a.com>http://bank.com</a>next", "a.com bank.com" },
        { "http://a.com&nbsp;b &lt;http://b.com&gt; 1 < 2 c.com", "a.com b.com c.com" },
        { "<!--[if mso]><v:rect href='http://a.com'/><![endif]--> b.com", "a.com b.com" },
        { "<!--[if x]> <script> --> <a href=http://a.com>", "a.com" },
        { "<!--><a href=http://a.com><!-- --!><a href=http://b.com>", "a.com b.com" },
        { "<title><!--</title><textarea><!--</textarea><a href=http://a.com>", "a.com" },
        { "<!-- <a href=http://a.com> --><script>x='http://b.com<p>'</SCRIPT>c.com", "c.com" },
        { "<a href='mailto:x@a.com'><img src='cid:x@b.com' alt='c.com'><a href='tel:1.2'>", "" },
        { "<?xml x='http://a.com'?><p xmlns='http://b.com' itemtype='http://c.com'>", "" },
    };

    check_domains("Content-Type: text/html; charset=utf-8\n\n", rows, G_N_ELEMENTS(rows));
}

#define MULTIPART "Content-Type: multipart/mixed; boundary="

TEST(structure_and_encodings_hide_no_link)
{
    static const struct row rows[] = {
        { "Content-Transfer-Encoding: Quoted-Printable\n\nhttp://a.c= \t\r\nom/=zz", "a.com" },
        { "Content-Transfer-Encoding: base64\n\naHR0 cDov!L2Eu\nY29tLw\n\n-- \nlist.org",
          "a.com list.org" },
        { "Content-Transfer-Encoding: base64\n\naHR0cA==\nOi8vYS5jb20=", "a.com" },
        { "Content-Transfer-Encoding: x-uuencode\n\nbegin 644 a\n,:'1T<#HO+V$N8V]M\n`\nend\n",
          "a.com" },
        { "Content-Type: text/plain; charset=utf-7\n\nhttp://a+AC4-com", "a.com" },
        { "Content-Type: text/plain; charset=utf-16\n\nhttp://a.com", "a.com" },
        { "Content-Type: text/plain; "
          "charset=cp037\n\n\x88\xa3\xa3\x97\x7a\x61\x61\x81\x4b\x83\x96\x94",
          "a.com" },
        { "Content-Type: text/plain; "
          "charset=iso-2022-jp\n\n\033$B$3\033(Bhttp://a.jp\033$B$3\033(B",
          "a.jp" },
        { "Content-Type: text/plain; charset=no-such\n\n\xff http://caf\xe9.fr", "xn--caf-dma.fr" },
        { "Content-Type: text/html\n\n<meta charset=koi8-r><a href=//\xc4\xc1.com>",
          "xn--80ah.com" },
        { "Content-Type: text/plain; format=flowed\n\nhttp://a.co \nm", "a.co" },
        { "Content-Type: text/plain; format=flowed; delsp=yes\n\n> http://a.co \n> m \nb",
          "a.com" },
        { MULTIPART "\"a:b\"\n\npre.com\n--a:b \n--a:b\n\na.com\n--a:b--\npost.com", "a.com" },
        { MULTIPART "b\n\n--b\n" MULTIPART "bb\n\n--bb\n\na.com\n--b\n\nb.com", "a.com b.com" },
        { MULTIPART "b\n\n--other\n\na.com", "a.com" },
        { "Content-Type: multipart/mixed; boundary*0=a; boundary*1*=%62\n\npre.com\n--ab\n\na.com",
          "a.com" },
        { "Content-Type: multipart/digest; boundary=b\n\n--b\n\nSubject: s.com\n\na.com", "a.com" },
        { "Content-Type: text/calendar\n\nURL:http://a.co\r\n m/\r\nEND:x", "a.com" },
        { "Content-Type: message/rfc822\nContent-Transfer-Encoding: "
          "base64\n\nVG86IGIuY29tCgphLmNvbQ==",
          "a.com" },
        { "Content-Type: application/octet-stream; name=bill.HTM\n\n<form action=//a.com>",
          "a.com" },
        { "Content-Type: application/pdf; name=bill.htm\n\nhttp://a.com", "a.com" },
        { "Content-Type: application/pdf; name=bill.bin\n\nhttp://a.com", "" },
        { "Subject: http://a.com\nList-Unsubscribe: <http://b.com>\n\n", "" },
    };

    check_domains("", rows, G_N_ELEMENTS(rows));
}

TEST(header_hosts_survive_packing)
{
    struct links *links = links_read(span_of("From: A <a@Mail.A.com>\nReply-To: b@b.com, c@é.com\n"
                                             "DKIM-Signature: v=1; bh=d=x; d =\n d.com ;s=1\n\n"
                                             "http://www.e.com/x"));
    g_autoptr(GString) record = g_string_new(NULL);

    pack_links(record, links);
    links_free(links);

    struct unpack in = { .rest = span_of_string(record) };

    links = unpack_links(&in);
    assert_false(in.damaged);
    assert_string_equal(links->from_hosts[0], "mail.a.com");
    assert_string_equal(links->reply_to_hosts[1], "xn--9ca.com");
    assert_string_equal(links->dkim_hosts[0], "d.com");
    assert_string_equal(links->urls[0], "http://www.e.com/x");
    assert_string_equal(links->hosts[0], "www.e.com");
    links_free(links);
}

static void assert_limit(const char *start, const char *piece, int count, unsigned limit)
{
    g_autoptr(GString) mail = g_string_new(start);

    for (int i = 0; i < count; i++) {
        g_autoptr(GString) numbered = g_string_new(piece);
        g_autofree char *number = g_strdup_printf("%d", i);

        g_string_replace(numbered, "#", number, 0);
        g_string_append(mail, numbered->str);
    }
    g_string_append(mail, "\nhttp://last.com/");

    struct links *links = links_read(span_of_string(mail));

    assert_int_equal(links->limits, limit);
    assert_true(g_strv_contains((const char *const *)links->domains, "last.com"));
    links_free(links);
}

TEST(reaching_a_limit_is_recorded_and_hides_no_other_site)
{
    assert_limit("\n", "http://a.com/# ", LINKS_MAX_URLS - 1, 0);
    assert_limit("\n", "http://a.com/# ", LINKS_MAX_URLS, LINKS_LIMIT_URLS);
    assert_limit("\n", "h#.a.com ", LINKS_MAX_HOSTS, LINKS_LIMIT_URLS | LINKS_LIMIT_HOSTS);
    assert_limit("\nhttp://a.com/", "x", LINKS_MAX_URL_BYTES, LINKS_LIMIT_URL_BYTES);
    assert_limit("", "A: 012345678901234567890123456789\n", HEADER_MAX_BYTES / 32,
                 LINKS_LIMIT_HEADER);
    assert_limit("", MULTIPART "b#\n\n--b#\n", MIME_MAX_NESTING, 0);
    assert_limit("", MULTIPART "b#\n\n--b#\n", MIME_MAX_NESTING + 1, LINKS_LIMIT_NESTING);
    assert_limit(MULTIPART "b\n\n", "--b\n\n", MIME_MAX_PARTS - 1, 0);
    assert_limit(MULTIPART "b\n\n", "--b\n\n", MIME_MAX_PARTS, LINKS_LIMIT_PARTS);
}

TEST(the_body_is_shown_as_text)
{
    static const struct row rows[] = {
        { MULTIPART "b\n\n--b\n\nplain\n--b\nContent-Type: text/html\n\npage\n--b\n"
                    "Content-Type: image/png; name*=utf-8''%C3%A9.png\n\nx\n--b--\n",
          "plain\n[attachment é.png, image/png]\n" },
        { "Content-Type: text/html\n\n<style>p{}</style><p>One\n  t<b>wo</b> &amp; <br>&euro;3",
          "One two &\n€3\n" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = body_text(span_of(rows[i].input));

        assert_string_equal(text, rows[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_take_one_form),
        cmocka_unit_test(text_gives_its_links),
        cmocka_unit_test(a_page_gives_its_links),
        cmocka_unit_test(structure_and_encodings_hide_no_link),
        cmocka_unit_test(header_hosts_survive_packing),
        cmocka_unit_test(reaching_a_limit_is_recorded_and_hides_no_other_site),
        cmocka_unit_test(the_body_is_shown_as_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
