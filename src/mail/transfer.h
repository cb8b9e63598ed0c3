/* transfer.h - the transfer encodings of MIME, undone as leniently as mail clients do. */
#ifndef MAIL_TRANSFER_H
#define MAIL_TRANSFER_H

#include "base/span.h"

enum transfer {
    TRANSFER_NONE,
    TRANSFER_QUOTED,
    TRANSFER_BASE64,
    TRANSFER_UUENCODE,
};

/* By the value of a Content-Transfer-Encoding field. */
enum transfer transfer_named(struct span value);

/* The decoded bytes: text itself for TRANSFER_NONE, and otherwise what buffer now holds. */
struct span transfer_decode(enum transfer transfer, struct span text, GString *buffer);

/* The front of a base64 body, without any plain text that a list server has put after it. */
struct span base64_extent(struct span text);

/* Append in lines that end in CRLF, but add no line end after the last. */
void base64_append(GString *out, struct span bytes);
void quoted_append(GString *out, struct span line);

/* Appends text with each escape, such as %41 or =41, turned into its byte. */
void unescape_append(GString *out, struct span text, char escape);

#endif
