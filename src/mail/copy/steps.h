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

/* For a field that no table knows, and that is not signed, in mail that a receiver has handled. */
bool field_is_addition(struct span name, const struct copy_options *options,
                       enum copy_reason *reason);

/* The first of the tags at the start of a subject that is the receiving side's, with the blanks
 * after it; empty if there is none. */
struct span subject_next_leftover(struct span subject, bool was_received,
                                  const struct copy_options *options, enum copy_reason *reason);

/* What stands in for that which was never recorded. Each notes its gaps in the plan. */

void stand_in_for_names(struct copy_plan *plan);

/* Appends the fields that the header lacks. The plan has its envelope. */
void stand_in_for_fields(struct copy_plan *plan, struct span header, usec_t now, uint64_t hash,
                         GString *out);

void note_age(struct copy_plan *plan, struct span header);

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
