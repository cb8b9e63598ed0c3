/* recorded.h - the marks that a mail was delivered with, and who can have written them.
 *
 * A sender can write any field, but only below the Received field by which the mail came in. Some
 * servers put their own marks at the end of the header, where only the last of a name is theirs. */
#ifndef MAIL_RECORDED_H
#define MAIL_RECORDED_H

#include "store/mail/mail.h"

/* Appends an excerpt of a stored mail's header, with one field of each name:
 *
 *   the fields above that Received field
 *   Received: by SERVER...     the receiving side's servers
 *   the fields below From, which one of them may have appended
 *
 * It leaves out fields that are long or hold an address, unless wanted names them, as in
 * span_listed. trusted is as for received_origin. */
void recorded_excerpt(GString *out, txn_t *txn, mail_id mail, const GArray *trusted,
                      const char *const *wanted);

/* The part of an excerpt that is believed, if these servers append. The list may be NULL. */
struct span recorded_marks(struct span excerpt, const char *const *appended_by);

#endif
