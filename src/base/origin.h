/* origin.h - the client that handed a mail to the lab, or to the relays that the lab trusts. */
#ifndef BASE_ORIGIN_H
#define BASE_ORIGIN_H

#include "base/pack.h"

enum {
    HOST_NAME_SIZE = 256
};

/* A plain value; all zeros is "unknown". The names are the client's own words: escape them. */
struct origin {
    struct ip ip;
    char helo[HOST_NAME_SIZE];
    char rdns[HOST_NAME_SIZE];
    bool rdns_unconfirmed; /* that name does not lead back to the address */
    bool rdns_unrecorded;  /* rdns is empty, but the client may well have a name */
    unsigned gaps; /* in a fair copy: what it cannot show of this arrival, as a set of enum gap */
};

void pack_origin(GString *out, const struct origin *origin);
void unpack_origin(struct unpack *in, struct origin *origin);

#endif
