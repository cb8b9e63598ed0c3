/* packet.h - what a DNS reply says, before any list's conditions are applied. */
#ifndef DNS_PACKET_H
#define DNS_PACKET_H

#include "base/ip.h"
#include "base/span.h"

enum {
    DNS_MAX_CODES = 64,
    DNS_MAX_ALIASES = 8,
};

enum dns_kind {
    DNS_MALFORMED, /* also truncated, or past one of the limits above */
    DNS_CODES,
    DNS_NXDOMAIN,
    DNS_NODATA,
    DNS_REFERRAL,
    DNS_SERVFAIL,
    DNS_REFUSED,
    DNS_OTHER_ERROR,
};

struct dns_answer {
    enum dns_kind kind;
    unsigned count;
    uint32_t codes[DNS_MAX_CODES]; /* the A records at the end of the chain of CNAMEs */
};

void dns_answer_read(struct span packet, struct dns_answer *answer);

/* "A 127.0.0.2, 127.0.0.4", "NXDOMAIN" and so on. The caller frees it. */
char *dns_answer_describe(struct span packet);

/* The raw text of the TXT records, with "; " between them; NULL if there is none. */
GString *dns_answer_text(struct span packet);

/* The name in the first PTR record, without its final dot; or NULL. The caller frees it. */
char *dns_answer_name(struct span packet);

/* Whether one of its A or AAAA records holds this address. */
bool dns_answer_has_address(struct span packet, const struct ip *ip);

/* For how long the server may give this reply again from its cache; 0 if it is the authority. */
uint32_t dns_answer_cache_seconds(struct span packet);

#endif
