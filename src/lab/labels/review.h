/* review.h - the mail whose label most deserves a person's look. */
#ifndef LAB_LABELS_REVIEW_H
#define LAB_LABELS_REVIEW_H

#include "lab/labels/relabel.h"

struct doubt {
    mail_id mail;
    uint32_t campaign_size;     /* the undecided mails of its campaign that the search finds */
    uint16_t for_spam, for_ham; /* the products that said so themselves */
    float level;                /* from 0 to 1 */
    uint8_t weight;             /* of an error, for breaking ties */
};

/* Of struct doubt, the most doubtful first, and only the most doubtful of each campaign: mail that
 * has no label or two, and mail whose label a product contradicts. Mail that a person has labelled
 * or excluded is not among it. The caller frees the array; NULL comes with an error. */
GArray *lab_doubts(lab_t *lab, const struct search *search, GError **error);

/* One decision on the mail and, with whole_campaign, on the others that its doubt stands for. */
bool lab_review(lab_t *lab, const struct search *search, mail_id mail, bool whole_campaign,
                struct relabel_request decision, struct signature who, document_t *result,
                GError **error);

#endif
