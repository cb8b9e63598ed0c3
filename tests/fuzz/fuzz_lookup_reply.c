/* fuzz_lookup_reply.c - any bytes as a DNS packet and as an HTTP body, judged and described. */
#include "../lib/fuzz.h"
#include "dns/packet.h"
#include "partial/judge.h"
#include "report/explain/explain.h"

static void judge_and_describe(const struct partial_product *product, const struct reply *reply)
{
    struct finding finding = judge_reply(product, reply);
    g_autofree char *line = reply_describe(reply);
    g_autofree char *reason = reason_describe(&(struct lookup){ .reason = reply->bytes });

    g_assert_true((finding.answer == ANSWER_NONE) == (finding.cause != CAUSE_NONE));
    g_assert_null(strpbrk(line, "\033\n"));
    g_assert_null(reason ? strpbrk(reason, "\033\n") : NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) no_statuses = g_array_new(false, false, sizeof(unsigned));
    const struct condition range = { CONDITION_RANGE, .pointer = "/a/*/b/0", .least = 1,
                                     .most = 9 };
    const struct condition exists = { CONDITION_EXISTS, .pointer = "/error/0", .exists = true };
    const struct http_product http = {
        .listed_if = &range,
        .error_if = &exists,
        .clear_status = no_statuses,
    };
    const struct dns_product dns = { .listed.mask = 2, .refused.mask = 1, .ignored.mask = 4 };
    struct reply reply = { .bytes = { (const char *)data, size } };

    g_free(dns_answer_name(reply.bytes));
    dns_answer_cache_seconds(reply.bytes);
    judge_and_describe(&(struct partial_product){ .dns = &dns }, &reply);
    reply.type = LOOKUP_HTTP;
    reply.status = 200;
    judge_and_describe(
        &(struct partial_product){ LOOKUP_HTTP, .http = &http, .score_from = "/a/*" }, &reply);
    return 0;
}
