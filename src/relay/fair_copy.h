/* fair_copy.h - the one form in which all the products of a run get a mail. */
#ifndef RELAY_FAIR_COPY_H
#define RELAY_FAIR_COPY_H

#include "conf/settings.h"
#include "mail/copy/copy.h"
#include "store/mail/mail.h"

typedef struct copy_plan copy_plan_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(copy_plan_t, copy_plan_free)

/* NULL if the mail has not been sent in this run. */
copy_plan_t *fair_copy_find(txn_t *txn, uint32_t run, mail_id mail);

/* As today's settings would have it, and not stored. content is the mail's own. Here and below,
 * NULL comes with an error in the transaction. */
copy_plan_t *fair_copy_plan(txn_t *txn, const settings_t *settings, mail_id mail,
                            struct span content);

/* Puts it on record, for all the products of the run. False if another plan is there already. */
bool fair_copy_keep(txn_t *txn, uint32_t run, mail_id mail, const copy_plan_t *plan);

#endif
