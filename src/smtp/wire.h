/* wire.h - the forms that cross an SMTP connection, written and read without I/O. */
#ifndef SMTP_WIRE_H
#define SMTP_WIRE_H

#include "base/origin.h"
#include "base/span.h"

/* Lines, paths and xtext (syntax.c). */

enum {
    /* RFC 5321 asks for 512 and lets each extension add to that. */
    SMTP_MAX_LINE = 4096
};

/* Moves bytes from *wire to line, and is true once the line is whole; its CRLF or LF is dropped.
 * Of a line that is too long, it keeps just enough for line->len to exceed SMTP_MAX_LINE. */
bool smtp_take_line(struct span *wire, GString *line);

/* Appends <address>, quoting the local part where it must be. What no path can hold becomes _. */
void smtp_path_append(GString *out, const char *address);

/* Reads a path as leniently as mail servers do, and points *parameters at what follows it.
 * The caller frees the result, which is NULL if there is no path. */
char *smtp_path_parse(const char *text, const char **parameters);

/* RFC 3461, section 4. Decoding is in place, and fails on a bad escape or a control character. */
void smtp_xtext_append(GString *out, const char *text);
bool smtp_xtext_decode(char *text);

/* Whether a list of words with spaces between them holds word, in any letter case. */
bool smtp_words_hold(const char *words, const char *word);

/* A server's replies, RFC 5321 4.2 (reply.c). */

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

/* A mail's text, with its dot-stuffing and its end, RFC 5321 4.5.2 (data.c). */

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

/* HAProxy's PROXY header, versions 1 and 2 (proxy.c). */

enum proxy_status {
    PROXY_PARTIAL,
    PROXY_WHOLE,
    PROXY_MALFORMED,
};

/* Where the families differ, both go out in that of the source. */
void proxy_append_v1(GString *out, const struct endpoint *source, const struct endpoint *target);
void proxy_append_v2(GString *out, const struct endpoint *source, const struct endpoint *target);

/* Takes a whole header of either version off *wire, or takes nothing. *source is all zeros if the
 * header names no client. */
enum proxy_status proxy_parse(struct span *wire, struct ip *source);

/* An origin in Postfix's XCLIENT and XFORWARD commands (xclient.c). */

/* The lines, without CRLF, that tell origin by the attributes among the offered words. ADDR is in
 * the last, since it may end the right to send more. The caller frees them with g_strfreev. */
char **xclient_commands(const char *verb, const char *offered, const struct origin *origin);

/* What a trusted peer has said so far; starts as all zeros. */
struct told_origin {
    struct origin origin;
    bool has_address; /* even if it was "unavailable" */
    bool has_helo;
};

/* Adds the attributes of one command, or is false and changes nothing. */
bool xclient_parse(const char *attributes, struct told_origin *told);

#endif
