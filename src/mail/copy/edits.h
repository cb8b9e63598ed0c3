/* edits.h - a growing list of changes to some bytes. */
#ifndef MAIL_COPY_EDITS_H
#define MAIL_COPY_EDITS_H

#include "base/span.h"
#include "mail/copy/copy.h"

/* Start with { .original = bytes, .list = edit_list_new() }. */
struct edits {
    struct span original;
    GArray *list; /* of struct copy_edit */

    /* Past COPY_MAX_EDITS, changes grow into one, so that they cannot outweigh the mail. */
    struct span merged_old;
    GString *merged_text;
};

GArray *edit_list_new(void);

/* old lies in the original, after all earlier edits. */
void edits_add(struct edits *edits, struct span old, struct span text, enum copy_reason reason);

/* The same, but the words that old and text share at either end are left out of the edit. */
void edits_add_difference(struct edits *edits, struct span old, struct span text,
                          enum copy_reason reason);

/* Completes the list. More edits may follow. */
void edits_flush(struct edits *edits);

/* Whether all that the edit replaces is within bytes of that length. */
bool edit_fits(const struct copy_edit *edit, size_t len);

/* Appends the edited bytes. It stops editing at the first edit that does not fit. */
void edit_list_apply(const GArray *list, struct span original, GString *out);

/* Appends the mail with CRLF after every line, unless out is NULL, and returns how many places
 * needed mending. A bare CR ends a line in the body; in the header it becomes a space, because a
 * new line there would start a field or end the header. */
uint64_t line_ends_mend(struct span mail, GString *out);

#endif
