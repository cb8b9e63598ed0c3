/* url.h - hosts and URLs, in the one form in which they are compared and asked about. */
#ifndef MAIL_LINKS_URL_H
#define MAIL_LINKS_URL_H

#include "base/span.h"

/* As a browser reads the host of a URL: lower case, A-labels, no final dot; or the canonical
 * address for any spelling of one, such as 0xCB.0.113.1 or [2001:DB8::1]. NULL if it is no host. */
char *host_canonical(struct span text);

/* A canonical host as its users write it, in UTF-8. NULL if that is no different. */
char *host_in_unicode(const char *host);

/* The registered domain of a canonical host, by the ICANN section of the Public Suffix List; an
 * address stands for itself. NULL for a public suffix or a single label. */
char *host_domain(const char *host);

/* Both are ends of the host, or NULL. A tenant is the name that a customer holds under a shared
 * host of the list's private section, such as evil.blogspot.com. */
struct holders {
    const char *domain, *tenant;
};

struct holders host_holders(const char *host);

/* The end of host that someone holds: its tenant, else its domain, else all of it. */
const char *host_registered(const char *host);

/* Whether a canonical name means something only inside a site, as intranet.corp.local does. */
bool host_is_inner(const char *host);

/* Where a server is, by its name or address. Nothing is resolved, so any name but an inner one
 * is outside. */
enum host_place {
    HOST_ON_THIS_MACHINE,
    HOST_ON_LOCAL_NETWORK,
    HOST_OUTSIDE,
};
enum host_place host_place(const char *server);
extern const char *const host_place_texts[];

/* Which list is in use: the system's if that is newer than libpsl's own, and its date. */
char *host_suffix_list(void);

/* Whether a canonical name ends in a top-level domain that the Public Suffix List knows. */
bool host_has_known_suffix(const char *host);

/* Both are owned. */
typedef struct url {
    char *text; /* printable ASCII, without user name, password, default port or fragment */
    char *host; /* as host_canonical gives it */
} url_t;

/* Takes http, https and ftp URLs, and //host as http. False for anything else, such as a relative
 * reference or a bare name. After true, call url_clear. */
bool url_parse(struct span text, struct url *url);
void url_clear(struct url *url);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(url_t, url_clear)

/* Where a link leads on to, as far as its own text tells. */

/* By the table of redirectors, or else the first http or https URL that stands in the path or the
 * query, spelled out or in base64. After true, call url_clear on target. */
bool redirect_target(const struct url *url, struct url *target);

/* The same for a host whose name alone tells it, as a-example.translate.goog does. */
bool redirect_target_of_host(const char *host, struct url *target);

/* The URL in the word of base64 that text starts with. */
bool url_from_base64(struct span text, struct url *url);

/* How "http" begins in base64. */
#define HTTP_IN_BASE64 "aHR0c"

#endif
