/* script.h - what a client says next, given what the server offers and what has been done. */
#ifndef SMTP_SCRIPT_H
#define SMTP_SCRIPT_H

#include "smtp/client.h"
#include "smtp/wire.h"

struct smtp_command {
    enum smtp_step step;
    char *line;
    int expected; /* the first digit of the reply that lets the dialogue go on */
    char *secret; /* in the line, and never to be logged; or NULL */
};

/* How far a connection has come. The client keeps the flags up to date. */
struct smtp_script {
    const struct smtp_sender_options *options;
    bool loopback;
    bool secure, tls_refused, ehlo_refused, greeted, authenticated, xclient_sent;
    GHashTable *offers; /* EHLO's keywords in upper case, each with its parameters */

    GArray *commands; /* of struct smtp_command */
    bool pipelined;   /* they may all be sent at once */
};

void smtp_script_init(struct smtp_script *script, const struct smtp_sender_options *options,
                      bool loopback);
void smtp_script_clear(struct smtp_script *script);

/* Takes the offers from the reply to EHLO or HELO. */
void smtp_script_greeted(struct smtp_script *script, const struct smtp_reply *reply);

/* Replaces the commands by the next group, the last of which ends in DATA. If the server lacks
 * something that the options demand, it ends the delivery instead, and is false. */
bool smtp_script_advance(struct smtp_script *script, struct smtp_delivery *delivery);

#endif
