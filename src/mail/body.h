/* body.h - a mail's body as text, as a harmless page, and as the words that tell its campaign. */
#ifndef MAIL_BODY_H
#define MAIL_BODY_H

#include "base/span.h"
#include "mail/links/links.h"
#include "store/mail/sketch.h"

enum {
    BODY_TEXT_MAX = 64 << 10 /* bytes; the rest is left off, and a last line says so */
};

/* The text parts, or else the HTML parts without their markup, and a line for each attachment:
 * valid UTF-8, but not yet safe for a terminal. The caller frees the result. A command reads it
 * through confined_body_text. */
char *body_text(struct span mail);

/* The same, but the HTML parts come first: a sender can put a decoy in the text part. */
char *body_seen_text(struct span mail);

/* What its reader sees: the HTML parts without their markup, or else the text parts. Quoted lines
 * start with ">". It is valid UTF-8, and the caller frees it. */
char *body_words(struct span mail);

/* Equal for mails whose pages have the same elements in the same order; 0 if they have few. */
uint64_t body_layout(struct span mail);

enum {
    INERT_HTML_MAX = 16 << 20 /* bytes, with the images; what does not fit is left off */
};

/* A whole document in UTF-8, or "" for a mail without HTML. Nothing in it runs, loads or can be
 * followed, and the only images are those that the mail itself holds. The caller frees it. */
char *inert_html(struct span mail);

/* The words that its reader sees, without quotations and a list's footer. Neither sender nor
 * recipient plays a part. */
struct sketch sketch_of(struct span mail, const struct links *links);

#endif
