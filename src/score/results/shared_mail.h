/* shared_mail.h - the mail on which two products are compared. */
#ifndef SCORE_RESULTS_SHARED_MAIL_H
#define SCORE_RESULTS_SHARED_MAIL_H

#include "score/results/results.h"

/* Whether it is a recorded product's trial of a mail that has neither its mark nor a correction. */
bool trial_is_unmarked(const struct scope_product *product, mail_id mail,
                       const struct full_row *row);

/* A set of a's scope: what both judged. Mail without the mark of a recorded product is left out,
 * since its verdict is not known. The two may be of different scopes. The caller frees it. */
uint64_t *shared_mail(const struct results *a, const struct results *b);

/* By how many points a's final score is above b's there. On mail of one side, its part of the score
 * stands for the whole; without any mail it is NAN. */
double shared_lead(const struct results *a, const struct results *b);

#endif
