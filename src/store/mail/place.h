/* place.h - where imports have found each mail, and which mails are copies of one message. */
#ifndef STORE_MAIL_PLACE_H
#define STORE_MAIL_PLACE_H

#include "store/mail/mail.h"

/* What a folder shows of the filter that sorted its mailbox. The numbers are stored. */
enum filed {
    FILED_UNKNOWN, /* its name is doubtful, or unknown in a mailbox without a junk folder */
    FILED_KEPT,
    FILED_JUNK,
};

/* One folder that held a mail. */
struct place {
    uint64_t source;    /* the fingerprint of the path or account that was imported */
    const char *folder; /* its title within that source; "" for the top */
    const char *name;   /* the file or URL; NULL for the source in the mail's own record */
    usec_t found;
    enum filed filed;
    unsigned categories; /* the label that the folder, or the mail's marks there, gave; or 0 */
    bool is_left;        /* the mailbox's owner has since moved the mail away */
};

/* Of struct place, in the order in which they were found; empty for live mail, and for mail that
 * an earlier release imported. The caller owns the array, and its strings go with it. */
GArray *places_of(txn_t *txn, mail_id mail);

/* index is that in places_of, or its length to add one. */
void place_put(txn_t *txn, mail_id mail, guint index, const struct place *place);

/* The copies of one message, as in the mailboxes of its recipients. */

struct copy_key {
    uint64_t message;  /* equal for all its copies */
    uint64_t delivery; /* equal for those that differ only in a mail program's own marks */
};

void message_add_copy(txn_t *txn, struct copy_key copy, mail_id mail);

/* The feed's mail of that delivery, or 0. */
mail_id message_find_copy(txn_t *txn, struct copy_key copy, uint16_t feed);

/* Of mail_id. The caller owns it. */
GArray *message_copies(txn_t *txn, uint64_t message);

#endif
