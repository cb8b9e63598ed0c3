/* test_relay.c - ids, the Received header, and the order of a run. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "base/shuffle.h"
#include "relay/stamp.h"
#include "store/trials/journal.h"

static const uint8_t secret[ID_SECRET_SIZE] = "sixteen letters";

static bool reads_as(const uint8_t *key, const char *text, struct trial expected)
{
    struct trial trial;

    return trial_id_read(key, text, &trial) && trial.run == expected.run &&
           trial.mail == expected.mail;
}

TEST(an_id_names_its_trial_and_no_other)
{
    static const uint8_t other_secret[ID_SECRET_SIZE] = "Sixteen letters";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 300; i++) {
        struct trial trial = { g_rand_int(random), g_rand_int_range(random, 1, 1000),
                               g_rand_int(random) };
        struct trial_id id = trial_id_make(secret, trial);

        assert_true(g_regex_match_simple("^\\d{20}\\.\\d{3}$", id.text, 0, 0));
        assert_int_equal(g_ascii_strtoull(id.text + 21, NULL, 10), trial.product);
        assert_true(reads_as(secret, id.text, trial));
        assert_false(reads_as(other_secret, id.text, trial));
        id.text[23] ^= 1; /* as one product would answer for another */
        assert_false(reads_as(secret, id.text, trial));
    }
    assert_false(trial_id_read(secret, "123.001", &(struct trial){ 0 }));
}

static char *stamp_with(const char *keys, const char *ip, const char *helo, const char *rdns)
{
    g_autofree char *text = g_strdup_printf(
        "products = { name = \"f\"; type = \"smtp\"; server = \"127.0.0.1\"; %s };", keys);
    g_autoptr(settings_t) settings = settings_from(text, NULL);
    struct origin origin = { 0 };

    ip_parse(ip, &origin.ip);
    g_strlcpy(origin.helo, helo, sizeof origin.helo);
    g_strlcpy(origin.rdns, rdns, sizeof origin.rdns);
    return stamp_format(settings, settings_product(settings, "f", NULL)->full,
                        &(struct stamp){ "1.002", &origin, "", "a@lab.test", DAY, false });
}

#define BY "by mx.lab.test (spamlab) with ESMTP id 1.002"
#define DATE "; Fri, 02 Jan 1970 00:00:00 +0000\r\n"

TEST(the_received_header_has_its_layout_whatever_a_client_calls_itself)
{
    g_autofree char *method = stamp_with("forwarded_for = true;", "192.0.2.1", "h.test", "r.test");
    g_autofree char *postfix = stamp_with("received = \"postfix\";", "2001:db8::1", "h.test", "");
    g_autofree char *hostile = stamp_with("", "192.0.2.1", "a [10.0.0.1])\r\nX: 1", "");

    assert_string_equal(method, "Received: from r.test (HELO h.test [192.0.2.1]) " BY DATE
                                "X-Forwarded-For: 192.0.2.1\r\n");
    assert_string_equal(postfix, "Received: from h.test (unknown [IPv6:2001:db8::1])\r\n\t" BY
                                 "\r\n\tfor <a@lab.test>" DATE);
    assert_string_equal(hostile,
                        "Received: from Unknown (HELO a??10.0.0.1????X:?1 [192.0.2.1]) " BY DATE);
}

TEST(a_shuffle_takes_each_mail_once_and_mixes_the_feeds)
{
    static const uint32_t counts[] = { 1, 2, 3, 16, 17, 255, 6046 };
    unsigned from_first_half = 0, alike = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree bool *seen = g_new0(bool, counts[i]);

        for (uint32_t index = 0; index < counts[i]; index++) {
            uint32_t place = shuffle(7, counts[i], index);

            assert_true(place < counts[i] && !seen[place]);
            seen[place] = true;
        }
    }
    for (uint32_t index = 0; index < 1000; index++) {
        from_first_half += shuffle(7, 6046, index) < 3023;
        alike += shuffle(7, 6046, index) == shuffle(8, 6046, index);
    }
    assert_in_range(from_first_half, 440, 560);
    assert_in_range(alike, 0, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_names_its_trial_and_no_other),
        cmocka_unit_test(the_received_header_has_its_layout_whatever_a_client_calls_itself),
        cmocka_unit_test(a_shuffle_takes_each_mail_once_and_mixes_the_feeds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
