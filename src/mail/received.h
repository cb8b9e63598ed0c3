/* received.h - which client sent a mail, by its Received fields. */
#ifndef MAIL_RECEIVED_H
#define MAIL_RECEIVED_H

#include "base/origin.h"
#include "mail/header.h"

/* What one Received field says of its client; the address is all zeros if it names none. */
struct hop {
    struct origin client;
    struct field field; /* set by received_next */
    bool is_inner;   /* within the receiving side: a mailbox fetch, LMTP, or a provider's own hop */
    bool is_garbled; /* it names its client in a way that cannot be read */
    bool by_tls;
};

void received_parse(struct span value, struct hop *hop);

/* Takes the next Received field off the front of *rest, as header_next takes any. */
bool received_next(struct span *rest, struct hop *hop);

/* The client of the first hop, from the top, that is neither an inner one nor from a trusted relay;
 * all zeros if there is none, or that hop is garbled. trusted is a GArray of struct ip_net, or
 * NULL; private addresses are always trusted. For a live mail, call this only if the connecting
 * client is itself trusted.
 *
 * Returns that hop's whole field, borrowed from the mail; its data is NULL if there is none. */
struct span received_origin(struct span mail, const GArray *trusted, struct origin *origin);

/* False for sent mail, drafts, mail between colleagues, calendar items and feeds: no server beyond
 * the trusted ones handed them over. */
bool mail_is_inbound(struct span mail, const GArray *trusted);

/* Whether ip is private or among trusted. */
bool relay_is_trusted(const struct ip *ip, const GArray *trusted);

/* The address after "for" in a Received field; empty if there is none. Borrowed from the value. */
struct span received_recipient(struct span value);

/* The same for "(envelope-from ...)", which Sendmail and Exim write. */
struct span received_sender(struct span value);

/* Differs whenever received_origin may give another client for the same mail and relays. */
uint64_t received_version(void);

#endif
