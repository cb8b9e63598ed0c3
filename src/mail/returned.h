/* returned.h - mail that comes back from a filter: whose it is, and whether it is a notice.
 * Both functions take linear time and are safe on hostile mail. */
#ifndef MAIL_RETURNED_H
#define MAIL_RETURNED_H

#include "base/span.h"

enum {
    RETURNED_ID_SIZE = sizeof "12345678901234567890.123",
    RETURNED_IDS_MAX = 64 /* from each header, and from the body of each part */
};

enum id_place {
    ID_IN_HEADER,     /* of the returned mail itself */
    ID_IN_ATTACHMENT, /* in the header of an attached mail, or in attached headers */
    ID_IN_TEXT,       /* quoted anywhere else in the body */
};

struct returned_id {
    char text[RETURNED_ID_SIZE]; /* 20 digits, a dot, 3 digits */
    enum id_place place;
};

/* Offers each "id <20 digits>.<3 digits>" to wanted, from the top, until it returns true; the body
 * is decoded only if no id in the header was wanted. Returns whether one was. */
bool returned_find_id(struct span mail, bool (*wanted)(const struct returned_id *id, void *context),
                      void *context);

enum notice {
    NOTICE_NONE,    /* the mail itself, or spam wrapped in a report */
    NOTICE_FAILURE, /* delivery has failed for good */
    NOTICE_OTHER,   /* delayed, delivered, relayed, read, or an automatic reply: settles nothing */
};

/* Ask only where the id was not in the header: a mail that has it there is the lab's own mail
 * coming back, even if that mail is itself a failure notice. sender is the envelope's, "" for the
 * null sender, or NULL if it is not known. */
enum notice returned_notice(struct span mail, const char *sender);

#endif
