/* proxy.h - HAProxy's PROXY header, versions 1 and 2. */
#ifndef SMTP_PROXY_H
#define SMTP_PROXY_H

#include "base/ip.h"
#include "base/span.h"

enum proxy_status {
    PROXY_PARTIAL,
    PROXY_WHOLE,
    PROXY_MALFORMED,
};

/* Where the families differ, both go out in that of the source. */
void proxy_append_v1(GString *out, const struct endpoint *source, const struct endpoint *target);
void proxy_append_v2(GString *out, const struct endpoint *source, const struct endpoint *target);

/* Takes a whole header of either version off *wire, or takes nothing. *source is all zeros if the
 * header names no client. */
enum proxy_status proxy_parse(struct span *wire, struct ip *source);

#endif
