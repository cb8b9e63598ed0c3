/* body_text.h - what a mail says, for a person who must label it. */
#ifndef MAIL_BODY_TEXT_H
#define MAIL_BODY_TEXT_H

#include "base/span.h"

enum {
    BODY_TEXT_MAX = 64 << 10 /* bytes; the rest is left off, and a last line says so */
};

/* The text parts, or else the HTML parts without their markup, and a line for each attachment:
 * valid UTF-8, but not yet safe for a terminal. The caller frees the result. A command reads it
 * through confined_body_text. */
char *body_text(struct span mail);

/* What its reader sees: the HTML parts without their markup, or else the text parts. Quoted lines
 * start with ">". It is valid UTF-8, and the caller frees it. */
char *body_words(struct span mail);

/* Equal for mails whose pages have the same elements in the same order; 0 if they have few. */
uint64_t body_layout(struct span mail);

#endif
