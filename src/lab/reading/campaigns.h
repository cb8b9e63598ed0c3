/* campaigns.h - the campaigns among the mail that a search finds. */
#ifndef LAB_READING_CAMPAIGNS_H
#define LAB_READING_CAMPAIGNS_H

#include "lab/reading/selection.h"
#include "score/tally.h"

enum {
    CAMPAIGN_SAMPLES = 8
};

struct campaign {
    mail_id id;
    uint64_t mails, spam;
    usec_t first, last;
    mail_id samples[CAMPAIGN_SAMPLES]; /* its first mails that were found; 0 past the last */
    struct count *blocked; /* of its mails, by each of the selection's entries; or NULL */
};

/* Of struct campaign, the largest first. It walks the selection to its end, which may be one of
 * mail or of trials. The caller frees the array. */
GPtrArray *campaigns_find(selection_t *selection);

/* The registered domains that its first mails link to most, at most three. The caller frees it. */
char **campaign_domains(txn_t *txn, const struct campaign *campaign);

#endif
