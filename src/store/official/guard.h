/* guard.h - keeps the mail and the trials of closed periods as they were.
 *
 * Routine work asks the guard, and leaves alone what it keeps. A person's decision goes through,
 * and the guard notes it for the warning. A closed period holds the mail that arrived within its
 * dates and that its run covered when it was closed. */
#ifndef STORE_OFFICIAL_GUARD_H
#define STORE_OFFICIAL_GUARD_H

#include "store/official/closing.h"

/* The closing that holds the mail, or NULL. It lasts until the transaction ends or yields. */
const struct closing *guard_closing(txn_t *txn, mail_id mail, const struct mail_row *row);

bool guard_keeps_any(txn_t *txn);

static inline bool guard_keeps_mail(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    return guard_closing(txn, mail, row) != NULL;
}

/* The same, if the trial is also of that closing's run, and its product had entered by then. */
const struct closing *guard_closing_of_trial(txn_t *txn, struct trial trial);

static inline bool guard_keeps_trial(txn_t *txn, struct trial trial)
{
    /* Of an erased mail nothing is left to judge. */
    return guard_closing_of_trial(txn, trial) != NULL ||
           (mail_row_get(txn, trial.mail).flags & MAIL_ERASED);
}

/* Notes that a decision touches a closed period. Accepts NULL. */
void guard_note(txn_t *txn, const struct closing *closing);

static inline void guard_note_mail(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    guard_note(txn, guard_closing(txn, mail, row));
}

/* What to tell whoever decided, or NULL if nothing was noted. It can also be
 * asked after txn_finish. The caller frees it. */
char *guard_warning(const txn_t *txn);

/* When the run was last closed for any period; 0 if it never was. */
usec_t guard_last_closing(txn_t *txn, uint32_t run);

/* Leaves one period unguarded in this process, so that it can be closed again; NULL ends that. */
void guard_lift(store_t *store, const char *period);

/* Refuses if a closed period rests on the run. */
bool guard_lets_run_go(txn_t *txn, const run_t *run, GError **error);

#endif
