/* types.h - a mail on its way out or in, and how sending it ended. */
#ifndef SMTP_TYPES_H
#define SMTP_TYPES_H

#include "base/origin.h"
#include "base/smtp_options.h"

/* Addresses come without angle brackets. Whatever they hold, they cannot add a command. */
struct smtp_outgoing {
    const char *sender;            /* "" is the null sender */
    const char *const *recipients; /* one or more, then NULL; if one is refused, all are */
    const struct origin *origin;   /* NULL, or one without an address, is unknown */

    /* The mail is prefix and then content, neither dot-stuffed. A bare CR or LF goes out as
     * CRLF, so mend those first if the change is to be recorded. */
    struct span prefix;
    GBytes *content;
};

struct smtp_attempt {
    enum smtp_result result;
    enum smtp_step step;
    int code;          /* 0 without a reply */
    const char *text;  /* as in "5.7.1 Spam", lines joined by a space; or the cause */
    bool origin_told;  /* the server had taken this mail's origin from XCLIENT or PROXY */
    usec_t greeted_at; /* steady time of the greeting; 0 on a connection that was open already */

    /* Lines that end in LF: "> " ours, "< " the server's, "* " a note. No secret, no data. */
    struct span transcript;
};

/* Whether the listener at that endpoint takes mail for the address. If not, it says 550. */
typedef bool smtp_recipient_fn(const struct endpoint *at, const char *address, void *context);

/* Its text is the client's own: escape it. */
struct smtp_incoming {
    char *sender;       /* "" is the null sender */
    char **recipients;  /* one or more, then NULL */
    GBytes *content;    /* as received, with the dot-stuffing undone and bare line ends kept */
    struct endpoint at; /* the listener's, as its options have it */
    struct endpoint peer;
    struct origin origin; /* the peer and its HELO, unless origin_told */
    bool origin_told;     /* by XCLIENT, XFORWARD or PROXY; the address may then be unknown */
    bool tls;
    usec_t held_up; /* for how long the listener had no room to read it */
};

#endif
