/* campaigns.h - a scope's scored mail by campaign. Copies of one text tend to share their fate, so
 * they are less evidence than as many distinct mails. */
#ifndef SCORE_CAMPAIGNS_H
#define SCORE_CAMPAIGNS_H

#include "score/scope.h"

/* The two kinds of mistake. */
enum side {
    SIDE_SPAM,
    SIDE_LEGITIMATE,
    SIDE_COUNT
};

static inline enum side side_of(const struct scope_mail *mail)
{
    return stratum_is_spam(mail->stratum) ? SIDE_SPAM : SIDE_LEGITIMATE;
}

/* Two or more mails of one campaign, all spam or all legitimate. */
struct cluster {
    mail_id campaign;
    enum side side;
    uint32_t size;
    const mail_id *mails; /* rising */
};

/* For each kind of mail: how many others of that kind share the campaign of an average mail. */
struct crowding {
    double strata[STRATUM_COUNT], categories[CATEGORY_COUNT];
};

struct campaigns {
    struct cluster *clusters;
    size_t cluster_count;
    uint64_t counts[SIDE_COUNT]; /* of campaigns, with those of a single mail */
    struct crowding all, *feeds; /* feeds by number */
    mail_id *members;
};

/* campaign_of holds each scored mail's campaign, by id. */
struct campaigns *campaigns_new(const scope_t *scope, const mail_id *campaign_of);
void campaigns_free(struct campaigns *campaigns);

/* How alike one product's verdicts are within a campaign, from 0 to 1. judged and blocked are sets
 * of mail. */
double campaigns_likeness(const struct campaigns *campaigns, enum side side, const uint64_t *judged,
                          const uint64_t *blocked);

/* Parts the scored mail into an earlier half, to fit on, and a later one, to judge on. A campaign
 * that began in the first has no mail in the second. The caller frees both sets. */
void campaigns_split(const scope_t *scope, uint64_t **earlier, uint64_t **later);

#endif
