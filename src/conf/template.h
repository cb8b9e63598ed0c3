/* template.h - text with {item} and {key} in it.
 *
 * A placeholder is a word in braces, and may name an encoding: {item:base64url}. Other braces,
 * such as JSON's, are plain text. */
#ifndef CONF_TEMPLATE_H
#define CONF_TEMPLATE_H

#include "base/error.h"

enum placeholder {
    PLACEHOLDER_ITEM = 1 << 0,
    PLACEHOLDER_KEY = 1 << 1,
};

/* What the place of a template asks of the values that go there. */
enum escape {
    ESCAPE_NONE,
    ESCAPE_PERCENT,
    ESCAPE_JSON,
};

/* Sets *found to the placeholders in text; fails on one that is unknown. */
bool template_check(const char *text, unsigned *found, GError **error);

/* Appends a checked template. A value may be NULL, for empty. */
void template_expand(GString *out, const char *text, enum escape escape, const char *item,
                     const char *key);

#endif
