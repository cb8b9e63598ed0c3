/* syntax.h - the small grammars inside commands: lines, paths and xtext. */
#ifndef SMTP_SYNTAX_H
#define SMTP_SYNTAX_H

#include "base/span.h"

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

#endif
