/* codes.c - a list's codes, read by its settings. */
#include "dnsq/codes.h"

#include "dns/packet.h"

#define LOOPBACK_OCTET 127U
#define NEVER_LISTED 0x7f000001U /* 127.0.0.1 */
#define ERROR_NETWORK 0x7fffffU  /* 127.255.255.0/24 */

/* If a reply has several codes, the meaning that is last in this list wins. */
enum meaning {
    MEANS_CLEAR,
    MEANS_UNKNOWN,
    MEANS_LISTED,
    MEANS_REFUSED,
    MEANS_REWRITTEN,
};

static bool is_set(const struct code_condition *condition)
{
    return condition->ranges || condition->mask;
}

static bool fits(const struct code_condition *condition, uint32_t code)
{
    if (condition->mask && !(code & condition->mask))
        return false;
    for (guint i = 0; condition->ranges && i < condition->ranges->len; i++) {
        struct code_range range = g_array_index(condition->ranges, struct code_range, i);

        if (range.first <= code && code <= range.last)
            return true;
    }
    return !condition->ranges && condition->mask;
}

static uint32_t sublists_of(const struct partial_product *product, uint32_t code)
{
    uint32_t bits = 0;

    for (unsigned i = 0; i < product->sublist_count; i++)
        if (fits(&product->sublists[i].codes, code))
            bits |= UINT32_C(1) << i;
    return bits;
}

/* Whether the sub-lists and "ignored" account for every bit of the code's last octet. */
static bool is_known(const struct partial_product *product, uint32_t code)
{
    uint32_t known_bits = 0;

    for (unsigned i = 0; i <= product->sublist_count; i++) {
        const struct code_condition *condition =
            i < product->sublist_count ? &product->sublists[i].codes : &product->dns->ignored;

        if (fits(condition, code))
            known_bits |= condition->mask ? condition->mask : UINT8_MAX;
    }
    return known_bits != 0 && (code & UINT8_MAX & ~known_bits) == 0;
}

static enum meaning meaning_of(const struct partial_product *product, uint32_t code)
{
    const struct dns_product *dns = product->dns;
    bool listed = fits(&dns->listed, code);

    if (code >> 24 != LOOPBACK_OCTET)
        return MEANS_REWRITTEN;
    if (fits(&dns->refused, code) || code >> 8 == ERROR_NETWORK)
        return MEANS_REFUSED;
    if ((code & UINT8_MAX) == UINT8_MAX && !(listed && dns->listed.ranges))
        return MEANS_REFUSED;
    if (code == NEVER_LISTED && !listed && !is_known(product, code))
        return MEANS_REFUSED;
    if (dns->ignored.ranges && fits(&dns->ignored, code))
        return MEANS_CLEAR;
    if (is_set(&dns->listed))
        return listed ? MEANS_LISTED : is_known(product, code) ? MEANS_CLEAR : MEANS_UNKNOWN;

    bool all_ignored = fits(&dns->ignored, code) && !(code & UINT8_MAX & ~dns->ignored.mask);
    return all_ignored ? MEANS_CLEAR : MEANS_LISTED;
}

bool dns_code_lists(const struct partial_product *product, int sublist, uint32_t code)
{
    enum meaning meaning = meaning_of(product, code);

    if (sublist < 0 || (meaning != MEANS_LISTED && meaning != MEANS_CLEAR))
        return meaning == MEANS_LISTED;
    return fits(&product->sublists[sublist].codes, code);
}

static struct finding judge_codes(const struct partial_product *product,
                                  const struct dns_answer *answer, bool is_test)
{
    struct finding finding = finding_none(CAUSE_NONE);
    enum meaning meaning = MEANS_CLEAR;

    for (unsigned i = 0; i < answer->count; i++) {
        enum meaning own = meaning_of(product, answer->codes[i]);

        meaning = MAX(meaning, own);
        finding.sublists |= sublists_of(product, answer->codes[i]);
    }
    if (meaning == MEANS_REWRITTEN)
        return finding_none(CAUSE_REWRITTEN);
    if (meaning == MEANS_REFUSED)
        return finding_none(CAUSE_REFUSAL_CODE);
    if (meaning == MEANS_UNKNOWN && !is_test)
        return finding_none(CAUSE_UNKNOWN_CODE);
    finding.answer = meaning == MEANS_LISTED || is_test ? ANSWER_LISTED : ANSWER_CLEAR;
    return finding;
}

struct finding judge_dns(const struct partial_product *product, const struct reply *reply,
                         bool is_test)
{
    static const enum cause causes[] = {
        [DNS_MALFORMED] = CAUSE_BAD_REPLY, [DNS_NODATA] = CAUSE_NODATA,
        [DNS_REFERRAL] = CAUSE_REFERRAL,   [DNS_SERVFAIL] = CAUSE_SERVFAIL,
        [DNS_REFUSED] = CAUSE_REFUSED,     [DNS_OTHER_ERROR] = CAUSE_BAD_REPLY,
    };
    struct dns_answer answer;
    struct finding clear = finding_none(CAUSE_NONE);

    clear.answer = ANSWER_CLEAR;
    dns_answer_read(reply->bytes, &answer);
    if (answer.kind == DNS_CODES)
        return judge_codes(product, &answer, is_test);

    /* Had the resolver stripped an address, the test point would make this stretch void. */
    bool vouched_for = answer.kind == DNS_NODATA && product->test_listed && !is_test;
    return answer.kind == DNS_NXDOMAIN || vouched_for ? clear : finding_none(causes[answer.kind]);
}
