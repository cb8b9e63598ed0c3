/* url.h - a link in the form in which a mail client would open it. */
#ifndef MAIL_LINKS_URL_H
#define MAIL_LINKS_URL_H

#include "base/span.h"

/* Both are owned. */
struct url {
    char *text; /* printable ASCII, without user name, password, default port or fragment */
    char *host; /* as host_canonical gives it */
};

/* Takes http, https and ftp URLs, and //host as http. False for anything else, such as a relative
 * reference or a bare name. After true, call url_clear. */
bool url_parse(struct span text, struct url *url);
void url_clear(struct url *url);

/* Where a link leads on to, as far as its own text tells. */

/* By the table of redirectors, or else the first http or https URL that stands in the path or the
 * query, spelled out or in base64. After true, call url_clear on target. */
bool redirect_target(const struct url *url, struct url *target);

/* The URL in the word of base64 that text starts with. */
bool url_from_base64(struct span text, struct url *url);

/* How "http" begins in base64. */
#define HTTP_IN_BASE64 "aHR0c"

/* How much of a URL comes before its query, or before that of a URL wrapped in its path. */
size_t length_before_query(const char *url);

#endif
