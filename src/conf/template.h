/* template.h - text with placeholders such as {item} and {key}.
 *
 * A placeholder is a word in braces, and may name an encoding: {item:base64url}. Other braces,
 * such as JSON's, are plain text. */
#ifndef CONF_TEMPLATE_H
#define CONF_TEMPLATE_H

#include "base/error.h"

enum placeholder {
    PLACEHOLDER_ITEM = 1 << 0,
    PLACEHOLDER_KEY = 1 << 1,

    /* In the body of a request to a filter, which has no item. */
    PLACEHOLDER_MODEL = 1 << 2,
    PLACEHOLDER_MAIL = 1 << 3,
    PLACEHOLDER_SENDER = 1 << 4,
    PLACEHOLDER_SUBJECT = 1 << 5,
    PLACEHOLDER_TEXT = 1 << 6,
    PLACEHOLDERS_OF_MAIL =
        PLACEHOLDER_MAIL | PLACEHOLDER_SENDER | PLACEHOLDER_SUBJECT | PLACEHOLDER_TEXT,
};

/* Any may be NULL, for empty. */
struct template_values {
    const char *item, *key, *model, *mail, *sender, *subject, *text;
};

/* What the place of a template asks of the values that go there. */
enum escape {
    ESCAPE_NONE,
    ESCAPE_PERCENT,
    ESCAPE_JSON,
};

/* Sets *found to the placeholders in text; fails on one that is unknown. */
bool template_check(const char *text, unsigned *found, GError **error);
bool template_check_body(const char *text, unsigned *found, GError **error);

/* Appends a checked template. The second has only an item and a key. */
void template_fill(GString *out, const char *text, enum escape escape,
                   const struct template_values *values);
void template_expand(GString *out, const char *text, enum escape escape, const char *item,
                     const char *key);

#endif
