/* mime.h - the parts of a mail, in order, found in one pass with no recursion and no copying. */
#ifndef MAIL_MIME_H
#define MAIL_MIME_H

#include "mail/encoding.h"

/* Past a limit, what has not been taken apart is given as one part of plain text. */
enum {
    MIME_MAX_NESTING = 100, /* multiparts within each other */
    MIME_MAX_PARTS = 10000,
    MIME_MAX_WRAPPINGS = 4, /* attached mails within each other that are themselves encoded */
};

enum mime_kind {
    MIME_CONTAINER, /* a multipart or an attached mail, whose content follows; its body is empty */
    MIME_TEXT,
    MIME_HTML,
    MIME_WRAPPED_MAIL, /* an attached mail that must be decoded, and then walked in its turn */
    MIME_OTHER,
};

/* All spans are borrowed from the mail. */
struct mime_part {
    enum mime_kind kind;
    struct span header, body;
    struct span content_type; /* the field's value */
    struct span type; /* such as text/plain, in any case; by its name, for a file that says less */
    enum transfer transfer;
    bool opens_mail; /* the header is that of the mail, or of an attached one */
};

/* Shared by the walk of a mail and those of the mails wrapped in it. Starts as all zeros. */
struct mime_budget {
    unsigned parts, wrappings;
    bool too_deep, too_many; /* a limit was reached */
};

/* Returns false to end the walk. */
typedef bool mime_visit_fn(const struct mime_part *part, void *context);

/* Both return false if visit did. mime_walk_all goes into wrapped mails in place of giving them,
 * so the spans of a part last only for its visit. */
bool mime_walk(struct span mail, struct mime_budget *budget, mime_visit_fn *visit, void *context);
bool mime_walk_all(struct span mail, struct mime_budget *budget, mime_visit_fn *visit,
                   void *context);

/* A parameter of a field's value, with RFC 2231 undone; NULL if absent. The caller frees it. */
char *mime_parameter(struct span value, const char *name);

/* Decoded; NULL if the part has none. The caller frees it. */
char *mime_file_name(const struct mime_part *part);

/* A part's content as valid UTF-8, flowed lines joined. The caller frees it. */
GString *mime_text(const struct mime_part *part);

#endif
