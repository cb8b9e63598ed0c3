/* confined.h - work on a mail's body, done by a parser of the calling thread's own while it waits.
 *
 * Where a function takes a transaction, a parser that cannot start is that transaction's error. */
#ifndef PARSER_CONFINED_H
#define PARSER_CONFINED_H

#include "mail/copy/copy.h"
#include "mail/links/links.h"
#include "mail/returned.h"

/* NULL comes with an error. The caller frees the result. */
struct links *confined_links(struct span mail, GError **error);
char *confined_body_text(struct span mail, GError **error);
char *confined_inert_html(struct span mail, GError **error);

/* As copy_plan_new, with the lab's traps in place of options->traps. A mail that the parser cannot
 * read counts as damage, since it must not go out as it is. NULL comes with an error in txn. */
struct copy_plan *confined_copy_plan(txn_t *txn, const settings_t *settings,
                                     const struct copy_input *input,
                                     const struct copy_options *options);

/* As returned_body_ids and returned_notice. A mail that the parser cannot read has no ids. txn may
 * be NULL, and then the same goes for a parser that cannot start. */
GArray *confined_read_return(txn_t *txn, struct span mail, const char *sender, enum notice *notice);

#endif
