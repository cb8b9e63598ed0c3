/* source.h - what every source of mail gives: files, archives and IMAP alike. */
#ifndef MAIL_MAILBOX_SOURCE_H
#define MAIL_MAILBOX_SOURCE_H

#include "base/span.h"

#include <stdint.h>

/* What a folder's name says of its mail. Where two apply, as to Junk inside Trash, the later one
 * wins. */
enum folder_role {
    FOLDER_UNKNOWN, /* it may be the owner's own, or Trash in another language */
    FOLDER_ARCHIVE,
    FOLDER_INBOX,
    FOLDER_HAM,      /* it says so, as "Not spam" does */
    FOLDER_DOUBTFUL, /* it hints at junk, as "Report Spam" does */
    FOLDER_JUNK,
    FOLDER_OWN, /* Sent or Drafts */
    FOLDER_TRASH,
};

/* A mail's keywords, as a set. The bits below these stand for a Maildir's letters a to z. */
enum {
    KEYWORD_JUNK = 1 << 26,
    KEYWORD_NOT_JUNK = 1 << 27,
};

/* One source may hold many mailboxes, as a tree of users does. */
struct source_folder {
    const char *title;  /* as a mail program would show it, such as "pat/Junk"; "" for the top */
    size_t mailbox_len; /* so much of the title leads to the folder whose name gave the role */
    enum folder_role role;
    bool is_declared; /* the source itself shows that this is where its mailbox begins */
    bool is_maildir;
    bool may_be_user; /* it has a name such as bin, and is in no mailbox; so it is doubtful */
    bool is_named;    /* by the user, as the source itself */
    uint32_t junk_keywords, ham_keywords; /* the letters that mean so in this Maildir */
};

/* A path of a file system or archive as a title. The caller frees it. */
char *folder_title(const char *path);

/* Borrows the title. outer is the role of the source as a whole. */
struct source_folder folder_by_title(const char *title, enum folder_role outer);

/* For a path: "Mail/Junk.mbox" and ".INBOX.Spam" are junk, and "Junk/Not spam" is ham. */
enum folder_role folder_role(const char *path);

/* IMAP's modified UTF-7 as UTF-8; a name that is none stays as it is. The caller frees it. */
char *folder_name_decode(const char *name);

/* One spelling for names that differ only in letter case. The caller frees it. */
char *folder_name_fold(struct span name);

/* Of words between blanks or commas, such as "\Seen $Junk". */
uint32_t keywords_parse(struct span words);

/* Whether a mail program writes fields of this name into the mail that it keeps. */
bool field_is_bookkeeping(struct span name);

/* Borrowed for one call. */
struct source_mail {
    const char *name;      /* the path, with ":N" (from 1) where the file holds several mails */
    struct span bytes;     /* without BOM, From line, From quoting and the mbox's empty line */
    struct span from_line; /* without its line end; empty if there was none */
    struct source_folder folder;
    uint32_t keywords;
    bool deleted;      /* marked so, but not yet removed */
    bool rebuilt;      /* from a format that does not keep the original bytes */
    bool is_unchecked; /* the checksum that covers it is still to come */
    bool is_draft;

    bool is_row;         /* of a table */
    unsigned categories; /* that its row gives it; or 0 */
};

/* Why something that a source holds is not taken. */
enum omission {
    SKIPPED_NOT_MAIL,
    SKIPPED_DELETED,
    SKIPPED_DRAFT,
    SKIPPED_FOLDER,
    SKIPPED_INTERNAL,
    SKIPPED_OLD,
    SKIPPED_READ_BEFORE,

    LOST_UNREADABLE, /* a mail; or a file or folder, or the rest of one, whose count is unknown */
    LOST_DAMAGED,    /* behind a checksum that failed */
    LOST_TOO_BIG,
    LOST_MISSING,
    LOST_UNSTORED,
    OMISSION_COUNT
};

static inline bool omission_is_loss(enum omission omission)
{
    return omission >= LOST_UNREADABLE;
}

struct source_counts {
    uint64_t mails; /* that were given */
    uint64_t lost;
    uint64_t done, total; /* in any measure, for a progress bar */
};

/* All that a source holds goes either to mail or to omit. All but mail may be NULL. */
struct source_reader {
    /* False ends the reading. */
    bool (*mail)(const struct source_mail *mail, void *context, GError **error);

    /* Tells of a folder that may be empty, and returns whether to read it. */
    bool (*folder)(const struct source_folder *folder, void *context);

    void (*omit)(const struct source_folder *folder, enum omission why, uint64_t count,
                 void *context);

    /* A checksum has failed: all mail may be garbled that came since counts.mails was this. */
    void (*spoil)(uint64_t since, void *context);

    void *context;
    size_t max_size; /* of a mail */
    struct source_counts counts;

    /* For tables. */
    const char *spam_label; /* the labels that mean spam, between commas; or NULL */
    bool has_own_labels;    /* so that the table's are not read */
};

/* For a source: hands a mail, or the reason for its absence, to the reader. */
bool source_give(struct source_reader *reader, const struct source_mail *mail, GError **error);
void source_omit(struct source_reader *reader, const struct source_folder *folder,
                 enum omission why, uint64_t count);

/* The same for one thing, which is named by log_warning. */
void source_omit_named(struct source_reader *reader, const struct source_folder *folder,
                       enum omission why, const char *name, const char *problem);
void source_omit_too_big(struct source_reader *reader, const struct source_folder *folder,
                         const char *name);

#endif
