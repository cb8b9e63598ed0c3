/* source.h - what every source of mail gives: files, archives and IMAP alike. */
#ifndef MAIL_MAILBOX_SOURCE_H
#define MAIL_MAILBOX_SOURCE_H

#include "base/span.h"

#include <stdint.h>

/* What a mail folder's name, or a mail's own marks, say of the mail. */

/* Where two apply, as to Junk inside Trash, the later one wins. */
enum folder_role {
    FOLDER_PLAIN,
    FOLDER_JUNK,
    FOLDER_OWN, /* Sent or Drafts */
    FOLDER_TRASH,
};

/* For a path of folders between slashes, as a file system or an archive has them: "Mail/Junk.mbox"
 * and ".INBOX.Spam" are junk, and "Junk/Not spam" is not. */
enum folder_role folder_role(const char *path);

/* The same path as a mail program would show it, such as "INBOX/Spam". The caller frees it. */
char *folder_title(const char *path);

/* Gmail's export has all mail in one file, and names its folders in X-Gmail-Labels. NULL if the
 * header has no such field; else the caller frees the folder that decides its role. */
char *folder_by_gmail_labels(struct span header);

/* By Thunderbird's or an mbox's own marks. */
bool header_says_deleted(struct span header);

/* IMAP's modified UTF-7 as UTF-8; a name that is none stays as it is. The caller frees it. */
char *folder_name_decode(const char *name);

struct source_folder {
    const char *title; /* "" for the top of the source */
    enum folder_role role;
    bool named; /* by the user, as the source itself */
};

/* Borrowed for one call. */
struct source_mail {
    const char *name;      /* the path, with ":N" (from 1) where the file holds several mails */
    struct span bytes;     /* without BOM, From line, From quoting and the mbox's empty line */
    struct span from_line; /* without its line end; empty if there was none */
    struct source_folder folder;
    bool deleted; /* marked so, but not yet removed */
    bool rebuilt; /* from a format that does not keep the original bytes */
};

/* Whatever a source must skip, it names by log_warning and counts here. */
struct source_counts {
    uint64_t mails;
    uint64_t unreadable;  /* files and folders that could not be read, or not to their end */
    uint64_t not_mail;    /* files that hold something else */
    uint64_t too_big;     /* mails over the size limit */
    uint64_t done, total; /* in any measure, for a progress bar */
};

struct source_reader {
    /* False ends the reading. */
    bool (*mail)(const struct source_mail *mail, void *context, GError **error);

    /* Tells of a folder that may be empty, and returns whether to read it. May be NULL. */
    bool (*folder)(const struct source_folder *folder, void *context);

    void *context;
    size_t max_size; /* of a mail */
    struct source_counts counts;
};

#endif
