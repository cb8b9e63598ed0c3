/* formats.h - the readers of files and folders that mailbox.c is built on. */
#ifndef MAIL_MAILBOX_FORMATS_H
#define MAIL_MAILBOX_FORMATS_H

#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>

/* The mails in one file or stream, be it a single mail, an .emlx or any kind of mbox. */

/* Ends the From line of a mail that had no last line end, and was given one to fit in an mbox. */
#define MBOX_NO_LINE_END " no-final-newline"

/* Comes before that, for a mail that does not start with a header, as some spam does not. Without
 * it, such a mail would be read as the rest of the one before. */
#define MBOX_NO_HEADER " no-header"

/* Fills buffer and returns the count of bytes; 0 at the end, and -1 on failure. */
typedef ssize_t mbox_read_fn(void *source, char *buffer, size_t size);

enum mbox_status {
    MBOX_MAIL,
    MBOX_TOO_BIG, /* this mail is skipped, and more may follow */
    MBOX_END,
    MBOX_NOT_MAIL,
    MBOX_UTF16,  /* text that an editor has saved so: its original bytes are lost */
    MBOX_FAILED, /* the source did; the mail that it broke off is not given */
};

/* Borrowed until the next call of mbox_next. */
struct mbox_entry {
    struct span bytes, from_line;
    uint64_t position; /* from 1; 0 if it is the only mail */
    bool deleted;      /* by the flags of Apple Mail */
};

struct mbox;

/* With single, the source is one mail even if it starts with a From line. */
struct mbox *mbox_new(mbox_read_fn *read, void *source, size_t max_size, bool single);
enum mbox_status mbox_next(struct mbox *mbox, struct mbox_entry *entry);
void mbox_free(struct mbox *mbox);

/* Whether a line is "From " after any number of ">". */
bool mbox_line_is_from(struct span line);

/* Outlook's files, turned into mail by readpst and msgconvert. */

enum outlook_format {
    OUTLOOK_NONE,
    OUTLOOK_PST,
    OUTLOOK_MSG,
};

enum outlook_format outlook_format_of(struct span start, const char *name);

/* A private temporary folder, which goes with it. */
typedef struct conversion conversion_t;

/* Converts the file at path or, if that is NULL, what read gives. A program that fails half way
 * gives both an error and what it has written. */
conversion_t *outlook_convert(enum outlook_format format, const char *path, mbox_read_fn *read,
                              void *source, GError **error);

/* A mail, or a tree of folders with mail. */
const char *conversion_output(const conversion_t *conversion);

void conversion_free(conversion_t *conversion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(conversion_t, conversion_free)

/* The mail with fixed MIME boundaries. The programs choose them at random, so that a second import
 * would not recognise its duplicates. The caller frees the result. */
GString *outlook_steady_boundaries(struct span mail);

/* The files under a path, in the order of their names, without a mail store's own. */

/* Borrowed until the next call of file_walk_next. */
struct found_file {
    const char *path;
    const char *problem; /* why it cannot be read, or NULL */
    uint64_t size;
    bool is_folder;  /* whose files come next */
    bool in_maildir; /* and so holds one mail, whatever its lines look like */
};

struct file_walk;

/* Symbolic links are followed. */
struct file_walk *file_walk_new(const char *path);
bool file_walk_next(struct file_walk *walk, struct found_file *file);
void file_walk_free(struct file_walk *walk);

enum file_kind {
    FILE_UNKNOWN,
    FILE_IN_MAILDIR,
    FILE_OF_THE_STORE, /* an index, a list of folders, or a mail that is still being written */
};

/* As far as the path alone tells, as for a member of an archive. */
enum file_kind file_kind_by_path(const char *path);

#endif
