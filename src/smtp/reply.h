/* reply.h - reads a server's replies (RFC 5321 4.2). */
#ifndef SMTP_REPLY_H
#define SMTP_REPLY_H

#include "base/span.h"

enum {
    SMTP_MAX_REPLY = 32 << 10
};

enum smtp_reply_status {
    SMTP_REPLY_PARTIAL,
    SMTP_REPLY_WHOLE,
    SMTP_REPLY_MALFORMED, /* the last of the lines is the one at fault */
    SMTP_REPLY_TOO_LONG,
};

struct smtp_reply {
    int code;
    GPtrArray *lines; /* of strings: as they came, without line ends, and with ? for NUL */
    GString *unfinished;
    size_t size;
};

void smtp_reply_init(struct smtp_reply *reply);
void smtp_reply_clear(struct smtp_reply *reply);

/* Takes bytes from *wire up to the end of one reply. Reset the reply before reading another. */
enum smtp_reply_status smtp_reply_read(struct smtp_reply *reply, struct span *wire);
void smtp_reply_reset(struct smtp_reply *reply);

/* A line of a whole reply, without its code. */
const char *smtp_reply_text(const struct smtp_reply *reply, guint index);

#endif
