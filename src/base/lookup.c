/* lookup.c - the words for lookups. */
#include "base/lookup.h"

#include "base/text.h"

#include <math.h>

/* A shorter key is no secret, and masking it would garble the replies that it happens to be in. */
enum {
    SHORTEST_MASKED_KEY = 4
};

const char *const source_words[] = {
    "client", "link", "sender",  "from",       "reply_to", "helo",
    "rdns",   "dkim", "content", "attachment", "import",   NULL,
};

const char *const answer_words[] = { "unanswered", "listed", "clear", NULL };

#define CAUSES(ROW)                                                                                \
    ROW(CAUSE_NONE, "none", "no fault")                                                            \
    ROW(CAUSE_TIMEOUT, "timeout", "no reply in time")                                              \
    ROW(CAUSE_NO_CONNECTION, "no_connection", "no connection")                                     \
    ROW(CAUSE_TLS, "tls", "TLS failed")                                                            \
    ROW(CAUSE_TOO_LARGE, "too_large", "the reply was too large")                                   \
    ROW(CAUSE_NAME_TOO_LONG, "name_too_long", "the name does not fit into a query")                \
    ROW(CAUSE_GIVEN_UP, "given_up", "not asked, as the product had stopped answering")             \
    ROW(CAUSE_SERVFAIL, "servfail", "the resolver failed (SERVFAIL)")                              \
    ROW(CAUSE_REFUSED, "refused", "the query was refused")                                         \
    ROW(CAUSE_REFUSAL_CODE, "refusal_code", "the list gave a refusal code")                        \
    ROW(CAUSE_UNKNOWN_CODE, "unknown_code", "the list gave an unknown code")                       \
    ROW(CAUSE_REWRITTEN, "rewritten", "the answer lay outside 127.0.0.0/8")                        \
    ROW(CAUSE_NODATA, "nodata", "an empty answer (NODATA), and no test point to vouch for it")     \
    ROW(CAUSE_REFERRAL, "referral", "a referral: the server is no resolver")                       \
    ROW(CAUSE_BAD_REPLY, "bad_reply", "the reply fits no rule")                                    \
    ROW(CAUSE_HTTP_STATUS, "http_status", "an unexpected HTTP status")                             \
    ROW(CAUSE_SERVER_ERROR, "server_error", "the server failed (HTTP 5xx)")                        \
    ROW(CAUSE_ERROR_REPLY, "error_reply", "the reply reported an error")                           \
    ROW(CAUSE_RATE_LIMITED, "rate_limited", "too many requests (HTTP 429)")                        \
    ROW(CAUSE_OVER_QUOTA, "over_quota", "the quota is used up")                                    \
    ROW(CAUSE_UNREADABLE_MAIL, "unreadable_mail", "the mail's links could not be read")            \
    ROW(CAUSE_LIST_UNREACHABLE, "unreachable", "the list is unreachable")                          \
    ROW(CAUSE_LIST_DEAD, "dead", "the list is dead")                                               \
    ROW(CAUSE_LISTS_EVERYTHING, "lists_everything", "the list lists everything")                   \
    ROW(CAUSE_LIST_REFUSES, "refuses", "the list refuses this resolver or key")                    \
    ROW(CAUSE_RESOLVER_REWRITES, "resolver_rewrites", "the resolver rewrites answers")             \
    ROW(CAUSE_NO_LIST, "no_list", "the list's file cannot be used")                                \
    ROW(CAUSE_NO_RESOLVER, "no_resolver", "the lab's resolver does not answer")                    \
    ROW(CAUSE_NOT_SAMPLED, "not_sampled", "not asked, as the quota covers only a sample")          \
    ROW(CAUSE_TOO_LATE, "too_late", "not asked in time, so that it is no verdict")

#define WORD(cause, word, text) [cause] = (word),
#define TEXT(cause, word, text) [cause] = (text),

const char *const cause_words[CAUSE_COUNT + 1] = { CAUSES(WORD) };

const char *cause_text(enum cause cause)
{
    static const char *const texts[CAUSE_COUNT] = { CAUSES(TEXT) };

    return texts[cause];
}

unsigned cause_gravity(enum cause cause)
{
    static const unsigned gravities[CAUSE_COUNT] = {
        [CAUSE_LIST_UNREACHABLE] = 1, [CAUSE_LIST_DEAD] = 2,         [CAUSE_LISTS_EVERYTHING] = 3,
        [CAUSE_LIST_REFUSES] = 4,     [CAUSE_RESOLVER_REWRITES] = 5, [CAUSE_NO_RESOLVER] = 6,
    };

    return gravities[cause];
}

bool cause_is_of_test_points(enum cause cause)
{
    return cause_gravity(cause) > 0;
}

struct finding finding_none(enum cause cause)
{
    return (struct finding){ .cause = cause, .score = NAN };
}

char *reply_excerpt(struct span text)
{
    struct span start = { text.data, MIN(text.len, REPLY_EXCERPT_BYTES) };

    while (start.len > 0 && g_ascii_isspace(start.data[start.len - 1]))
        start.len--;

    g_autofree char *line = text_printable(start);
    return g_strconcat(line, text.len > REPLY_EXCERPT_BYTES ? "..." : "", NULL);
}

double score_widened(float score)
{
    return number_rounded(score, 7);
}

void key_mask(char *bytes, size_t len, const char *key)
{
    size_t key_len = key ? strlen(key) : 0;

    if (key_len < SHORTEST_MASKED_KEY)
        return;
    for (size_t at = 0; at + key_len <= len; at++)
        if (g_ascii_strncasecmp(bytes + at, key, key_len) == 0)
            memset(bytes + at, 'x', key_len);
}
