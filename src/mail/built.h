/* built.h - a mail made of the cells of a table's row. */
#ifndef MAIL_BUILT_H
#define MAIL_BUILT_H

#include "base/span.h"

/* Any may be empty. */
struct mail_cells {
    struct span sender, recipient, date, subject, message_id, body;
};

/* Whether a cell holds a whole mail, with its header. */
bool text_is_whole_mail(struct span text);

/* Appends it, with LF line ends. The same cells give the same bytes. A field that the row lacks is
 * left out, so that the fair copy can put a stand-in there and excuse it. */
void mail_build(GString *out, const struct mail_cells *cells);

#endif
