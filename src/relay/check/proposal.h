/* proposal.h - conditions that would fit a filter, guessed from mail that it returned. */
#ifndef RELAY_CHECK_PROPOSAL_H
#define RELAY_CHECK_PROPOSAL_H

#include "base/span.h"

/* One mail's header, as it was sent and as it came back. */
struct round_trip {
    struct span sent, returned;
};

/* The results are in the syntax of the settings, as in { header = "X-Spam"; match = "^Yes\\b"; },
 * or NULL if there is no candidate. The caller frees them. */

/* Fits spam and not ham. *plain is set if the mark says in so many words that it is spam. */
char *propose_spam_condition(struct round_trip ham, struct round_trip spam, bool *plain);

char *propose_scanned_condition(struct round_trip ham);

#endif
