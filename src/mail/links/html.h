/* html.h - HTML as a flat series of tokens, in linear time and with no stack. */
#ifndef MAIL_LINKS_HTML_H
#define MAIL_LINKS_HTML_H

#include "base/span.h"

enum html_kind {
    HTML_TEXT,  /* to be shown, once its references are decoded */
    HTML_START, /* of an element */
    HTML_END,
    HTML_STYLE,  /* the content of a style element */
    HTML_SCRIPT, /* and of a script */
};

/* Spans are borrowed from the page. */
struct html_token {
    enum html_kind kind;
    struct span name;    /* of a tag */
    struct span content; /* the text, the style sheet, or a tag's attributes */
};

/* Start with { .rest = page }. */
struct html_reader {
    struct span rest;
    struct span after_comment; /* while rest is the inside of a conditional comment */
    struct span raw_element;   /* one that has just been opened, and holds no markup */
};

/* Passes over declarations and comments, but not over what Outlook shows of those. */
bool html_next(struct html_reader *reader, struct html_token *token);

/* Takes the next attribute off a tag's content. The value's references are not yet decoded. */
bool html_next_attribute(struct span *rest, struct span *name, struct span *value);

/* What a tag puts between the words on either side of it: a line end, a space, or nothing. */
const char *html_gap(struct span name);

/* Appends UTF-8 text with its references decoded, as a browser would. */
void entities_decode(GString *out, struct span text, bool in_attribute);

#endif
