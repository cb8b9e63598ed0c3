/* mailbox.h - the mails in files, folders and archives, recognised by their content.
 *
 * Folders are read in the order of their names, and archives as a stream. Memory is bounded by the
 * largest mail, not by the file. */
#ifndef MAIL_MAILBOX_MAILBOX_H
#define MAIL_MAILBOX_MAILBOX_H

#include "base/clock.h"
#include "base/span.h"
#include "mail/mailbox/source.h"

enum {
    MAILBOX_MAX_SIZE = 64 << 20,
    ARCHIVE_MAX_NESTING = 3,
    ARCHIVE_MAX_RATIO = 1000, /* a file may expand to so many times its size, and 4 GB more */
};

/* The size on disk of all that mailbox_read would open. */
uint64_t mailbox_size(const char *path);

/* The title of the folder that the path itself names, as ~/Maildir/.Junk/cur names Junk. Its
 * parents say nothing. The caller frees it. */
char *mailbox_title(const char *path);

/* "-" is standard input. Fails only if the reader does. */
bool mailbox_read(const char *path, struct source_reader *reader, GError **error);

/* Mail written out, so that mailbox.h reads it back byte for byte. */

/* Appends one entry of an mbox, in the dialect mboxrd. from_line is the one that the mail came
 * with; if it is empty, one is made of sender (may be NULL or "") and arrival. */
void mbox_append(GString *out, struct span mail, struct span from_line, const char *sender,
                 usec_t arrival);

/* Makes the folder with its cur, new and tmp, private to the user, unless it is there. */
bool maildir_create(const char *folder, GError **error);

/* Writes the mail to cur, by way of tmp. name must be unique in the folder, such as the mail's id;
 * a mail written under the same name before is replaced. */
bool maildir_add(const char *folder, const char *name, struct span mail, GError **error);

#endif
