/* reverse_dns.c - a PTR lookup, and then one for the addresses of its name, as a mail server does.
 */
#include "intake/live.h"

#include <arpa/nameser.h>

#include "base/clock.h"
#include "base/log.h"
#include "dns/name.h"
#include "dns/packet.h"
#include "dns/resolver.h"

#define TIMEOUT (2 * SECOND)

enum {
    MOST_FAILURES = 2
}; /* of one client's queries */

struct reverse_dns {
    struct event_base *base;
    struct resolver *resolver; /* NULL if it could not be set up */
    GQueue open;
};

struct question {
    GList link;
    struct reverse_dns *dns;
    struct ip ip;
    char *name; /* once the PTR record has come */
    unsigned failures;
    reverse_dns_fn *done;
    void *context;
};

static void answer(struct question *question, bool confirmed)
{
    g_queue_unlink(&question->dns->open, &question->link);
    question->done(question->name, confirmed, question->context);
    g_free(question->name);
    g_free(question);
}

static bool has_failed(const struct reply *end)
{
    struct dns_answer reply;

    if (end->failure != CAUSE_NONE)
        return end->failure != CAUSE_NAME_TOO_LONG;
    dns_answer_read(end->bytes, &reply);
    return reply.kind == DNS_SERVFAIL || reply.kind == DNS_REFUSED;
}

static void ask(struct question *question);

static void on_reply(const struct reply *end, void *context)
{
    struct question *question = context;
    bool answered = end->failure == CAUSE_NONE;

    if (answered && question->name && dns_answer_has_address(end->bytes, &question->ip))
        answer(question, true);
    else if ((answered && !question->name && (question->name = dns_answer_name(end->bytes))) ||
             (has_failed(end) && ++question->failures < MOST_FAILURES))
        ask(question);
    else
        answer(question, !question->name && !has_failed(end));
}

static void ask(struct question *question)
{
    struct resolver *resolver = question->dns->resolver;
    g_autoptr(GString) reversed = g_string_new(NULL);

    if (resolver && question->name)
        resolver_ask(resolver, question->name, question->ip.version == 6 ? ns_t_aaaa : ns_t_a,
                     on_reply, question);
    else if (resolver &&
             dns_name_of(reversed, ip_text(&question->ip).str, "in-addr.arpa", "ip6.arpa"))
        resolver_ask(resolver, reversed->str, ns_t_ptr, on_reply, question);
    else
        answer(question, false);
}

void reverse_dns_use(struct reverse_dns *dns, const GArray *resolvers)
{
    g_autoptr(GError) error = NULL;

    resolver_free(dns->resolver);
    dns->resolver = resolver_new(dns->base, resolvers, TIMEOUT, &error);
    if (error)
        log_warning("the names of clients are not looked up: %s", error->message);
    for (GList *link = dns->open.head, *next; link; link = next) {
        next = link->next;
        ask(link->data);
    }
}

struct reverse_dns *reverse_dns_new(struct event_base *base, const GArray *resolvers)
{
    struct reverse_dns *dns = g_new0(struct reverse_dns, 1);

    dns->base = base;
    reverse_dns_use(dns, resolvers);
    return dns;
}

void reverse_dns_free(struct reverse_dns *dns)
{
    if (!dns)
        return;
    resolver_free(dns->resolver);
    while (dns->open.head)
        answer(dns->open.head->data, false);
    g_free(dns);
}

void reverse_dns_ask(struct reverse_dns *dns, const struct ip *ip, reverse_dns_fn *done,
                     void *context)
{
    struct question *question = g_new(struct question, 1);

    *question =
        (struct question){ { .data = question }, dns, *ip, .done = done, .context = context };
    g_queue_push_tail_link(&dns->open, &question->link);
    ask(question);
}
