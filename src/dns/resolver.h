/* resolver.h - single DNS queries to a list of servers. It keeps no answers, and tries nothing
 * twice. */
#ifndef DNS_RESOLVER_H
#define DNS_RESOLVER_H

#include "base/ip.h"
#include "base/lookup.h"

struct resolver;

/* servers holds struct endpoint; NULL takes the system's. After a server has failed a query, the
 * next one is used. */
struct resolver *resolver_new(struct event_base *base, const GArray *servers, usec_t timeout,
                              GError **error);

/* Drops open queries without calling back; not from within a callback. Accepts NULL. */
void resolver_free(struct resolver *resolver);

/* Asks by UDP, and by TCP if the reply is truncated. type is one of <arpa/nameser.h>. Calls done
 * once, perhaps from within this call, and done may ask again. A packet with any RCODE is a reply;
 * the failures are CAUSE_TIMEOUT, CAUSE_NO_CONNECTION and CAUSE_NAME_TOO_LONG. */
void resolver_ask(struct resolver *resolver, const char *name, int type, reply_fn *done,
                  void *context);

#endif
