/* history.h - every change to a mail's label since it was stored. */
#ifndef STORE_MAIL_HISTORY_H
#define STORE_MAIL_HISTORY_H

#include "store/mail/mail.h"
#include "store/signature.h"

struct label {
    unsigned categories;
    enum label_source source;
    bool excluded;
};

struct label_change {
    struct label before, after;
    struct signature signature;
    uint64_t dispute; /* the one that led to it, or 0 */
    bool undoes;      /* the change before it */
};

struct label label_of(const struct mail_row *row);

static inline bool label_is_automatic(enum label_source source)
{
    return source != LABEL_IMPORT && source != LABEL_PERSON;
}

/* "the feed's default", "a person" and so on. */
const char *label_source_name(enum label_source source);

/* "spam,phishing" or "excluded (spam)". The caller frees the result. */
char *label_format(struct label label);

/* The only way in which a stored mail's label changes. Returns false, and does nothing, if the mail
 * has that label already, or if an automatic step would undo what a person or an import decided. */
bool label_set(txn_t *txn, mail_id mail, struct label label, const struct signature *signature,
               uint64_t dispute);

/* The change that made the mail's label what it is, not counting those that were undone. False if
 * there is none. Its strings are borrowed. */
bool label_last_change(txn_t *txn, mail_id mail, struct label_change *change);

/* The dispute that made that change, or 0. */
uint64_t label_dispute(txn_t *txn, mail_id mail);

/* Puts back the label from before that change, whatever its source. */
void label_undo(txn_t *txn, mail_id mail, const struct signature *signature);

/* Of struct label_change, oldest first. The caller owns the array; its strings are borrowed from
 * the transaction. */
GArray *label_history(txn_t *txn, mail_id mail);

/* The first mail after this one whose label was ever changed, or 0. */
mail_id label_next_changed(txn_t *txn, mail_id after);

#endif
