/* steps.h - the steps of planning a fair copy, for copy_plan.c alone. */
#ifndef MAIL_COPY_STEPS_H
#define MAIL_COPY_STEPS_H

#include "base/origin.h"
#include "mail/copy/copy.h"
#include "mail/copy/edits.h"
#include "mail/copy/hider.h"
#include "mail/header.h"

/* The edits that hide a trap's names, also where they are encoded. */

/* text is a field, or the end of one, in edits->original. */
void hide_in_field(struct hider *hider, struct span text, struct edits *edits);

/* mail starts edits->original, and its fields before start have been seen to.
 * Returns false if a limit of mime.h was reached. */
bool hide_in_body(struct hider *hider, struct span mail, const char *start, struct edits *edits);

/* What delivery, mailboxes and earlier filters leave in a mail's header. */

bool field_is_leftover(struct span name, const struct copy_options *options);

/* Takes an earlier filter's tag, with the blanks after it, off the front of a subject. */
bool subject_skip_leftover(struct span *subject, const struct copy_options *options);

/* What a mailing list has added to a mail. Spans are borrowed from the mail. */

struct list_traces {
    struct span address;       /* to which one posts; empty if unknown */
    struct span footer;        /* empty if there is none, or it cannot be cut out safely */
    size_t encoded_footer_len; /* if not 0, footer is all of a base64 text that ends in so many
                                  bytes of footer */
};

/* False unless the mail came through a discussion list. */
bool list_traces_find(struct span mail, struct list_traces *traces);

/* Whether the list wrote this field, or pointed it at itself. */
bool list_wrote_field(const struct list_traces *traces, const struct field *field);

/* The "[name] " in a subject, at the start or after Re: and Fwd:; empty if there is none. */
struct span list_subject_tag(struct span subject);

/* Given the hop by which the list delivered and its client, finds the one by which the list got
 * the mail. If there is one, it is returned and *origin replaced; otherwise list_hop is returned.
 */
struct span list_author_hop(struct span mail, struct span list_hop, const GArray *trusted,
                            struct origin *origin);

#endif
