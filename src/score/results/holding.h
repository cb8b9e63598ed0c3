/* holding.h - when a list came to hold each live spam, as its rechecks saw it. */
#ifndef SCORE_RESULTS_HOLDING_H
#define SCORE_RESULTS_HOLDING_H

#include "score/trials.h"
#include "store/trials/evidence.h"

/* Its checks are numbered from 1, which is the one on arrival. */
struct checks_seen {
    uint8_t clear; /* the last at which the mail was clear; or 0 */
    uint8_t held;  /* the one at which it was listed; or 0 */
};

struct holding {
    GArray *waits;                 /* of usec_t: when each check is due, starting with 0 */
    struct checks_seen *sightings; /* by mail */
    mail_id last;
};

/* NULL unless the run is live: only there is a mail seen as it arrives. */
struct holding *holding_new(const scope_t *scope, const struct scope_product *product);
void holding_free(struct holding *holding); /* accepts NULL */

/* For each scored trial of spam. */
void holding_add(struct holding *holding, const struct scope_trial *trial,
                 const struct evidence *evidence);

/* The percentage of spam that it held after each wait, by Kaplan and Meier, so that mail which is
 * too young for a check does not count against it; NAN where no mail has had that check. The
 * caller frees the array. */
double *holding_curve(const struct holding *holding);

/* Of the spam that both came to hold. One was first if it held a mail that the other was seen not
 * to hold at that time or later. */
struct race {
    uint64_t a_first, b_first, neither;
};

struct race holding_race(const struct holding *a, const struct holding *b);

#endif
