/* damage.h - mail that was set aside, because a record of it cannot be read. */
#ifndef STORE_MAIL_DAMAGE_H
#define STORE_MAIL_DAMAGE_H

#include "base/clock.h"
#include "base/outcome.h"
#include "store/store.h"

struct damage {
    mail_id mail;
    usec_t found;
    char what[120];
};

/* what comes from txn_take_damage. Warns, unless the mail's damage was known already. */
void damage_note(txn_t *txn, mail_id mail, const char *what);
/* Both in one, for work that goes over many mails in a transaction that writes. */
void damage_set_aside(txn_t *txn, mail_id mail);

bool damage_is_known(txn_t *txn, mail_id mail);

/* Of struct damage, by rising mail id. The caller frees it. */
GArray *damage_list(txn_t *txn);

#endif
