/* table.h - a table with a mail in each row: a subject and a body, one text, or a whole mail. */
#ifndef MAIL_MAILBOX_TABLE_H
#define MAIL_MAILBOX_TABLE_H

#include "base/rows.h"
#include "mail/mailbox/source.h"

/* Whether a file of this name, which begins so, is meant as a table. */
bool is_table(struct span start, const char *name);

/* Gives each row to the reader, or accounts for it. file has what all its mails share; their names
 * end in ":N", by their rows. False, with an error, ends the import. */
bool table_read(const struct source_mail *file, rows_source_fn *read, void *source,
                struct source_reader *reader, GError **error);

#endif
