/* selection.h - the mails, or the trials, that a search finds. */
#ifndef LAB_READING_SELECTION_H
#define LAB_READING_SELECTION_H

#include "lab/lab.h"
#include "lab/reading/query.h"
#include "score/scope.h"
#include "score/trial_walk.h"

typedef struct selection selection_t;

/* Both borrow their arguments; free the result before the transaction ends. The first ignores the
 * terms that choose trials. NULL comes with an error. */
selection_t *selection_of_mail(const lab_t *lab, txn_t *txn, const struct search *search,
                               GError **error);
selection_t *selection_of_trials(const lab_t *lab, txn_t *txn, const struct search *search,
                                 GError **error);
void selection_free(selection_t *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection_t, selection_free)

/* Those of a selection of trials; NULL for one of mail. */
const run_t *selection_run(const selection_t *selection);
const GPtrArray *selection_entries(const selection_t *selection);
enum track_kind selection_track(const selection_t *selection);

/* Makes the walks below begin anew, after one mail, and end with another. */
void selection_narrow(selection_t *selection, mail_id after, mail_id last);

/* By rising id. The second gives each mail's trials in the order of the entries; NULL at the end.
 */
bool selection_next_mail(selection_t *selection, mail_id *mail, struct mail_row *row);
const struct trial_view *selection_next(selection_t *selection);

/* How a trial counts in a report of the selection's run and dates. */
struct scope_trial selection_count(selection_t *selection, const struct trial_view *view);

#endif
