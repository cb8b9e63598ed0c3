/* selection.h - the mails, or the trials, of a scope that fit the terms of a query. */
#ifndef LAB_READING_SELECTION_H
#define LAB_READING_SELECTION_H

#include "lab/lab.h"
#include "score/trials.h"

enum selected {
    SELECT_MAIL, /* ignores the fields that choose trials */
    SELECT_TRIALS,
    SELECT_TRIALS_IF_ANY, /* mail, in a lab that has no run yet */
};

typedef struct selection selection_t;

/* Reads the lab in a transaction of its own, which is the scope's. It borrows both arguments. NULL
 * comes with an error. */
selection_t *selection_new(lab_t *lab, const struct query *query, enum selected what,
                           GError **error);
void selection_free(selection_t *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection_t, selection_free)

/* It has a run only if the selection is one of trials. */
scope_t *selection_scope(const selection_t *selection);

/* Makes the walks below begin anew, after one mail, and end with another. */
void selection_narrow(selection_t *selection, mail_id after, mail_id last);

/* By rising id. The second gives each mail's trials as they were recorded, in the order of the
 * scope's products; NULL at the end. */
bool selection_next_mail(selection_t *selection, mail_id *mail, struct mail_row *row);
const struct scope_trial *selection_next_trial(selection_t *selection, struct mail_row *row);

#endif
