/* transport.h - a way to put a mail to a full product.
 *
 * Either the product relays the mail to the lab's back end, as by SMTP, or it answers on the spot.
 * Such an answer is stored as it came, and the judge says what it means. A transport decides
 * nothing, and knows nothing of the store, of retries or of pace. */
#ifndef RELAY_TRANSPORT_TRANSPORT_H
#define RELAY_TRANSPORT_TRANSPORT_H

#include "base/origin.h"
#include "conf/settings.h"

#include <event2/event.h>

/* What the pointers lead to lasts until the transport is closed; the struct itself does not. */
struct transport_options {
    struct event_base *base;
    const settings_t *settings;
    const struct product *product;
    usec_t timeout;    /* to use in place of the product's; 0 for the transport's default */
    const char *state; /* a command's folder for what it learns; NULL if nothing is sent */
};

/* Lasts until the call of done, or until the transport is closed. Lines end in CRLF. */
struct transport_mail {
    const char *id;                 /* the trial's, fit to be a queue id */
    const char *sender, *recipient; /* without brackets; "" is the null sender */
    const struct origin *origin;    /* its address has version 0 if it is unknown */
    struct span stamp;              /* the lab's fields, which go above the content */
    GBytes *content;                /* the fair copy */
};

/* How an attempt ended, in the terms of SMTP:
 *
 *   SMTP_ACCEPTED   the product took the mail, or answered to the end
 *   SMTP_REFUSED    it rejects the mail with a 5xx code; a verdict from SMTP_STEP_MAIL on
 *   SMTP_DEFERRED   it asks for another try; code 421 says that it has too many connections
 *   SMTP_NO_REPLY   it is down, broke off, hung or broke the protocol
 *   SMTP_OUR_FAULT  the lab lacked descriptors or memory
 *
 * A protocol without steps gives SMTP_STEP_CONNECT until it is connected, and
 * SMTP_STEP_END_OF_DATA from then on. */
struct transport_end {
    enum smtp_result result;
    enum smtp_step step;
    int code;               /* or 0 */
    const char *reply;      /* in a line: what the product said, or the cause; never NULL */
    bool origin_told;       /* so that a refusal before SMTP_STEP_MAIL is a verdict too */
    usec_t greeted_at;      /* steady time of a new connection's greeting, or 0 */
    struct span transcript; /* LF lines: "> " ours, "< " the product's, "* " a note; no secret */
    enum transport_kind transport;
    struct span answer; /* as relay/answer.h describes it; empty if there is none */
    bool discarded;     /* the product says that it drops or holds the mail */
};

/* Borrows end for the call. It may send more mail, and does not close the transport. */
typedef void transport_done_fn(const struct transport_end *end, void *context);

struct transport_ops {
    /* Checks what it can, such as a password's variable, and connects to nothing yet. */
    void *(*open)(const struct transport_options *options, GError **error);

    /* Makes one attempt, and calls done once, never from inside this call. The caller bounds how
     * many are open. */
    void (*send)(void *transport, const struct transport_mail *mail, transport_done_fn *done,
                 void *context);

    /* The same for a lesson; NULL if the product cannot learn. SMTP_ACCEPTED means that it knows
     * the mail now, and SMTP_REFUSED that it has no use for this one. */
    void (*learn)(void *transport, const struct transport_mail *mail, bool spam,
                  transport_done_fn *done, void *context);

    /* Drops open work without calling back. */
    void (*close)(void *transport);
};

extern const struct transport_ops smtp_transport, spamd_transport, rspamd_transport,
    milter_transport, command_transport, http_transport;

/* Never NULL. */
const struct transport_ops *transport_of(const struct full_product *product);

#endif
