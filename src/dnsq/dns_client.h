/* dns_client.h - single queries to one DNS list. Pace and retries are the caller's. */
#ifndef DNSQ_DNS_CLIENT_H
#define DNSQ_DNS_CLIENT_H

#include "conf/partial_product.h"

struct dns_client;
struct event_base;

enum dns_question {
    DNS_ASK_CODE,
    DNS_ASK_REASON,
};

/* Borrows product, and key, which may be NULL. */
struct dns_client *dns_client_new(struct event_base *base, const struct partial_product *product,
                                  const char *key, GError **error);

/* Drops open queries without calling back; not from within a callback. Accepts NULL. */
void dns_client_free(struct dns_client *client);

/* Asks by UDP, and by TCP if the reply is truncated. After a resolver has failed, the next one is
 * used. Calls done once, perhaps from within this call; done must not ask. */
void dns_client_ask(struct dns_client *client, const char *item, enum dns_question question,
                    reply_fn *done, void *context);

#endif
