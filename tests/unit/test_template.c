/* test_template.c - placeholders, and how values are written in each place. */
#include "../lib/unit.h"
#include "conf/template.h"

TEST(values_are_written_for_their_place)
{
    static const struct row {
        const char *text;
        enum escape escape;
        const char *item, *expanded;
    } rows[] = {
        { "/{item}?k={key}", ESCAPE_PERCENT, "a/b c&\"", "/a%2Fb%20c%26%22?k=K%2B" },
        { "{ITEM}{item}", ESCAPE_NONE, "{key}", "{key}{key}" },
        { "{\"u\":\"{item}\",\"o\":{}}", ESCAPE_JSON, "a/\"\\\n",
          "{\"u\":\"a/\\\"\\\\\\n\",\"o\":{}}" },
        { "{item:base64url}", ESCAPE_PERCENT, "a?>>~~?", "YT8-Pn5-Pw" },
        { "{item:json}", ESCAPE_JSON, "\"", "\\\"" },
        { "q={item:json}", ESCAPE_PERCENT, "\"", "q=%5C%22" },
        { "\"{item:url}\"", ESCAPE_JSON, "\"", "\"%22\"" },
        { "{{item}} {item {item:} {", ESCAPE_NONE, "x", "{x} {item {item:} {" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        unsigned found;

        assert_true(template_check(rows[i].text, &found, NULL));
        assert_true(found & PLACEHOLDER_ITEM);
        template_expand(out, rows[i].text, rows[i].escape, rows[i].item, "K+");
        assert_string_equal(out->str, rows[i].expanded);
    }
}

TEST(a_misspelt_placeholder_is_refused)
{
    unsigned found;

    assert_false(template_check("/{ip}", &found, NULL));
    assert_false(template_check("/{item:base64}", &found, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_written_for_their_place),
        cmocka_unit_test(a_misspelt_placeholder_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
