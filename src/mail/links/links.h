/* links.h - the links in a mail's body, and the other domains that it names.
 *
 * Nothing is ever resolved or fetched. A long-running process reads mail through
 * parser/pool.h, not by calling links_read itself. */
#ifndef MAIL_LINKS_LINKS_H
#define MAIL_LINKS_LINKS_H

#include "base/origin.h"

enum {
    LINKS_MAX_URLS = 10000, /* each of these three: distinct ones in a mail */
    LINKS_MAX_HOSTS = 10000,
    LINKS_MAX_DOMAINS = 10000,
    LINKS_MAX_ADDRESSES = 1000,
    LINKS_MAX_URL_BYTES = 8192, /* a longer URL is cut, after its host has been read */
    LINKS_MAX_REDIRECTS = 4,    /* URLs within each other, as in /go?to=https://... */
};

/* The limits that a mail reached, as bits. The numbers are stored. */
enum links_limit {
    LINKS_LIMIT_URLS = 1 << 0,
    LINKS_LIMIT_HOSTS = 1 << 1,
    LINKS_LIMIT_DOMAINS = 1 << 2,
    LINKS_LIMIT_URL_BYTES = 1 << 3,
    LINKS_LIMIT_NESTING = 1 << 4,
    LINKS_LIMIT_PARTS = 1 << 5,
    LINKS_LIMIT_HEADER = 1 << 6,
    LINKS_LIMIT_ATTACHMENTS = 1 << 7,
};

/* Word i, such as "urls", names bit 1 << i. Ends with NULL. */
extern const char *const links_limit_words[];

/* Each list ends with NULL, holds no entry twice, and is in the order of the mail. Names are in
 * lower case and A-labels; a host that is an address is in canonical form, without brackets, in
 * both hosts and domains (ip_parse tells it from a name). URLs are printable ASCII. */
struct links {
    char **urls, **hosts, **domains;
    char **from_hosts, **reply_to_hosts, **dkim_hosts; /* from the header; see host_domain */
    char **addresses; /* in From, Reply-To and the body, in lower case */
    char **files;     /* for each attachment, its MD5, SHA-1 and SHA-256 in hex, between blanks */
    unsigned limits;  /* of enum links_limit */
    uint64_t version; /* the links_version that found them; 0 for release 1.0.0 */
};

struct links *links_read(struct span mail); /* never fails */
void links_free(struct links *links);       /* accepts NULL */

void pack_links(GString *out, const struct links *links);
struct links *unpack_links(struct unpack *in); /* never NULL; check in->damaged */

/* Differs whenever links_read may find other links in the same mail. */
uint64_t links_version(void);

/* Loads all that links_read needs from files, for a process that is about to lose that right. */
bool links_preload(GError **error);

#endif
