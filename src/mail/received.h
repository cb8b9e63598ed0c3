/* received.h - which client sent a mail, by its Received fields. */
#ifndef MAIL_RECEIVED_H
#define MAIL_RECEIVED_H

#include "base/origin.h"

/* What one Received field says of its client; the address is all zeros if it names none. */
struct hop {
    struct origin client;
    bool is_fetch; /* by POP or IMAP, so that the "client" is the server of a mailbox */
};

void received_parse(struct span value, struct hop *hop);

/* The client of the first hop, from the top, that is neither a trusted relay nor a mailbox fetch;
 * all zeros if there is none. trusted is a GArray of struct ip_net, or NULL; private addresses are
 * always trusted. For a live mail, call this only if the connecting client is itself trusted.
 *
 * Returns that hop's whole field, borrowed from the mail; its data is NULL if there is none. */
struct span received_origin(struct span mail, const GArray *trusted, struct origin *origin);

/* Whether ip is private or among trusted. */
bool relay_is_trusted(const struct ip *ip, const GArray *trusted);

#endif
