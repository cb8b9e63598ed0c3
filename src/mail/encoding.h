/* encoding.h - transfer encodings and character sets. */
#ifndef MAIL_ENCODING_H
#define MAIL_ENCODING_H

#include "base/span.h"

/* The transfer encodings of MIME, undone as leniently as mail clients do. */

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

/* These append lines that are short enough for mail, but add no line end after the last. */
void base64_append(GString *out, struct span bytes, const char *line_end);
void quoted_append(GString *out, struct span line); /* with CRLF */

/* The same for text in a header field, as the encoded words of RFC 2047. */
void encoded_words_append(GString *out, struct span text, const char *charset,
                          const char *line_end);

/* Appends text with each escape, such as %41 or =41, turned into its byte. */
void unescape_append(GString *out, struct span text, char escape);

/* Text in the character sets of mail, as UTF-8. */

#define UTF8_BOM "\xef\xbb\xbf"

/* Appends valid UTF-8 without NULs. A byte order mark is kept, and wins over charset. Where charset
 * is NULL or unknown, the text is UTF-8 if it is valid as such, and else Windows-1252. */
void charset_append_utf8(GString *out, struct span text, const char *charset);

/* Whether the label, which may be NULL, names a character set. */
bool charset_is_known(const char *charset);

/* iconv's name for the text's UTF-16 or UTF-32, with its byte order; NULL for any other. */
const char *charset_wide_name(struct span text, const char *charset);

/* Loads the converters for the character sets that browsers know, for a process that is about to
 * lose the right to open files. Text in any other set is then read as unlabelled. */
void charset_preload(void);

#endif
