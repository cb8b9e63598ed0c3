/* sketch.h - what a mail has in common with the others of its campaign. */
#ifndef MAIL_SKETCH_H
#define MAIL_SKETCH_H

#include "mail/links/links.h"
#include "store/mail/campaign.h"

/* Of the words that its reader sees, without quotations and a list's footer. Where those are few,
 * also of its links, attachments and layout. Neither sender nor recipient plays a part. */
struct sketch sketch_of(struct span mail, const struct links *links);

#endif
