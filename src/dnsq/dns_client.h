/* dns_client.h - lookups in a DNS list. */
#ifndef DNSQ_DNS_CLIENT_H
#define DNSQ_DNS_CLIENT_H

#include "base/lookup.h"

extern const struct lookup_ops dns_lookup_ops;

#endif
