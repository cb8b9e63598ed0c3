#include "base/origin.h"
#include <string.h>

/* An origin stands in the middle of stored records, so the flags travel in the name's text. */
#define UNCONFIRMED "(unconfirmed) "
#define UNRECORDED "(unrecorded)"

void pack_origin(GString *out, const struct origin *origin)
{
    pack_ip(out, &origin->ip);
    pack_text(out, origin->helo);
    g_autofree char *rdns =
        g_strconcat(origin->rdns_unconfirmed ? UNCONFIRMED : "", origin->rdns, NULL);

    pack_text(out, origin->rdns_unrecorded ? UNRECORDED : rdns);
}

void unpack_origin(struct unpack *in, struct origin *origin)
{
    origin->ip = unpack_ip(in);
    g_strlcpy(origin->helo, unpack_string(in), HOST_NAME_SIZE);
    const char *rdns = unpack_string(in);

    origin->rdns_unrecorded = g_str_equal(rdns, UNRECORDED);
    if (origin->rdns_unrecorded)
        rdns = "";
    origin->rdns_unconfirmed = g_str_has_prefix(rdns, UNCONFIRMED);
    g_strlcpy(origin->rdns, rdns + (origin->rdns_unconfirmed ? strlen(UNCONFIRMED) : 0),
              HOST_NAME_SIZE);
}
