/* client.h - the client's side of one SMTP connection, without I/O. */
#ifndef SMTP_CLIENT_H
#define SMTP_CLIENT_H

#include "smtp/types.h"

/* One attempt to deliver one mail: its own copy of the mail, and the record. */
struct smtp_delivery {
    char *sender;
    char **recipients;
    struct origin origin;
    GBytes *prefix, *content;

    bool ended;
    bool stale; /* it ended because an old connection was dead, before the server had the mail */
    struct smtp_attempt attempt; /* whole once ended; its text and transcript are those below */
    char *text;
    GString *transcript;
};

struct smtp_delivery *smtp_delivery_new(const struct smtp_outgoing *mail);
void smtp_delivery_free(struct smtp_delivery *delivery); /* Accepts NULL. */

/* Adds a line to the transcript; mark is '>', '<' or '*'. */
void smtp_delivery_log(struct smtp_delivery *delivery, char mark, const char *line);

/* Ends it at the step that attempt.step holds. With code 0, text also goes in the transcript. */
void smtp_delivery_end(struct smtp_delivery *delivery, enum smtp_result result, int code,
                       const char *text);

/* Makes a stale delivery ready for a new connection. The transcript goes on. */
void smtp_delivery_restart(struct smtp_delivery *delivery);

/* What the mail asks of the server: 8BITMIME (RFC 6152) and SMTPUTF8 (RFC 6531). */
bool smtp_delivery_is_8bit(const struct smtp_delivery *delivery);
bool smtp_delivery_is_utf8(const struct smtp_delivery *delivery);

enum smtp_client_state {
    SMTP_CLIENT_WAITING,   /* for a reply */
    SMTP_CLIENT_WANTS_TLS, /* send the output, shake hands, then call smtp_client_secured */
    SMTP_CLIENT_SENDING,   /* call smtp_client_send_more whenever the output has gone */
    SMTP_CLIENT_IDLE,      /* ready for smtp_client_deliver or smtp_client_quit */
    SMTP_CLIENT_LEAVING,   /* wait for the server to hang up, which spares our ports */
    SMTP_CLIENT_BROKEN,    /* hang up */
};

struct smtp_client;

/* Borrows options and out, where it appends what is to be sent, until it is freed. */
struct smtp_client *smtp_client_new(const struct smtp_sender_options *options,
                                    const struct endpoint *local, const struct endpoint *remote,
                                    GString *out);
void smtp_client_free(struct smtp_client *client); /* Accepts NULL. */

/* For a client that is new or idle. Borrows delivery until it has ended. */
void smtp_client_deliver(struct smtp_client *client, struct smtp_delivery *delivery);

/* True if a reply was completed, so that the next step's time begins. now is steady time. */
bool smtp_client_feed(struct smtp_client *client, struct span input, usec_t now);

void smtp_client_secured(struct smtp_client *client, const char *description);
void smtp_client_send_more(struct smtp_client *client);
void smtp_client_quit(struct smtp_client *client);

/* Both end the delivery, if there is one, and leave the client broken. */
void smtp_client_disconnected(struct smtp_client *client, const char *cause);
void smtp_client_timed_out(struct smtp_client *client);

enum smtp_client_state smtp_client_state(const struct smtp_client *client);

/* How long the present step of a delivery may take. */
usec_t smtp_client_patience(const struct smtp_client *client);

#endif
