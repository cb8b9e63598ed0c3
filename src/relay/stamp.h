/* stamp.h - the headers that the lab puts on top of a mail, for one product. */
#ifndef RELAY_STAMP_H
#define RELAY_STAMP_H

#include "base/origin.h"
#include "conf/settings.h"

struct stamp {
    const char *id;
    const struct origin *origin;
    const char *sender, *recipient;
    usec_t date;
    bool by_tls;
};

/* Return-Path unless the mail goes by SMTP, Received, and X-Forwarded-For on request; each line
 * ends in CRLF. The caller frees it. */
char *stamp_format(const settings_t *settings, const struct full_product *product,
                   const struct stamp *stamp);

#endif
