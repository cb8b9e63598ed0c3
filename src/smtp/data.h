/* data.h - the text of a mail on the wire: dot-stuffing and its end (RFC 5321 4.5.2). */
#ifndef SMTP_DATA_H
#define SMTP_DATA_H

#include "base/span.h"

/* One for each mail, starting as all zeros. */
struct smtp_encoder {
    bool in_line;
    bool after_cr;
};

/* Takes the mail in pieces of any size. A bare CR or LF goes out as CRLF. */
void smtp_encode(struct smtp_encoder *encoder, struct span text, GString *out);
void smtp_encode_end(const struct smtp_encoder *encoder, GString *out);

/* One for each mail, starting as SMTP_AT_LINE_START. */
enum smtp_decoder {
    SMTP_AT_LINE_START,
    SMTP_IN_TEXT,
    SMTP_AFTER_CR,
    SMTP_AFTER_DOT,
    SMTP_AFTER_DOT_CR,
    SMTP_AT_END,
};

/* Moves text from *wire to out, and is true at the end of the mail; *wire is then what follows.
 * Only CRLF ends a line, so a bare CR or LF is kept, and no dot beside one can end the mail. */
bool smtp_decode(enum smtp_decoder *decoder, struct span *wire, GString *out);

#endif
