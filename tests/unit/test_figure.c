/* test_figure.c - how many decimals a figure gets. */
#include "../lib/unit.h"

#include <math.h>

#include "report/figure.h"

TEST(decimals_follow_the_interval)
{
    static const struct {
        struct estimate estimate;
        const char *value, *interval;
    } cases[] = {
        { { 64.782, -56.278, 76.517 }, "65", "-57 to 77" },
        { { 76.108, 72.818, 79.181 }, "76.1", "72.8 to 79.2" },
        { { 99.9412, 99.9121, 99.9613 }, "99.941", "99.912 to 99.962" },
        { { 0.04, 0.001, 26.4 }, "0.04", "0.00 to 26.40" },
        { { 99.96, 80, 99.999 }, "99.96", "80.00 to 100.00" },
        { { 100, 59.038, 100 }, "100", "59 to 100" },
        { { -4, -30, -0.2 }, "-4", "-30 to 0" },
        { { NAN, NAN, NAN }, "n/a", "" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct figure value = figure_points(cases[i].estimate, AS_SUPPORTED);
        struct figure interval = figure_interval(cases[i].estimate, AS_SUPPORTED);

        assert_string_equal(value.str, cases[i].value);
        assert_string_equal(interval.str, cases[i].interval);
    }
}

TEST(rounding_hides_no_mail_and_no_limit)
{
    const struct figure shown[] = {
        figure_share(1, 200),
        figure_share(1, 1000000),
        figure_share(999999, 1000000),
        figure_beside((struct estimate){ 97.96, 50, 99 }, 98),
        figure_beside((struct estimate){ 1.4, -20, 20 }, 1.2),
    };
    const char *const wanted[] = { "0.5 %", "0.0001 %", "99.9999 %", "97.96", "1.4" };

    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        assert_string_equal(shown[i].str, wanted[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_follow_the_interval),
        cmocka_unit_test(rounding_hides_no_mail_and_no_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
