/* session.h - one client of a listener: a server's state machine joined to a channel. */
#ifndef SMTP_SESSION_H
#define SMTP_SESSION_H

#include "base/smtp_options.h"
#include "smtp/listener.h"

#include <openssl/ssl.h>

/* A listener's options at one time, with the defaults filled in. They are in a g_rc_box, since a
 * session keeps those that it began with. */
struct smtp_terms {
    struct smtp_listener_options options;
    GStringChunk *strings;
    SSL_CTX *tls;
};

struct smtp_terms *smtp_terms_new(const struct smtp_listener_options *options, GError **error);
void smtp_terms_release(struct smtp_terms *terms);

/* What the sessions of one listener share. */
struct smtp_sessions {
    struct event_base *base;
    struct smtp_handlers handlers;
    void *context;
    GQueue all;      /* first the one that has gone longest without bringing a mail */
    size_t buffered; /* bytes of mail, unfinished or unanswered */

    /* While too much is buffered, large mails take turns. */
    GQueue paused;        /* first the one that has waited longest */
    struct session *turn; /* the last to be given one, until its mail is answered */
    usec_t turn_began;
};

/* Takes the socket. The session frees itself. */
void smtp_session_start(struct smtp_sessions *sessions, struct smtp_terms *terms, int socket,
                        const struct endpoint *peer);

unsigned smtp_sessions_from(const struct smtp_sessions *sessions, const struct ip *client);

/* Hangs up on the first that is owed no answer and has had that long to bring a mail, if any. */
bool smtp_sessions_evict(struct smtp_sessions *sessions, usec_t grace);

void smtp_sessions_close(struct smtp_sessions *sessions);

#endif
