/* formats.h - the readers of files and folders that mailbox.c is built on. */
#ifndef MAIL_MAILBOX_FORMATS_H
#define MAIL_MAILBOX_FORMATS_H

#include "mail/mailbox/source.h"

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
    uint32_t keywords; /* likewise */
};

struct mbox;

/* With single, the source is one mail even if it starts with a From line. */
struct mbox *mbox_new(mbox_read_fn *read, void *source, size_t max_size, bool single);
enum mbox_status mbox_next(struct mbox *mbox, struct mbox_entry *entry);
void mbox_free(struct mbox *mbox);

/* Whether a line is "From " after any number of ">". */
bool mbox_line_is_from(struct span line);

/* A table with a mail in each row: a subject and a body, one text, or a whole mail. */

/* Whether a file of this name, which begins so, is meant as a table. */
bool is_table(struct span start, const char *name);

/* Gives each row to the reader, or accounts for it. file has what all its mails share; their names
 * end in ":N", by their rows. False, with an error, ends the import. */
bool table_read(const struct source_mail *file, mbox_read_fn *read, void *source,
                struct source_reader *reader, GError **error);

/* Any may be empty. */
struct mail_cells {
    struct span sender, recipient, date, subject, message_id, body;
};

/* Appends a mail made of them, with LF line ends. The same cells give the same bytes. A field that
 * the row lacks is left out, so that the fair copy can put a stand-in there and excuse it. */
void mail_build(GString *out, const struct mail_cells *cells);

/* Outlook's files, turned into mail by readpst and msgconvert. */

/* The size that the header of a .pst gives for its file, or 0. */
uint64_t pst_stated_size(struct span start);

/* It has a private temporary folder, which goes with it, or with the process however that ends. */
typedef struct conversion {
    char *output;          /* a mail, or a tree of folders with mail */
    uint64_t other_items;  /* contacts, tasks and the like, in folders without mail */
    uint64_t unread_items; /* that a folder of mail counts, and that did not come out */

    char *folder;
    pid_t sweeper;
    int lifeline;
} conversion_t;

/* Converts the .pst or .msg at path or, if that is NULL, what read gives. A program that fails half
 * way gives both an error and what it has written. */
conversion_t *outlook_convert(bool is_pst, const char *path, mbox_read_fn *read, void *source,
                              GError **error);
void conversion_free(conversion_t *conversion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(conversion_t, conversion_free)

/* readpst also writes out Outlook's own records, as mails that nobody sent to anybody. */
bool outlook_is_hidden_item(struct span mail);

/* The mail with fixed MIME boundaries. The programs choose them at random, so that a second import
 * would not recognise its duplicates. The caller frees the result. */
GString *outlook_steady_boundaries(struct span mail);

/* The mail of a .partial.emlx at path, with the attachments that Apple Mail keeps beside it; NULL
 * if they are not there. The caller frees it. */
GString *apple_with_attachments(struct span mail, const char *path);

/* What a mail program has noted of a mail. A label is its folder, where an export keeps all mail
 * together; the caller frees it. */

/* Adds the flags that an mbox keeps in the header, and sets *label if that is NULL. */
void notes_read_header(struct source_mail *mail, char **label);
void notes_read_maildir_name(struct source_mail *mail, const char *name);

/* From the file beside the .eml at path; NULL unless Proton's export has put one there. */
char *notes_proton_label(const char *path);

/* If a member of an archive is such a file, enters its label under the name of its mail. */
void notes_keep_proton_label(GHashTable *labels, const char *name, mbox_read_fn *read,
                             void *source);

/* The file that names the keywords of a Maildir's letters. */
#define DOVECOT_KEYWORDS "dovecot-keywords"
void notes_read_dovecot_keywords(struct source_folder *folder, struct span text);

/* The folder at a path inside a source whose own name says outer. Names count from its mailbox's
 * root, as far as the folders asked about until now show one: mailboxes keeps those, by titles
 * that it owns. A shelf is cur or new. The caller frees the folder's title. */
struct source_folder folder_in_source(GHashTable *mailboxes, const char *path, bool is_shelf,
                                      enum folder_role outer);

/* The files under a path, in the order of their names, without a mail store's own. */

/* Borrowed until the next call of file_walk_next. */
struct found_file {
    const char *path;
    const char *problem; /* why it cannot be read, or NULL */
    bool holds_no_mail;  /* so that nothing is lost by that */
    uint64_t size;
    bool is_folder;  /* whose files come next */
    bool in_maildir; /* and so holds one mail, whatever its lines look like */
};

typedef struct file_walk file_walk_t;

/* Symbolic links are followed. */
file_walk_t *file_walk_new(const char *path);
bool file_walk_next(file_walk_t *walk, struct found_file *file);
void file_walk_free(file_walk_t *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(file_walk_t, file_walk_free)

enum file_kind {
    FILE_UNKNOWN,
    FILE_IN_MAILDIR,
    FILE_OF_THE_STORE, /* an index, a list of folders, or a mail that is still being written */
};

/* As far as the path alone tells, as for a member of an archive. */
enum file_kind file_kind_by_path(const char *path);

#endif
