/* dns_client.c - asks for an item's name under the list's zone, and masks the key in the reply. */
#include "base/lookup.h"

#include "base/text.h"
#include "dns/name.h"
#include "dns/packet.h"
#include "dns/resolver.h"
#include "dnsq/codes.h"

#include <arpa/nameser.h>

enum {
    HALF_DIGEST = 32
};

struct dns_client {
    struct resolver *resolver;
    const char *key;
    char *zone, *zone6;
    bool splits; /* SHA-256 in hex is too long for one label, and goes in two */
    GString *name;
    GQueue open; /* of struct question */

    /* Questions that failed wait here until the resolver has shown whether it works. */
    bool doubts_resolver;
    GPtrArray *in_doubt;
};

struct question {
    GList link;
    struct dns_client *client;
    reply_fn *done;
    void *context;
    struct reply reply;
    char *packet; /* a copy of the reply's bytes, if they are masked or must wait; else NULL */
};

static void question_free(struct question *question)
{
    g_free(question->packet);
    g_free(question);
}

static char *zone_with_key(const char *zone, const char *key)
{
    GString *name = g_string_new(NULL);

    template_expand(name, zone, ESCAPE_NONE, NULL, key);
    return g_string_free(name, false);
}

static void *dns_open(struct event_base *base, const struct partial_product *product,
                      const char *key, GError **error)
{
    struct resolver *resolver =
        resolver_new(base, product->dns->resolvers, product->timeout, error);

    if (!resolver)
        return NULL;

    struct dns_client *client = g_new(struct dns_client, 1);
    *client = (struct dns_client){
        .resolver = resolver,
        .key = key,
        .splits = product->hash == HASH_SHA256,
        .zone = zone_with_key(product->dns->zone, key),
        .zone6 = zone_with_key(product->dns->zone6, key),
        .name = g_string_new(NULL),
        .doubts_resolver = product->dns->resolvers_are_labs,
        .in_doubt = g_ptr_array_new(),
    };
    return client;
}

static void dns_close(void *self)
{
    struct dns_client *client = self;

    resolver_free(client->resolver);
    while (client->open.head)
        question_free(g_queue_pop_head_link(&client->open)->data);
    g_ptr_array_unref(client->in_doubt);
    g_string_free(client->name, true);
    g_free(client->zone);
    g_free(client->zone6);
    g_free(client);
}

static void hand_back(struct question *question)
{
    g_queue_unlink(&question->client->open, &question->link);
    question->done(&question->reply, question->context);
    question_free(question);
}

/* Whether it ended as all do when a resolver is gone or broken. */
static bool has_failed(const struct reply *end)
{
    struct dns_answer answer;

    if (end->failure != CAUSE_NONE)
        return end->failure != CAUSE_NAME_TOO_LONG;
    dns_answer_read(end->bytes, &answer);
    return answer.kind == DNS_SERVFAIL;
}

static void on_probed(const struct reply *end, void *context)
{
    struct dns_client *client = context;
    g_autoptr(GPtrArray) questions = client->in_doubt;
    bool is_broken = has_failed(end);

    client->in_doubt = g_ptr_array_new();
    for (guint i = 0; i < questions->len; i++) {
        struct question *question = questions->pdata[i];

        if (is_broken)
            question->reply.failure = CAUSE_NO_RESOLVER;
        hand_back(question);
    }
}

/* Asks what no list can fail, and no resolver can answer without its way out. A new name is in no
 * cache, and com signs with opt-out, so its absence cannot be deduced either (RFC 8198). With the
 * underscore nobody can register it. */
static void doubt_resolver(struct dns_client *client, struct question *question)
{
    g_ptr_array_add(client->in_doubt, question);

    g_autofree char *probe = g_strdup_printf("_probe-%08x.com", g_random_int());
    if (client->in_doubt->len == 1)
        resolver_ask(client->resolver, probe, ns_t_a, on_probed, client);
}

static void on_query_end(const struct reply *end, void *context)
{
    struct question *question = context;
    struct dns_client *client = question->client;
    bool is_in_doubt = client->doubts_resolver && has_failed(end);

    question->reply = *end;
    if (client->key || is_in_doubt) {
        question->packet = g_memdup2(end->bytes.data, end->bytes.len);
        key_mask(question->packet, end->bytes.len, client->key);
        question->reply.bytes.data = question->packet;
    }
    if (is_in_doubt)
        doubt_resolver(client, question);
    else
        hand_back(question);
}

static void ask_for(struct dns_client *client, int type, const char *item, reply_fn *done,
                    void *context)
{
    struct question *question = g_new(struct question, 1);
    char halves[2 * HALF_DIGEST + sizeof "."];

    if (client->splits && strlen(item) == 2 * HALF_DIGEST) {
        g_snprintf(halves, sizeof halves, "%.*s.%s", HALF_DIGEST, item, item + HALF_DIGEST);
        item = halves;
    }
    *question = (struct question){ { .data = question }, client, done, .context = context };
    g_queue_push_tail_link(&client->open, &question->link);
    if (dns_name_of(client->name, item, client->zone, client->zone6))
        resolver_ask(client->resolver, client->name->str, type, on_query_end, question);
    else
        on_query_end(&(struct reply){ .failure = CAUSE_NAME_TOO_LONG }, question);
}

static void dns_ask(void *client, const char *item, reply_fn *done, void *context)
{
    ask_for(client, ns_t_a, item, done, context);
}

static void dns_ask_reason(void *client, const char *item, reply_fn *done, void *context)
{
    ask_for(client, ns_t_txt, item, done, context);
}

static char *dns_recipient(const struct partial_product *product)
{
    const struct dns_product *dns = product->dns;
    GString *text = g_string_new(NULL);

    g_string_printf(text, "whoever runs %s", dns->zone);
    if (!g_str_equal(dns->zone6, dns->zone))
        g_string_append_printf(text, " and %s", dns->zone6);
    g_string_append(text, ", by plain DNS through ");
    for (guint i = 0; dns->resolvers && i < dns->resolvers->len; i++)
        g_string_append_printf(
            text, "%s%s", i > 0 ? " or " : "",
            endpoint_text(&g_array_index(dns->resolvers, struct endpoint, i)).str);
    if (!dns->resolvers)
        g_string_append(text, "the system's resolver");
    return g_string_free(text, false);
}

static char *dns_describe(const struct reply *reply)
{
    return dns_answer_describe(reply->bytes);
}

static char *dns_describe_reason(struct span packet)
{
    g_autoptr(GString) text = dns_answer_text(packet);

    return text ? text_printable(span_of_string(text)) : NULL;
}

static usec_t dns_lifetime(const struct reply *reply)
{
    return dns_answer_cache_seconds(reply->bytes) * SECOND;
}

const struct lookup_ops dns_lookup_ops = {
    .open = dns_open,
    .close = dns_close,
    .ask = dns_ask,
    .ask_reason = dns_ask_reason,
    .recipient = dns_recipient,
    .judge = judge_dns,
    .describe = dns_describe,
    .describe_reason = dns_describe_reason,
    .lifetime = dns_lifetime,
    .if_silent = "check the zone and the resolvers",
    .if_refused = "check the zone and any key, and use a resolver of your own",
};
