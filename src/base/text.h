/* text.h - foreign text made safe to show, and words looked up in tables. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/span.h"

/* Valid UTF-8 on one line, in which nothing can act on a terminal: control characters,
 * bidirectional overrides and bad bytes appear as \xNN. The caller frees the result. */
char *text_printable(struct span text);

/* The same, but lines and tabs are kept; each line gets the indent and ends in LF. */
char *text_printable_lines(struct span text, const char *indent);

struct digest_text {
    char str[64 + 1];
};

/* A SHA-256 digest, in hex. */
struct digest_text digest_text(const uint8_t *digest);

/* A table of words ends with NULL. Returns the index of word, ignoring case, or -1. */
int words_find(const char *const *words, const char *word);

/* Whether any of the words holds this text. Accepts NULL for the table. */
bool words_mention(const char *const *words, const char *text);

/* How many letters must be added, dropped or replaced to turn a into b, ignoring case. */
size_t words_distance(const char *a, const char *b);

/* The word that takes the fewest edits to reach from typed; NULL only for an empty table. */
const char *words_nearest(const char *const *words, const char *typed);

/* Like words_find, but -1 comes with a usage error: unknown WHAT "word"; use a, b or c. */
int words_choose(const char *const *words, const char *word, const char *what, GError **error);

/* Whether name can name a feed, product, run or period: 1 to 64 bytes of printable UTF-8. */
bool name_is_valid(const char *name);

/* The nearest number of so many significant digits. It gives back the decimal that a float or a
 * product stands for: 0.3 for 3 * 0.1. */
double number_rounded(double number, int digits);

/* A finite number as people type it, with or without a percent sign. */
bool number_parse(const char *typed, double *number);

#endif
