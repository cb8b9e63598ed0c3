/* inbound.h - whether a mail came in from outside, by its own header. */
#ifndef MAIL_INBOUND_H
#define MAIL_INBOUND_H

#include "base/span.h"

/* False for sent mail, drafts, mail between colleagues, calendar items and feeds: no server beyond
 * the trusted ones handed them over. trusted is a GArray of struct ip_net, or NULL. */
bool mail_is_inbound(struct span mail, const GArray *trusted);

#endif
