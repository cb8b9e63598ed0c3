/* delivery.h - one attempt to deliver one mail: its own copy of the mail, and the record. */
#ifndef SMTP_DELIVERY_H
#define SMTP_DELIVERY_H

#include "smtp/types.h"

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

#endif
