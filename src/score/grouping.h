/* grouping.h - a scope's scored mail in clusters: by campaign, by sender, or by item. */
#ifndef SCORE_GROUPING_H
#define SCORE_GROUPING_H

#include "score/mail_set.h"

/* Two or more mails that belong together, all spam or all legitimate. */
struct cluster {
    mail_id id;
    enum side side;
    uint32_t size;
    const mail_id *mails; /* rising */
};

/* For each kind of mail: how many others of that kind share the cluster of an average mail. */
struct crowding {
    double strata[STRATUM_COUNT], categories[CATEGORY_COUNT];
};

struct grouping {
    mail_id *of; /* each scored mail's cluster, which has the id of some mail */
    struct cluster *clusters;
    size_t cluster_count;
    uint64_t counts[SIDE_COUNT]; /* of clusters, with the mails that stand alone */
    uint64_t *grouped;           /* the set of mail that does not */
    struct crowding *feeds;      /* of all the scored mail; see grouping_crowding */
    mail_id *members;
};

/* Takes over of. */
struct grouping *grouping_new(const scope_t *scope, mail_id *of);
void grouping_free(struct grouping *grouping);

/* Within a set of mail: by feed, and at 0 for all feeds together. The caller frees the array. */
struct crowding *grouping_crowding(const struct grouping *grouping, const scope_t *scope,
                                   const uint64_t *mails);

#endif
