/* test_settings.c - spamlab.conf: its values, and what a user is told of a mistake. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "base/category.h"
#include "conf/shape.h"

#define FILTER "name = \"a\"; type = \"smtp\"; server = \"127.0.0.1:25\";"
#define SERVER(value) "products = { name = \"a\"; type = \"smtp\"; server = " value "; };"
#define PRODUCT(keys) "products = (\n{ " FILTER "\n" keys " } );"

static const struct {
    const char *text, *said;
} mistakes[] = {
    { "lab = {\n domian = \"x.test\"; };", ":2: unknown key \"domian\"; did you mean \"domain\"?" },
    { "prodcts = ();", ":1: unknown key \"prodcts\"; did you mean \"products\"?" },
    { "lab = {\n\n deadline = 60; };", ":3: deadline: must be a duration with a unit" },
    { "lab = { deadline = \"0s\"; };", "deadline: must be more than 0" },
    { "lab = { retries = -1; };", "retries: must be a whole number from 0 to 100" },
    { "lab = { retries = 1.5; };", "retries: must be a whole number" },
    { "lab = { retries = 1; Retries = 2; };", "\"Retries\" is set twice" },
    { "lab = { domain = \"a b\"; };", "is not a host name" },
    { "lab = { hostname = \"a\\r\\nRSET\"; };", "is not a host name" },
    { "lab = { backend = [ \"mx.test:25\" ]; };", "\"mx.test:25\" is not an address" },
    { "lab = { backend = []; };", "backend: the list is empty" },
    { "lab = { trusted_relays = [ \"192.0.2.0/33\" ]; };", "is not a network" },
    { "lab = { addresses = [ \"a@other.test\" ]; };", "is not an address at lab.test" },
    { "lab = { max_size = \"64 apples\"; };", "max_size: must be a size" },
    { "lab = { tls = \"required\"; };", "\"tls_cert\" is missing" },
    { "lab = 1;", "lab: must be a group" },
    { "lab = {\n domain = ;", ":2: syntax error; here or just above" },
    { "lab = { retries = 4294967297; };", "retries: must be a whole number from 0 to 100" },
    { "lab = { retries = 0x100000001; };", "retries: must be a whole number from 0 to 100" },
    { "feeds = ( { name = \"a\"; }, # \"\n /* ) */ );\nlabs = 1;", ":3: unknown key \"labs\"" },
    { "lab = { domain = \"\\\"4294967297,)\"; };", "4294967297,)\" is not a host name" },
    { PRODUCT("preset = \"spamcop\";"), "type: the preset is for another type" },
    { "\n# caf\xe9\n", ":2: this line is not UTF-8" },
    { "feeds = ( { name = \"a\"; category = \"hamm\"; } );", "unknown category \"hamm\"" },
    { "feeds = ( { name = \"a\"; category = \"ham,spam\"; } );", "both legitimate and spam" },
    { "feeds = ( { name = \"a\"; }, { name = \"A\"; } );", "there is already a feed" },
    { "feeds = ( { name = \"a\"; sample = 10; } );", "sample: must be from 0 to 1" },
    { "feeds = ( { name = \"a\\x1b[2J\"; } );", "name: must be 1 to 64 bytes" },
    { "feeds = [ \"a\" ];", "must be a list of groups" },
    { "products = ( { name = \"a\"; type = \"smtp\"; } );", ":1: \"server\" is missing" },
    { "products = ( { name = \"a\"; type = \"smtp\";\n sever = \"h\"; } );",
      ":2: unknown key \"sever\"; did you mean \"server\"?" },
    { "products = ( { name = \"a\"; server = \"h\"; } );", "\"type\" is missing" },
    { "products = ( { name = \"a\"; server = \"h\"; typ = \"smtp\"; } );",
      "did you mean \"type\"?" },
    { "products = ( { name = \"a\"; type = \"lmtp\"; } );", "use smtp, spamd, rspamd" },
    { "products = ( { name = \"a\"; preset = \"rspmd\"; } );", "did you mean \"rspamd\"?" },
    { "products = ( { " FILTER " }, { " FILTER " } );", "there is already a product" },
    { "lab = { domain = \"lab.test.\"; };", "is not a host name" },
    { "lab = { clients = []; };", "clients: the list is empty" },
    { "lab = { tls_ca = \"ca.pem\"; };", "\"tls_cert\" is missing" },
    { "lab = { drop_headers = [ \"X-Label:\" ]; };", "without the colon" },
    { "lab = { drop_headers = \"X-One, X-Two\"; };", "not one header's name" },
    { "feeds = ( { name = \"a\"; domains = []; } );", "domains: the list is empty" },
    { "feeds = ( { name = \"a\"; hide = \"https://trap.example/\"; } );", "neither a domain" },
    { SERVER("\"smtp://filter.test:25\""), "is not a host and port" },
    { SERVER("\"127.0.0.1 10025\""), "is not a host and port" },
    { SERVER("\"127.0.1:10025\""), "is not a host and port" },
    { SERVER("[ \"a.test\", \"b.test\" ]"), "must be one host and port" },
    { SERVER("true"), "server: must be" },
    { PRODUCT("tls_name = \"filter.test\";"), "in the clear" },
    { PRODUCT("received = \"by {hostname} qid {id}\";"), "holds \"id {id}\"" },
    { PRODUCT("zone = \"bl.test\";"), ":3: unknown key \"zone\"" },
    { PRODUCT("public = \"yes\";"), ":3: public: must be true or false" },
    { PRODUCT("spam_if = ( { header = \"X\"; match = \"(\"; } );"), "bad pattern \"(\"" },
    { PRODUCT("spam_if = ( { header = \"X-Spam: yes\"; } );"), "without the colon" },
    { PRODUCT("spam_if = ( { header = \"X\"; mach = \"y\"; } );"), "did you mean \"match\"?" },
    { PRODUCT("rate = \"fast\";"), "rate: must be a rate" },
    { PRODUCT("rate = 0;"), "rate: must be a rate" },
    { PRODUCT("user = \"lab\";"), "\"password_env\" is missing" },
    { PRODUCT("received = \"from {helo}\";"), "holds \"id {id}\"" },
    { PRODUCT("received = \"{from} id {id}\";"), "unknown field" },
    { PRODUCT("received = \"id {id}\\nX-Other: 1\";"), "a line break must be followed" },
};

TEST(a_mistake_is_named_with_its_line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(settings_t) settings = settings_from(mistakes[i].text, &error);

        if (settings || error->code != ERROR_USAGE || !strstr(error->message, SETTINGS_FILE ":") ||
            !strstr(error->message, mistakes[i].said))
            fail_msg("%s\ngave: %s", mistakes[i].text, error ? error->message : "no error");
    }
}

TEST(an_empty_file_has_the_methods_defaults)
{
    g_autoptr(settings_t) settings = settings_from("", NULL);
    const struct smtp_listener_options *backend =
        &g_array_index(settings->local.backends, struct smtp_listener_options, 0);

    assert_int_equal(settings->deadline, HOUR);
    assert_int_equal(settings->retries, 5);
    assert_int_equal(settings->retry_delay, 20 * MINUTE);
    assert_true(ip_is_loopback(&backend->endpoint.ip));
    assert_true(backend->max_size > settings->max_size);
}

TEST(how_a_file_was_saved_makes_no_difference)
{
    static const char *const spellings[] = {
        "\xef\xbb\xbflab = { domain = \"a.test\";\r\n\r\n retries = 2; };\r\n",
        "LAB : { Domain = \"a.test\"; RETRIES = 2 } # no line end",
        "# CR alone\rlab = { domain = \"a.test\"; retries = 2; };\r",
    };
    g_autoptr(settings_t) clean =
        settings_from("lab = { domain = \"a.test\"; retries = 2; };", NULL);
    g_autoptr(settings_t) other =
        settings_from("lab = { domain = \"a.test\"; retries = 3; };", NULL);

    assert_string_not_equal(clean->digest, other->digest);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(settings_t) settings = settings_from(spellings[i], NULL);

        assert_non_null(settings);
        assert_string_equal(settings->hostname, "mx.a.test");
        assert_int_equal(settings->retries, 2);
        assert_string_equal(settings->digest, clean->digest);
    }
}

TEST(a_product_takes_the_labs_and_its_presets_values_unless_it_has_its_own)
{
    g_autoptr(settings_t) settings = settings_from(
        "lab = { deadline = \"5m\"; retries = 1; max_size = \"1.5 MB\"; source = \"127.0.0.2\";"
        "        hosted = { source = \"127.0.0.3\"; }; };"
        "products = ( { name = \"a\"; preset = \"rspamd\"; server = \"[::1]:26\"; retries = 0;"
        "               hosted = true; rate = \"4/m\"; spam_if = { header = \"X-Mine\"; }; } );",
        NULL);
    const struct full_product *full = settings_product(settings, "A", NULL)->full;

    assert_int_equal(settings->max_size, 3 << 19);
    assert_int_equal(full->deadline, 5 * MINUTE);
    assert_int_equal(full->retries, 0);
    assert_int_equal(full->interval, 15 * SECOND);
    assert_string_equal(full->server.host, "::1");
    assert_int_equal(full->server.source.bytes[3], 3);
    assert_int_equal(full->spam_if->len, 1);
    assert_string_equal(g_array_index(full->spam_if, struct header_condition, 0).header, "X-Mine");
    assert_true(full->scanned_if->len > 0);
}

TEST(a_port_alone_is_on_loopback)
{
    static const char *const spellings[] = { SERVER("10025"), SERVER("\"10025\"") };

    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(settings_t) settings = settings_from(spellings[i], NULL);

        assert_non_null(settings);
        assert_string_equal(settings_product(settings, "a", NULL)->full->server.host, "127.0.0.1");
        assert_int_equal(settings_product(settings, "a", NULL)->full->server.port, 10025);
    }
}

TEST(categories_bring_what_they_imply)
{
    static const char *const rows[][2] = {
        { "Ham", "ham" },
        { "ham, newsletter", "newsletter" },
        { "unwanted", "spam,unwanted" },
        { "phishing,malware", "spam,phishing,malware" },
        { "malware", "spam,malware" },
        { "ham,malware", "ham,malware" },
        { "newsletter,malware", "newsletter,malware" },
    };
    unsigned set;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_true(categories_parse(rows[i][0], &set, NULL));
        g_autofree char *text = categories_format(set);
        assert_string_equal(text, rows[i][1]);
    }
    assert_false(categories_parse("newsletter,phishing", &set, NULL));
    assert_false(categories_parse(",", &set, NULL));
}

TEST(what_a_live_run_keeps_of_the_settings_holds_no_typed_key)
{
    g_autoptr(settings_t) settings = settings_from(
        "products = ( { name = \"a\"; type = \"smtp\";"
        "start = [ \"./filter\", \"--key=hunter22\", \"{port}\" ]; },"
        "{ name = \"b\"; type = \"http\"; input = \"ip\"; url = \"https://api.test/{item}\";"
        "base_url = \"https://me:hunter22@mirror.test\"; listed_if = { status = 200; }; } );",
        NULL);
    g_autoptr(GHashTable) facts = shape_by_key(settings->facts);
    g_autofree char *stored_earlier =
        fact_as_kept("product b: base_url", "\"https://me:hunter22@mirror.test\"");
    g_autofree char *stored_now = fact_as_kept("product b: base_url", stored_earlier);

    for (guint i = 0; i < settings->facts->len; i++)
        assert_null(strstr(settings->facts->pdata[i], "hunter22"));
    assert_non_null(g_hash_table_lookup(facts, "product a: start"));
    assert_string_equal(g_hash_table_lookup(facts, "product b: input"), "\"ip\"");
    assert_string_equal(g_hash_table_lookup(facts, "product b: base_url"), stored_earlier);
    assert_string_equal(stored_now, stored_earlier);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(an_empty_file_has_the_methods_defaults),
        cmocka_unit_test(how_a_file_was_saved_makes_no_difference),
        cmocka_unit_test(a_product_takes_the_labs_and_its_presets_values_unless_it_has_its_own),
        cmocka_unit_test(a_port_alone_is_on_loopback),
        cmocka_unit_test(categories_bring_what_they_imply),
        cmocka_unit_test(what_a_live_run_keeps_of_the_settings_holds_no_typed_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
