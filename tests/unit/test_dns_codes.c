/* test_dns_codes.c - what a list's codes mean under each kind of setting. */
#include "../lib/unit.h"
#include "dnsq/codes.h"

#define CODE(third, last) (0x7f000000U | (third) << 8 | (last))

/* The finding as a letter: Listed, Clear, Refused or Unknown. */
static char letter_of(const struct dns_product *dns, uint32_t code)
{
    static const char start[] = "\0\1\x81\x80\0\1\0\1\0\0\0\0" /* one question, one answer */
                                "\1a\0\0\1\0\1"
                                "\xc0\x0c\0\1\0\1\0\0\0\1\0\4";
    g_autoptr(GString) packet = g_string_new_len(start, sizeof start - 1);
    uint32_t wire = htonl(code);

    g_string_append_len(packet, (const char *)&wire, sizeof wire);

    struct finding finding = judge_dns(&(struct partial_product){ .dns = dns },
                                       &(struct reply){ .bytes = span_of_string(packet) }, false);
    if (finding.answer != ANSWER_NONE)
        return finding.answer == ANSWER_LISTED ? 'L' : 'C';
    return finding.cause == CAUSE_REFUSAL_CODE   ? 'R'
           : finding.cause == CAUSE_UNKNOWN_CODE ? 'U'
                                                 : '?';
}

static GArray *range(uint32_t first, uint32_t last)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct code_range));

    return g_array_append_vals(ranges, &(struct code_range){ first, last }, 1);
}

TEST(codes_are_read_by_range_and_mask)
{
    static const uint32_t codes[] = {
        CODE(0, 1),  CODE(0, 2),   CODE(0, 4), CODE(0, 6),
        CODE(0, 12), CODE(0, 255), CODE(1, 2), 0x7ffffffeU,
    };
    g_autoptr(GArray) low = range(CODE(0, 2), CODE(0, 4));
    g_autoptr(GArray) twelve = range(CODE(0, 12), CODE(0, 12));
    g_autoptr(GArray) octet = range(CODE(0, 0), CODE(0, 255));
    g_autoptr(GArray) all = range(CODE(0, 0), 0x7fffffffU);
    const struct {
        struct dns_product dns;
        const char *letters;
    } rows[] = {
        { { .zone = "no settings" }, "RLLLLRLR" },
        { { .listed.ranges = low }, "RLLUURUR" },
        { { .listed.ranges = all }, "LLLLLLLR" },
        { { .listed.ranges = low, .ignored.ranges = twelve }, "RLLUCRUR" },
        { { .listed.ranges = all, .refused.ranges = low }, "LRRLLLLR" },
        { { .listed.mask = 2 }, "RLULURLR" },
        { { .listed.mask = 3 }, "LLULURLR" },
        { { .listed = { octet, 2 }, .refused.mask = 1 }, "RLULURUR" },
        { { .listed.mask = 2, .ignored.mask = 4 }, "RLCLURLR" },
        { { .ignored.mask = 4 }, "RLCLLRLR" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        char letters[G_N_ELEMENTS(codes) + 1] = "";

        for (size_t k = 0; k < G_N_ELEMENTS(codes); k++)
            letters[k] = letter_of(&rows[i].dns, codes[k]);
        assert_string_equal(letters, rows[i].letters);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(codes_are_read_by_range_and_mask) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
