/* server.h - the server's side of one SMTP connection, without I/O. */
#ifndef SMTP_SERVER_H
#define SMTP_SERVER_H

#include "smtp/types.h"

enum smtp_server_state {
    SMTP_SERVER_READING,
    SMTP_SERVER_WANTS_TLS, /* send the output, shake hands, then call smtp_server_secured */
    SMTP_SERVER_HAS_MAIL,  /* call smtp_server_take_mail */
    SMTP_SERVER_WAITING,   /* for smtp_server_answer */
    SMTP_SERVER_CLOSING,   /* send the output and hang up */
};

struct smtp_server;

/* Borrows options, in which no limit is left at zero, and out, where it appends what is to be
 * sent, until it is freed. accepts may be NULL. */
struct smtp_server *smtp_server_new(const struct smtp_listener_options *options,
                                    const struct endpoint *peer, smtp_recipient_fn *accepts,
                                    void *context, GString *out);
void smtp_server_free(struct smtp_server *server);

enum smtp_server_state smtp_server_state(const struct smtp_server *server);

/* Keeps what it cannot act on yet; feed it nothing to have it go on with that. */
void smtp_server_feed(struct smtp_server *server, struct span input);
bool smtp_server_has_backlog(const struct smtp_server *server);

/* The start of an implicit handshake may have come with the PROXY header. The caller unrefs it. */
GBytes *smtp_server_take_backlog(struct smtp_server *server);
void smtp_server_secured(struct smtp_server *server);

/* Fills all but held_up. The caller releases that with smtp_incoming_clear. */
void smtp_server_take_mail(struct smtp_server *server, struct smtp_incoming *incoming);
void smtp_incoming_clear(struct smtp_incoming *incoming);
void smtp_server_answer(struct smtp_server *server, int code, const char *text);

/* The bytes of an unfinished mail. Shedding forgets them, and that mail gets a 452. */
size_t smtp_server_buffered(const struct smtp_server *server);
void smtp_server_shed(struct smtp_server *server);

/* Says 421 and closes. */
void smtp_server_dismiss(struct smtp_server *server, const char *text);

#endif
